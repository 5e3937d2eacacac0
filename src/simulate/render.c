/* Makes samples, in blocks that threads share out: noise, plus signals, filtered, then encoded. */
#include <stdlib.h>

#include "core/error.h"
#include "core/numbers.h"
#include "core/sample.h"
#include "simulate/encode.h"
#include "simulate/noise.h"
#include "simulate/simulation.h"

enum {
    BLOCK_VALUES = 32 * OZ_NOISE_CHUNK,
    BATCH_BYTES = 8 << 20
};

/* A run of values. I and Q count apart. */
typedef struct {
    ozma_simulation *simulation;
    uint64_t first;
    size_t count;
    unsigned char *bytes;
} batch;

size_t oz_scratch_values(const oz_filter *filter)
{
    /* The filter's result, then its input: a block and its margins, in whole chunks. */
    return 2 * BLOCK_VALUES + OZ_ROUND_UP(2 * filter->reach, OZ_NOISE_CHUNK) + OZ_NOISE_CHUNK;
}

static size_t values_per_sample(const ozma_simulation *simulation)
{
    return simulation->info.type.is_complex ? 2 : 1;
}

/* Returns where in `scratch` the values start. `first` may be negative. */
static const float *noise_and_signals(const ozma_simulation *simulation, int64_t first,
                                      size_t count, float *scratch)
{
    size_t skipped = (uint64_t)first % OZ_NOISE_CHUNK;
    uint64_t chunk = (uint64_t)((first - (int64_t)skipped) / OZ_NOISE_CHUNK);
    for (size_t at = 0; at < skipped + count; at += OZ_NOISE_CHUNK)
        oz_noise_chunk(simulation->noise_key, chunk++, scratch + at);

    size_t width = values_per_sample(simulation);
    for (size_t i = 0; i < simulation->emitter_count; i++)
        oz_emitter_add(&simulation->emitters[i], &simulation->pulse, first / (int64_t)width,
                       count / width, scratch + skipped);
    return scratch + skipped;
}

static void render_block(void *context, size_t index, unsigned worker)
{
    const batch *work = context;
    const ozma_simulation *simulation = work->simulation;
    const oz_filter *filter = &simulation->filter;
    size_t offset = index * BLOCK_VALUES, count = OZ_MIN(work->count - offset, BLOCK_VALUES);
    float *scratch = simulation->scratch + worker * oz_scratch_values(filter);

    const float *values =
        noise_and_signals(simulation, (int64_t)(work->first + offset - filter->reach),
                          count + 2 * filter->reach, scratch + BLOCK_VALUES);
    if (filter->tap_count > 0) {
        oz_filter_apply(filter, values + filter->reach, scratch, count);
        values = scratch;
    }
    ozma_sample_type type = simulation->info.type;
    oz_encode(type, values, count, simulation->level,
              work->bytes + offset * oz_scalar_bytes(type.scalar));
}

void ozma_simulation_fill(ozma_simulation *simulation, uint64_t first, size_t count, void *samples)
{
    size_t width = values_per_sample(simulation);
    batch work = {simulation, first * width, count * width, samples};
    oz_pool_run(simulation->pool, render_block, &work, OZ_CEIL_DIV(work.count, BLOCK_VALUES));
}

/* One thread writes a finished batch while the others make the next. */
typedef struct {
    batch finished, next;
    oz_atomic_file *file;
    ozma_status status;
    ozma_error *error;
} relay;

static void write_or_render(void *context, size_t index, unsigned worker)
{
    relay *step = context;
    if (index > 0) {
        render_block(&step->next, index - 1, worker);
        return;
    }
    size_t value_bytes = oz_scalar_bytes(step->finished.simulation->info.type.scalar);
    step->status = oz_atomic_file_write(step->file, step->finished.bytes,
                                        step->finished.count * value_bytes, step->error);
}

ozma_status oz_write_samples(ozma_simulation *simulation, oz_atomic_file *file, ozma_error *error)
{
    unsigned char *buffers = malloc(2 * BATCH_BYTES);
    if (!buffers)
        return oz_out_of_memory(error);
    const ozma_simulation_options *options = &simulation->options;
    size_t width = values_per_sample(simulation);
    size_t capacity = BATCH_BYTES / oz_scalar_bytes(options->type.scalar);
    uint64_t total = options->samples * width;

    relay step = {.next = {simulation, 0, 0, buffers}, .file = file, .error = error};
    for (size_t turn = 1; step.status == OZMA_OK && step.next.first < total; turn++) {
        step.finished = step.next;
        uint64_t done = step.finished.first + step.finished.count;
        step.next = (batch){simulation, done, (size_t)OZ_MIN(total - done, capacity),
                            buffers + turn % 2 * BATCH_BYTES};
        oz_pool_run(simulation->pool, write_or_render, &step,
                    1 + OZ_CEIL_DIV(step.next.count, BLOCK_VALUES));
        if (step.status == OZMA_OK && options->on_progress &&
            !options->on_progress(options->context, done / width, options->samples))
            step.status = oz_fail(error, OZMA_STOPPED, "the simulation was stopped");
    }
    free(buffers);
    return step.status;
}
