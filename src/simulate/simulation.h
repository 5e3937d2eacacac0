#ifndef OZMA_SIMULATE_SIMULATION_H
#define OZMA_SIMULATE_SIMULATION_H

#include "core/atomic_file.h"
#include "core/pool.h"
#include "simulate/bandpass.h"
#include "simulate/emitter.h"

struct ozma_simulation {
    ozma_simulation_options options; /* but the signals, which the emitters hold */
    ozma_info info;
    uint64_t noise_key;
    oz_emitter *emitters; /* in order of their start */
    size_t emitter_count;
    oz_pulse pulse;
    oz_filter filter;
    double level; /* the noise's deviation, where 1 is full scale */

    oz_pool *pool;
    float *scratch; /* oz_scratch_values() for each worker */
};

size_t oz_scratch_values(const oz_filter *filter);

/* Writes all the samples, and nothing else. */
ozma_status oz_write_samples(ozma_simulation *simulation, oz_atomic_file *file, ozma_error *error);

static inline uint64_t oz_data_bytes(const ozma_info *info)
{
    return info->samples * ozma_sample_bytes(info->type);
}

#endif
