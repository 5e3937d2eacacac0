/* A recording is made in units: a frame of samples, or one power of a spectrogram. They are
 * numbered through lines of equal length, which are the parts of samples or the rows of powers.
 * A unit's value depends on its number alone. */
#ifndef OZMA_SIMULATE_SIMULATION_H
#define OZMA_SIMULATE_SIMULATION_H

#include <stdatomic.h>

#include "core/array.h"
#include "core/pool.h"
#include "simulate/bandpass.h"
#include "simulate/emitter.h"
#include "simulate/noise.h"
#include "simulate/trace.h"

/* The most values that one thread makes at a time. I and Q count apart. */
#define OZ_BLOCK_VALUES (32 * OZ_NOISE_CHUNK)

/* Makes `count` units from place `first` of one line on. */
typedef void oz_render_fn(ozma_simulation *simulation, uint64_t line, uint64_t first, size_t count,
                          float *scratch, unsigned char *to);

struct ozma_simulation {
    ozma_simulation_options options; /* but the signals */
    ozma_info info;
    uint64_t noise_key, signal_key;
    OZ_ARRAY(ozma_signal) signals;
    oz_pool *pool;

    uint64_t lines, line_units;
    size_t unit_bytes, block_units;
    oz_render_fn *render;
    float *scratch;
    size_t scratch_values; /* of each worker */

    /* Of samples. */
    OZ_ARRAY(oz_emitter) emitters; /* by stream, then by their start */
    oz_symbol_shape pulse;
    oz_filter filter;
    double level; /* the noise's deviation, where 1 is full scale */
    atomic_uint_fast64_t clipped;

    /* Of a spectrogram. */
    oz_trace *traces; /* one for each signal */
    float *gains;     /* of a coarse channel's bins; NULL if all are 1 */
    double shape;
};

/* Each takes a simulation with its info, signals and pool, and sets up the rest. In a copy, signals
 * that find no noise to measure are left with a strength and an SNR of NaN. */
ozma_status oz_prepare_samples(ozma_simulation *simulation, ozma_error *error);
ozma_status oz_prepare_powers(ozma_simulation *simulation, ozma_error *error);

/* Receives the whole recording in pieces: the first of every line, then the second, and so on. */
typedef struct {
    uint64_t lines, line_units; /* the simulation's, or fewer units, or all its lines as one */
    size_t piece_units;
    ozma_status (*take)(void *context, uint64_t line, uint64_t first, size_t count,
                        const void *units, ozma_error *error);
    void *context;
} oz_sink;

ozma_status oz_render_all(ozma_simulation *simulation, const oz_sink *sink, ozma_error *error);

#endif
