#include "output/held.h"

#include <stdlib.h>

#include "core/numbers.h"

typedef struct held_list {
    size_t capacity;
    oz_held_hit items[];
} held_list;

bool oz_hold_hit(oz_output *output, const ozma_hit *hit, uint64_t key)
{
    held_list *list = output->state;
    if (!list || output->hits == list->capacity) {
        size_t capacity = list ? 2 * list->capacity : 256;
        list = realloc(list, sizeof *list + capacity * sizeof list->items[0]);
        if (!list)
            return false;
        list->capacity = capacity;
        output->state = list;
    }
    list->items[output->hits] = (oz_held_hit){key, output->hits, *hit};
    return true;
}

static int by_key(const void *left, const void *right)
{
    const oz_held_hit *a = left;
    const oz_held_hit *b = right;
    return a->key != b->key ? OZ_COMPARE(a->key, b->key) : OZ_COMPARE(a->arrival, b->arrival);
}

const oz_held_hit *oz_sort_held_hits(const oz_output *output)
{
    held_list *list = output->state;
    if (!list)
        return NULL;
    qsort(list->items, output->hits, sizeof list->items[0], by_key);
    return list->items;
}
