#ifndef OZMA_SEARCH_COHERENT_SCAN_H
#define OZMA_SEARCH_COHERENT_SCAN_H

#include "search/coherent/sighting.h"

/* Sweeps the lap at every rate. Returns the candidates that no stronger one explains, the most
 * significant first. They are right to about half a bin. Free the items. */
oz_sightings oz_scan_lap(const oz_lap *lap);

#endif
