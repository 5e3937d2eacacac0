/* Measures a recording's noise along a signal's path, so that the signal can be scaled to it. */
#ifndef OZMA_SIMULATE_LOCAL_NOISE_H
#define OZMA_SIMULATE_LOCAL_NOISE_H

#include "simulate/simulation.h"

/* The deviation is 0 where the recording is blank. */
typedef struct {
    double mean, deviation;
} oz_local_noise;

/* These fill one item of `noise` for each trace, or for each emitter. Of samples, the deviation is
 * that of white noise of the same density, in each of I and Q, where 1 is full scale. */
ozma_status oz_measure_traces(const ozma_simulation *simulation, oz_local_noise *noise,
                              ozma_error *error);
ozma_status oz_measure_emitters(const ozma_simulation *simulation, oz_local_noise *noise,
                                ozma_error *error);

#endif
