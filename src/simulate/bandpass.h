/* A bandpass as a symmetric filter, which delays nothing and keeps the power of white noise. */
#ifndef OZMA_SIMULATE_BANDPASS_H
#define OZMA_SIMULATE_BANDPASS_H

#include "ozma.h"

#define OZ_FILTER_STRIP 64

typedef struct {
    size_t distance; /* in values: I and Q count apart */
    float weight;    /* of the sum of the two values at that distance */
} oz_tap;

typedef struct {
    oz_tap *taps; /* none for a flat band */
    size_t tap_count;
    size_t reach;                 /* the largest distance */
    double least_gain, most_gain; /* bounds on the gain in amplitude */
} oz_filter;

static inline bool oz_bandpass_is_flat(const ozma_bandpass *bandpass)
{
    return bandpass->fall_db == 0 && bandpass->ripple == 0;
}

ozma_status oz_bandpass_check(const ozma_bandpass *bandpass, ozma_error *error);
/* In power, with x from -1 to 1 across the band. */
double oz_bandpass_gain(const ozma_bandpass *bandpass, double x);

ozma_status oz_filter_design(const ozma_bandpass *bandpass, bool is_complex, oz_filter *filter,
                             ozma_error *error);
/* Rounds `count` up to whole strips, and reads `reach` values before and after those. */
void oz_filter_apply(const oz_filter *filter, const float *restrict from, float *restrict to,
                     size_t count);
void oz_filter_release(oz_filter *filter);

#endif
