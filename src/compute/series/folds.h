/* The periods at which segments of one length are folded, and their thresholds. */
#ifndef OZMA_COMPUTE_SERIES_FOLDS_H
#define OZMA_COMPUTE_SERIES_FOLDS_H

#include "compute/series/finder.h"

struct oz_folds {
    oz_backend *backend;
    uint32_t levels;
    oz_fold_period *periods;
    double *thresholds; /* for each level of each period */
    oz_buffer *device_periods, *device_thresholds;
    oz_fold_screen screen; /* with `least` 0 */
};

/* Rounding up keeps the halves, and is too slight to move anything else. */
static inline oz_fold_period oz_period_of(uint32_t span, uint32_t terms)
{
    return (oz_fold_period){OZ_CEIL_DIV(span * 256, terms - 1), terms};
}

#endif
