#include "compute/level_support.h"

#include <math.h>
#include <string.h>

static void run_once(oz_backend *backend, level_job *job, bool clear_scratch)
{
    oz_buffer *outputs[LEVEL_MAX_OUTPUTS] = {0};
    for (size_t i = 0; i < LEVEL_MAX_OUTPUTS && job->output_bytes[i]; i++)
        outputs[i] = test_blank(job->output_bytes[i]);
    oz_buffer *scratch = test_blank(job->scratch_bytes);
    if (clear_scratch && job->scratch_bytes)
        backend->memory->clear(backend, scratch, job->scratch_bytes);
    job->call(backend, job->input, outputs, scratch);
    for (size_t i = 0; i < LEVEL_MAX_OUTPUTS && outputs[i]; i++)
        job->outputs[i] = test_download(outputs[i], job->output_bytes[i]);
    test_check_tail(scratch);
}

bool level_run(level_job *job)
{
    oz_backend *backend = test_open();
    if (!backend)
        return false;
    run_once(backend, job, false);
    level_job again = *job;
    run_once(strcmp(backend->info.id, "cpu") == 0 ? test_open_with_threads(1) : backend, &again,
             true);
    for (size_t i = 0; i < LEVEL_MAX_OUTPUTS && job->output_bytes[i]; i++)
        ck_assert_msg(memcmp(job->outputs[i], again.outputs[i], job->output_bytes[i]) == 0,
                      "output %zu differs between two runs", i);
    return true;
}

static bool agrees(double found, double expected)
{
    if (isnan(expected))
        return isnan(found);
    return isinf(expected) ? found == expected : fabs(found - expected) <= 1e-4 * fabs(expected);
}

void level_expect(const char *name, const float *found, const double *expected, size_t count,
                  const bool *tied)
{
    for (size_t i = 0; i < count; i++)
        if (!(tied && tied[i]) && !agrees(found[i], expected[i]))
            ck_abort_msg("%s[%zu] of %zu: %.9g, not %.9g", name, i, count, found[i], expected[i]);
}

float *level_floats(size_t count)
{
    return test_memory(count * sizeof(float));
}

oz_buffer *level_upload(const float *values, size_t count)
{
    return test_upload(values, count * sizeof(float));
}

bool level_once_in(uint64_t *seed, uint64_t times)
{
    return test_random(seed) % times == 0;
}
