/* For formats that list a recording's hits in an order of their own, and so hold them until its
 * end. */
#ifndef OZMA_OUTPUT_HELD_H
#define OZMA_OUTPUT_HELD_H

#include "output/format.h"

typedef struct oz_held_hit {
    uint64_t key, arrival;
    ozma_hit hit;
} oz_held_hit;

/* Uses the output's state. False if out of memory. */
bool oz_hold_hit(oz_output *output, const ozma_hit *hit, uint64_t key);
/* All output->hits of them, by key and then as they came. */
const oz_held_hit *oz_sort_held_hits(const oz_output *output);

#endif
