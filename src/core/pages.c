#include "core/pages.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "core/numbers.h"

#define HUGE_PAGE (2 * OZ_MIB)

void *oz_allocate_bulk(size_t bytes, size_t least_alignment)
{
    void *data = NULL;
    const bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(&data, huge ? HUGE_PAGE : least_alignment, OZ_MAX(bytes, 1)) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (huge)
        madvise(data, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return data;
}
