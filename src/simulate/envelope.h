/* How a signal's power rises and falls. Times are in samples or in rows, from the signal's start.
 */
#ifndef OZMA_SIMULATE_ENVELOPE_H
#define OZMA_SIMULATE_ENVELOPE_H

#include <math.h>

#include "ozma.h"

/* All 0 for a steady signal. */
typedef struct {
    double period, length; /* of a train of bursts */
    double beam;           /* of a Gaussian, at half power */
} oz_envelope;

static inline oz_envelope oz_envelope_of(const ozma_signal *signal, double units_per_s)
{
    if (signal->kind == OZMA_PULSE || signal->kind == OZMA_TRIPLET)
        return (oz_envelope){signal->period_s * units_per_s, signal->length_s * units_per_s, 0};
    return (oz_envelope){.beam =
                             signal->kind == OZMA_GAUSSIAN ? signal->duration_s * units_per_s : 0};
}

/* How far before its start and after its end the signal is still drawn: down to -147 dB. */
static inline double oz_envelope_skirt(oz_envelope envelope)
{
    return 3 * envelope.beam;
}

/* The mean power from one time to a later one, where the peak is 1. */
static inline double oz_envelope_power(oz_envelope envelope, double from, double to)
{
    if (envelope.beam > 0) {
        const double scale = 2 * sqrt(M_LN2) / envelope.beam, middle = envelope.beam / 2;
        const double area = erf((to - middle) * scale) - erf((from - middle) * scale);
        return fmax(area, 0) / (M_2_SQRTPI * scale * (to - from));
    }
    if (envelope.period == 0)
        return 1;
    const double before = floor(from / envelope.period), after = floor(to / envelope.period);
    const double on = (after - before) * envelope.length +
                      fmin(to - after * envelope.period, envelope.length) -
                      fmin(from - before * envelope.period, envelope.length);
    return fmax(on, 0) / (to - from);
}

#endif
