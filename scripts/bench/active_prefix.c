/* Shows that the time of an operation follows its live count, not the capacity of its buffers.
 *
 *     active_prefix [DEVICE]
 *
 * Each count runs in buffers that just hold it, and in buffers that hold the largest count. */
#include <math.h>
#include <stdlib.h>

#include "compute/select.h"
#include "compute/spectra.h"
#include "core/clock.h"

#define BINS UINT32_C(4096)
#define LEAST_COUNT (UINT32_C(1) << 14)
#define MOST_COUNT (UINT32_C(1) << 22)
#define ROUNDS 7

enum {
    INPUT,
    OUTPUT,
    SCRATCH,
    BARS,
    BUFFERS
};

typedef struct {
    oz_backend *backend;
    oz_buffer *buffers[BUFFERS];
    oz_transform *transform;
} workspace;

static const oz_transform_spec spec = {
    .type = {OZMA_I8, true, false}, .channels = 1, .length = BINS, .average = 1, .scale = 1};

static void run_spectra(const workspace *work, uint32_t count)
{
    oz_spectra_run run = {.samples = work->buffers[INPUT], .spectra = count / BINS};
    work->backend->spectra->run(work->backend, work->transform, &run, work->buffers[OUTPUT], NULL);
}

static void run_tally(const workspace *work, uint32_t count)
{
    oz_selection selection = {.matrix = {.values = work->buffers[INPUT], count / BINS, BINS},
                              .bars = work->buffers[BARS]};
    work->backend->select->tally(work->backend, &selection, work->buffers[OUTPUT],
                                 work->buffers[BARS], BINS * sizeof(float), work->buffers[SCRATCH]);
}

static void run_prefix_sum(const workspace *work, uint32_t count)
{
    work->backend->select->prefix_sum(work->backend, work->buffers[INPUT], count,
                                      work->buffers[SCRATCH]);
}

static void run_sort(const workspace *work, uint32_t count)
{
    work->backend->select->sort(work->backend, work->buffers[INPUT], count, work->buffers[SCRATCH]);
}

typedef struct {
    const char *name;
    void (*run)(const workspace *, uint32_t count);
} operation;

static const operation operations[] = {{"spectra", run_spectra},
                                       {"tally", run_tally},
                                       {"prefix sum", run_prefix_sum},
                                       {"sort", run_sort}};

/* The least seconds of several rounds on zeros. A failure stays in the back end. */
static double time_operation(oz_backend *backend, const operation *timed, uint32_t count,
                             uint32_t capacity)
{
    const oz_memory_ops *memory = backend->memory;
    workspace work = {.backend = backend};
    size_t bytes = capacity * sizeof(oz_record);
    for (size_t i = 0; i < BUFFERS; i++) {
        work.buffers[i] = memory->allocate(backend, bytes);
        memory->clear(backend, work.buffers[i], bytes);
    }
    uint64_t best = backend->spectra->memory(backend, &spec, capacity / BINS).best;
    work.transform = backend->spectra->create(backend, &spec, capacity / BINS, best);

    double least = INFINITY;
    for (int round = 0; round < ROUNDS && memory->finish(backend) == OZMA_OK; round++) {
        double start = oz_now();
        timed->run(&work, count);
        memory->finish(backend);
        least = fmin(least, oz_now() - start);
    }
    backend->spectra->destroy(backend, work.transform);
    for (size_t i = 0; i < BUFFERS; i++)
        memory->release(backend, work.buffers[i]);
    return least;
}

static ozma_status print_table(oz_backend *backend)
{
    printf("%s: microseconds, by the capacity of the buffers\n", backend->info.name);
    printf("%-12s %10s %12s %12u %7s\n", "operation", "count", "= count", MOST_COUNT, "ratio");
    for (size_t i = 0; i < OZ_COUNT(operations); i++) {
        for (uint32_t count = LEAST_COUNT; count <= MOST_COUNT; count *= 16) {
            double tight = time_operation(backend, &operations[i], count, count);
            double roomy = time_operation(backend, &operations[i], count, MOST_COUNT);
            if (backend->error.status != OZMA_OK)
                return backend->error.status;
            printf("%-12s %10u %12.1f %12.1f %7.2f\n", operations[i].name, count, 1e6 * tight,
                   1e6 * roomy, roomy / tight);
        }
    }
    return OZMA_OK;
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        fputs("usage: active_prefix [DEVICE]\n", stderr);
        return 2;
    }
    ozma_device_options options;
    ozma_device_options_init(&options);
    options.id = argc == 2 ? argv[1] : "auto";
    ozma_device *device = NULL;
    ozma_error error;
    ozma_status status = ozma_device_open(&options, &device, &error);
    if (status == OZMA_OK) {
        status = print_table(device->backend);
        error = device->backend->error;
        ozma_device_close(device);
    }
    if (status != OZMA_OK)
        fprintf(stderr, "active_prefix: %s\n", error.message);
    return status == OZMA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
