#ifndef OZMA_SEARCH_DOUBT_H
#define OZMA_SEARCH_DOUBT_H

#include "search/tile.h"

/* The flags for a signal in so many rows, whose samples hold so many clipped and invalid values. */
unsigned oz_damage_flags(const oz_grid *grid, double rows, uint64_t clipped, uint64_t invalid);

/* Sets the other flags and the strength of new candidates, from the tile's level and its samples.
 */
void oz_assess(const oz_tile *tile, oz_candidate *candidates, size_t count);

#endif
