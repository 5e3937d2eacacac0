#include "core/array.h"

#include "core/numbers.h"

void *oz_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    size_t grown = OZ_MAX(wanted, *capacity + *capacity / 2 + 16);
    void *moved = reallocarray(items, grown, item_bytes);
    if (!moved)
        return items;
    *capacity = grown;
    return moved;
}
