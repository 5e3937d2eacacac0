#ifndef OZMA_SEARCH_COHERENT_REFINE_H
#define OZMA_SEARCH_COHERENT_REFINE_H

#include "search/coherent/sighting.h"

/* Takes oz_scan_lap's result. Dechirps the lap anew for each candidate that may be in range, until
 * the line stands still in the middle of a bin, and measures it there. */
void oz_refine_sightings(const oz_lap *lap, oz_sightings *sightings);

/* A strong line's smear raises the tile's level, and so lowers its own power. This takes the level
 * from beside the dechirped line instead. In a flood, both attend only to the first lines. */
void oz_remeasure_sightings(const oz_lap *lap, oz_sighting *sightings, size_t count);

#endif
