#include "compute/thinning.h"
#include "compute/cpu/planner.h"

#include <fftw3.h>
#include <stdlib.h>

#include "compute/cpu/cpu.h"
#include "core/window.h"

/* In floats. A long window has left the cache by the time that it is used again. */
#define FETCH_AHEAD ((size_t)1024)

struct oz_thinning {
    oz_backend *cpu;
    oz_transform_spec short_spec;
    size_t pitch; /* in floats, between the channels' sums */
    float *window, *sums, *spectrum;
    fftwf_plan plan;
};

oz_thinning *oz_thinning_create(oz_backend *cpu, const oz_transform_spec *spec, uint32_t kept)
{
    oz_thinning *thinning = calloc(1, sizeof *thinning);
    if (!thinning)
        return NULL;
    thinning->cpu = cpu;
    thinning->short_spec = *spec;
    thinning->short_spec.length = kept;
    thinning->pitch = OZ_ROUND_UP(2 * (size_t)kept, 16);
    thinning->window = fftwf_alloc_real(spec->length + FETCH_AHEAD);
    thinning->sums = fftwf_alloc_real(thinning->pitch * spec->channels);
    thinning->spectrum = fftwf_alloc_real(thinning->pitch);
    if (thinning->window && thinning->sums && thinning->spectrum)
        thinning->plan =
            oz_plan_complex_fft(kept, thinning->sums, thinning->spectrum, FFTW_FORWARD);
    if (!thinning->plan) {
        oz_thinning_destroy(thinning);
        return NULL;
    }
    for (uint32_t n = 0; n < spec->length; n++)
        thinning->window[n] = (float)oz_window_value(spec->window, n, spec->length);
    return thinning;
}

void oz_thinning_destroy(oz_thinning *thinning)
{
    if (!thinning)
        return;
    oz_destroy_fft_plan(thinning->plan);
    fftwf_free(thinning->window);
    fftwf_free(thinning->sums);
    fftwf_free(thinning->spectrum);
    free(thinning);
}

typedef struct {
    const float *from, *window;
    float *to;
    size_t count;
    bool replaces;
} run;

typedef float vector __attribute__((vector_size(32), aligned(4), may_alias));

OZ_INLINE void add_windowed(void *context, size_t index, unsigned worker)
{
    (void)index;
    (void)worker;
    const run job = *(run *)context;
    size_t i = 0;
    for (; i + 8 <= job.count; i += 8) {
        __builtin_prefetch(job.window + i + FETCH_AHEAD);
        const vector w = *(const vector *)(job.window + i);
        const vector *from = (const vector *)(job.from + 2 * i);
        vector *to = (vector *)(job.to + 2 * i);
        const vector low = from[0] * (vector){w[0], w[0], w[1], w[1], w[2], w[2], w[3], w[3]};
        const vector high = from[1] * (vector){w[4], w[4], w[5], w[5], w[6], w[6], w[7], w[7]};
        if (job.replaces) {
            to[0] = low;
            to[1] = high;
        } else {
            to[0] += low;
            to[1] += high;
        }
    }
    for (i *= 2; i < 2 * job.count; i++)
        job.to[i] = (job.replaces ? 0 : job.to[i]) + job.from[i] * job.window[i / 2];
}
OZ_CPU_TASK(add_windowed)

void oz_thinning_put(oz_thinning *thinning, unsigned channel, const float *samples, uint32_t first,
                     size_t count)
{
    const size_t kept = thinning->short_spec.length;
    float *sums = thinning->sums + channel * thinning->pitch;
    for (size_t done = 0; done < count;) {
        const size_t at = (first + done) % kept;
        run job = {samples + 2 * done, thinning->window + first + done, sums + 2 * at,
                   OZ_MIN(count - done, kept - at), first + done < kept};
        oz_cpu_run(thinning->cpu, &add_windowed_task, &job, 1);
        done += job.count;
    }
}

OZ_INLINE void add_powers(void *context, size_t index, unsigned worker)
{
    (void)worker;
    (void)index;
    const run *job = context;
    const float *restrict from = job->from;
    float *restrict to = job->to;
    const bool replaces = job->replaces;
    for (size_t i = 0, count = job->count; i < count; i++)
        to[i] =
            (replaces ? 0 : to[i]) + from[2 * i] * from[2 * i] + from[2 * i + 1] * from[2 * i + 1];
}
OZ_CPU_TASK(add_powers)

void oz_thinning_add_powers(oz_thinning *thinning, unsigned channel, oz_buffer *rows, uint32_t row,
                            bool is_first)
{
    const oz_transform_spec *spec = &thinning->short_spec;
    fftwf_execute_dft(thinning->plan, (fftwf_complex *)(thinning->sums + channel * thinning->pitch),
                      (fftwf_complex *)thinning->spectrum);
    const size_t bins = oz_row_bins(spec);
    const size_t negative = spec->type.is_complex ? bins / 2 : 0;
    float *powers = (float *)oz_cpu_data(rows) + row * bins;
    run below = {thinning->spectrum + 2 * (bins - negative), NULL, powers, negative, is_first};
    run above = {thinning->spectrum, NULL, powers + negative, bins - negative, is_first};
    oz_cpu_run(thinning->cpu, &add_powers_task, &below, 1);
    oz_cpu_run(thinning->cpu, &add_powers_task, &above, 1);
}
