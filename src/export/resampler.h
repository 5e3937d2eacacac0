/* Lowers the rate of several real series alike, by any ratio, in a cascade of Kaiser filters.
 *
 * The filters are symmetric, so nothing is delayed: output 0 lies at input 0. The passband is flat
 * to 1e-4, and all that would alias into any part of the output is 100 dB down. */
#ifndef OZMA_EXPORT_RESAMPLER_H
#define OZMA_EXPORT_RESAMPLER_H

#include "ozma.h"

#define OZ_RESAMPLER_PASSBAND 0.4         /* of the output's rate, on either side of 0 */
#define OZ_RESAMPLER_PIECE ((size_t)4096) /* the most inputs at a time */

typedef struct oz_resampler oz_resampler;

/* `ratio` is the inputs to an output, from 1 to 2^40. NULL if memory is short. */
oz_resampler *oz_resampler_create(double ratio, unsigned series);
void oz_resampler_destroy(oz_resampler *resampler); /* takes NULL */

/* How many inputs come before input 0. About as many are needed after the last output's. */
uint64_t oz_resampler_lead(const oz_resampler *resampler);
/* Where the next inputs of a series go. */
float *oz_resampler_input(const oz_resampler *resampler, unsigned series);
/* Takes `count` new inputs of each series. Returns the frames that they complete, which have one
 * float for each series, and stay at *frames until the next call. */
size_t oz_resample(oz_resampler *resampler, size_t count, const float **frames);

#endif
