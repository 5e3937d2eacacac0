/* What the three searches of a finder share: walking through the marks that a screen has left. */
#ifndef OZMA_COMPUTE_SERIES_MARKS_H
#define OZMA_COMPUTE_SERIES_MARKS_H

#include "compute/select.h"
#include "compute/series/finder.h"

#define OZ_MARKS_PAGE 4096U

struct oz_finder {
    oz_backend *backend;
    oz_finder_limits limits;
    oz_marks marks, period_marks;
    oz_buffer *bars, *counts, *tally, *select_scratch, *records;
    oz_buffer *gathered, *fold_scratch;
    float *floats;   /* a segment, or the marks of its periods */
    double *points;  /* of the last sighting */
    double *profile; /* of a fold */
    uint32_t *highs;
    oz_record page[OZ_MARKS_PAGE];
};

/* The most periods that a segment is folded at. */
static inline uint32_t oz_most_periods(uint32_t points)
{
    return points + 64;
}

/* False, and perhaps with an error in the back end, if there is nothing that it can search. */
bool oz_finder_takes(oz_finder *finder, const oz_series *series, uint32_t most_points);

/* False to stop. */
typedef bool oz_mark_fn(void *context, oz_record mark);

/* Visits the marks in order, and clears them all. */
ozma_status oz_visit_marks(oz_finder *finder, const oz_series *series, oz_mark_fn *visit,
                           void *context);

/* Brings a segment to the host, and leaves it in `gathered` too. False if it has no usable mean. */
bool oz_sight(oz_finder *finder, const oz_series *series, uint32_t number, oz_sighting *sighting);

#endif
