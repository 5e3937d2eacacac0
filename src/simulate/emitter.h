/* An emitter is a signal in terms of samples. Its value depends on the sample's index alone. */
#ifndef OZMA_SIMULATE_EMITTER_H
#define OZMA_SIMULATE_EMITTER_H

#include "simulate/envelope.h"

#define OZ_PULSE_SYMBOLS 32
#define OZ_PULSE_PHASES 256

/* The pulse that carries each symbol of a burst, by the fraction of a symbol that has passed. */
typedef struct {
    float weights[OZ_PULSE_PHASES + 1][OZ_PULSE_SYMBOLS];
} oz_symbol_shape;

typedef struct {
    size_t signal;   /* its place in the list of signals */
    uint64_t stream; /* part * channels + channel */
    bool is_complex;
    int64_t first, end;        /* samples; beyond the recording where the signal reaches its ends */
    uint64_t phase_step;       /* a whole turn is 2^64 */
    int64_t origin;            /* the sample at which the drift has added nothing yet */
    double chirp[2];           /* their sum is the turns that it adds, over samples squared */
    double amplitude;          /* in deviations of the noise */
    double peak;               /* likewise: no value exceeds it */
    double symbols_per_sample; /* 0 for a pure tone */
    uint64_t key;              /* of its symbols */
    oz_envelope envelope;      /* from `origin` */
    int64_t delay;             /* of its waveform, in samples */
} oz_emitter;

void oz_pulse_init(oz_symbol_shape *pulse);

/* The signal must have a width and a duration. The caller sets `signal` and `stream`. */
oz_emitter oz_emitter_of(const ozma_signal *signal, const ozma_info *info, uint64_t key);
/* The phase that it gains in this sample. */
uint64_t oz_emitter_step_at(const oz_emitter *emitter, int64_t sample);
/* Adds the signal to `count` samples, of which `values` holds number `first`. */
void oz_emitter_add(const oz_emitter *emitter, const oz_symbol_shape *pulse, int64_t first,
                    size_t count, float *values);

#endif
