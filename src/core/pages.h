/* Memory for bulk data. */
#ifndef OZMA_CORE_PAGES_H
#define OZMA_CORE_PAGES_H

#include <stddef.h>

#define OZ_CACHE_LINE 64 /* bytes */

/* On huge pages, if it fills one and the system offers them. NULL if memory is short; to be freed
 * with free. */
void *oz_allocate_bulk(size_t bytes, size_t least_alignment);

#endif
