/* Arrays that grow. Declare one as OZ_ARRAY(type), start it at {0}, and free its items. */
#ifndef OZMA_CORE_ARRAY_H
#define OZMA_CORE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define OZ_ARRAY(type)          \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* The moved items; or, if memory is short, the old ones and their old capacity. */
void *oz_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);

/* These are false if memory is short. They evaluate `array` and `wanted` more than once. */
#define OZ_RESERVE(array, wanted)                                                            \
    ((array)->capacity >= (wanted) ||                                                        \
     ((array)->items =                                                                       \
          oz_array_grow((array)->items, &(array)->capacity, wanted, sizeof *(array)->items), \
      (array)->capacity >= (wanted)))
#define OZ_APPEND(array, item) \
    (OZ_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count++] = (item), true))

#define OZ_SORT(array, compare)                                                              \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                    : (void)0)

#endif
