/* Runs an operation of level.h, and holds what it wrote against a reference. */
#ifndef OZMA_TESTS_COMPUTE_LEVEL_SUPPORT_H
#define OZMA_TESTS_COMPUTE_LEVEL_SUPPORT_H

#include "compute/harness.h"
#include "compute/level_reference.h"

#define LEVEL_MAX_OUTPUTS 5

typedef struct {
    /* Uploads the input, and calls the operation. */
    void (*call)(oz_backend *, const void *input, oz_buffer **outputs, oz_buffer *scratch);
    const void *input;
    size_t scratch_bytes;
    size_t output_bytes[LEVEL_MAX_OUTPUTS]; /* 0 after the last */
    const void *outputs[LEVEL_MAX_OUTPUTS]; /* set by level_run */
} level_job;

/* Runs the job twice, with other threads and other scratch contents, and expects the same bytes
 * and untouched tails. False if the test is skipped. */
bool level_run(level_job *job);

/* To 1 part in 10,000. An infinity, a NaN or a 0 must be just that. `tied` may be NULL. */
void level_expect(const char *name, const float *found, const double *expected, size_t count,
                  const bool *tied);

float *level_floats(size_t count);
oz_buffer *level_upload(const float *values, size_t count);
/* True once in `times`, on average. */
bool level_once_in(uint64_t *seed, uint64_t times);

#endif
