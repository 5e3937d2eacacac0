#ifndef OZMA_SEARCH_COURSE_H
#define OZMA_SEARCH_COURSE_H

#include "search/tile.h"

/* Follows each of a tile's tones through its rows, to see when it is there. One that starts or
 * ends inside the tile is trimmed, and one that is then short becomes a spike. */
void oz_follow_tones(const oz_tile *tile, oz_candidate *tones, size_t count);

#endif
