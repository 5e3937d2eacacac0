/* A chirp to take out of samples before they are transformed. */
#ifndef OZMA_COMPUTE_DECHIRP_H
#define OZMA_COMPUTE_DECHIRP_H

#include <math.h>
#include <stdint.h>

/* Frame t is turned back by (frequency + curve t) t, where 2^64 make a turn. Whole turns overflow,
 * which drops them exactly, so the phase is as good after 10^12 cycles as in the first. */
typedef struct {
    uint64_t frequency, curve;
} oz_dechirp;

static inline uint64_t oz_dechirp_phase(oz_dechirp dechirp, uint64_t frame)
{
    return (dechirp.frequency + dechirp.curve * frame) * frame;
}

/* The part of a turn, to the nearest 2^-64. */
static inline uint64_t oz_fixed_turns(double turns)
{
    double size = fabs(turns);
    uint64_t fixed = (uint64_t)round(ldexp(size - floor(size), 64));
    return turns < 0 ? -fixed : fixed;
}

/* Steadies a line that drifts by `rate`, at its frequency in the frame `origin` less `offset`.
 * Frequencies are in cycles a frame, so `rate` is the drift in Hz/s over the sample rate squared.
 */
static inline oz_dechirp oz_dechirp_about(double rate, int64_t origin, double offset)
{
    uint64_t curve = oz_fixed_turns(rate / 2);
    return (oz_dechirp){oz_fixed_turns(offset) - 2 * curve * (uint64_t)origin, curve};
}

#endif
