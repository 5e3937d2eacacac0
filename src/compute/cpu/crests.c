/* Crests on the CPU. A task is a few whole rows, which stay in the cache from the dechirp to the
 * peak. */
#include "compute/crests.h"

#include <fftw3.h>
#include <stdlib.h>

#include "compute/cpu/dechirp.h"
#include "compute/cpu/transform.h"
#include "core/error.h"

#define TASK_CELLS 32768U /* enough to hide the cost of handing out a task */
#define PIECE_CELLS 1024U /* dechirped at a time, where rows are shorter; and summed as floats */
#define LANES ((size_t)16)
#define COSINES 0 /* the place of their plan: no spectrum has a length of 2^0 */
#define PLANS 32

/* Term d of a cosine transform is a weighted sum of four floats: points d and -d of an FFT. */
enum {
    OWN_REAL,
    OWN_IMAGINARY,
    MIRROR_REAL,
    MIRROR_IMAGINARY,
    WEIGHTS
};

struct oz_crests {
    oz_crest_spec spec;
    fftwf_plan plans[PLANS]; /* by the logarithm of the length */
    oz_buffer *workers;      /* each one's input and output */
    oz_buffer *weights, *task_peaks;
    uint64_t fftw_bytes;
};

/* ---- Planning ---- */

static size_t room_floats(const oz_crest_spec *spec)
{
    uint32_t longest = spec->lengths ? 1U << (31 - __builtin_clz(spec->lengths)) : 0;
    /* The gap keeps input and output out of each other's cache sets. */
    return OZ_MAX(2 * (size_t)OZ_MAX(longest, PIECE_CELLS), spec->cosine_length) + 9 * LANES;
}

static size_t worker_bytes(oz_backend *backend, const oz_crest_spec *spec)
{
    return oz_pool_workers(oz_cpu_of(backend)->pool) * 2 * room_floats(spec) * sizeof(float);
}

static size_t weight_bytes(const oz_crest_spec *spec)
{
    return WEIGHTS * (size_t)(spec->cosine_length / 2) * sizeof(float);
}

static size_t peak_bytes(const oz_crest_spec *spec)
{
    return (size_t)spec->most_planes * OZ_CEIL_DIV(spec->most_cells, TASK_CELLS) * sizeof(float);
}

static uint64_t fftw_bytes(oz_backend *backend, const oz_crest_spec *spec)
{
    return OZ_FFTW_OVERHEAD + ((uint64_t)spec->lengths + spec->cosine_length) * 2 * sizeof(float) +
           oz_pool_workers(oz_cpu_of(backend)->pool) * OZ_FFTW_BUFFERS;
}

static uint64_t crests_memory(oz_backend *backend, const oz_crest_spec *spec)
{
    return worker_bytes(backend, spec) + weight_bytes(spec) + peak_bytes(spec) +
           fftw_bytes(backend, spec);
}

static float *input_of(const oz_crests *crests, unsigned worker)
{
    return (float *)oz_cpu_data(crests->workers) + 2 * room_floats(&crests->spec) * worker;
}

/* With Z the FFT of a row's pairs, M its conjugate mirror image and w = exp(-i pi d / (2 length)),
 * term d is the real part of (w (Z + M) - i w^5 (Z - M)) / 2. */
static void fill_weights(float *weights, uint32_t length)
{
    size_t half = length / 2;
    for (size_t d = 0; d < half; d++) {
        double angle = M_PI * (double)d / (2.0 * length);
        weights[OWN_REAL * half + d] = (float)((cos(angle) - sin(5 * angle)) / 2);
        weights[OWN_IMAGINARY * half + d] = (float)((sin(angle) + cos(5 * angle)) / 2);
        weights[MIRROR_REAL * half + d] = (float)((cos(angle) + sin(5 * angle)) / 2);
        weights[MIRROR_IMAGINARY * half + d] = (float)((cos(5 * angle) - sin(angle)) / 2);
    }
}

static void make_plans(oz_backend *backend, oz_crests *crests)
{
    const oz_crest_spec *spec = &crests->spec;
    float *input = input_of(crests, 0);
    fftwf_make_planner_thread_safe();
    for (unsigned place = 0; place < PLANS; place++) {
        uint32_t length = place == COSINES ? spec->cosine_length / 2 : spec->lengths & 1U << place;
        if (length == 0)
            continue;
        crests->plans[place] = fftwf_plan_dft_1d((int)length, (fftwf_complex *)input,
                                                 (fftwf_complex *)(input + room_floats(spec)),
                                                 FFTW_FORWARD, FFTW_ESTIMATE);
        if (!crests->plans[place])
            oz_set_error(&backend->error, OZMA_ERROR_DEVICE, "FFTW has no plan for a length of %u",
                         length);
    }
}

static void destroy_crests(oz_backend *backend, oz_crests *crests)
{
    if (!crests)
        return;
    for (unsigned place = 0; place < PLANS; place++)
        if (crests->plans[place])
            fftwf_destroy_plan(crests->plans[place]);
    backend->statistics.device_bytes -= crests->fftw_bytes;
    backend->memory->release(backend, crests->workers);
    backend->memory->release(backend, crests->weights);
    backend->memory->release(backend, crests->task_peaks);
    free(crests);
}

static oz_crests *create_crests(oz_backend *backend, const oz_crest_spec *spec)
{
    if (oz_cpu_failed(backend))
        return NULL;
    oz_crests *crests = malloc(sizeof *crests);
    if (!crests) {
        (void)oz_out_of_memory(&backend->error);
        return NULL;
    }
    *crests = (oz_crests){.spec = *spec, .fftw_bytes = fftw_bytes(backend, spec)};
    crests->workers = backend->memory->allocate(backend, worker_bytes(backend, spec));
    crests->weights = backend->memory->allocate(backend, weight_bytes(spec));
    crests->task_peaks = backend->memory->allocate(backend, peak_bytes(spec));
    oz_cpu_count_bytes(backend, crests->fftw_bytes);
    if (!oz_cpu_failed(backend)) {
        fill_weights(oz_cpu_data(crests->weights), spec->cosine_length);
        make_plans(backend, crests);
    }
    if (oz_cpu_failed(backend)) {
        destroy_crests(backend, crests);
        return NULL;
    }
    return crests;
}

/* ---- Running ---- */

typedef struct {
    const oz_crests *crests;
    oz_planes shape;
    uint32_t bins; /* of a row of the output */
    uint32_t task_rows, plane_tasks;
    const float *input;
    const oz_dechirp *dechirps;
    float *values, *means, *task_peaks;
} crest_job;

typedef struct {
    size_t plane, first, end; /* rows of that plane */
} row_run;

OZ_INLINE row_run run_of(const crest_job *job, size_t task)
{
    size_t first = task % job->plane_tasks * job->task_rows;
    return (row_run){task / job->plane_tasks, first,
                     OZ_MIN(first + job->task_rows, job->shape.rows)};
}

/* `count` is a power of two. */
OZ_INLINE float sum_and_top(const float *values, size_t count, float *top)
{
    float sums[LANES] = {0};
    float tops[LANES] = {0};
    for (size_t at = 0; at + LANES <= count; at += LANES) {
        OZ_KEEP_ROLLED
        for (size_t i = 0; i < LANES; i++) {
            sums[i] += values[at + i];
            tops[i] = OZ_MAX(values[at + i], tops[i]);
        }
    }
    const float *last_sums = count < LANES ? values : sums;
    const float *last_tops = count < LANES ? values : tops;
    float sum = 0;
    for (size_t i = 0; i < OZ_MIN(count, LANES); i++) {
        sum += last_sums[i];
        *top = OZ_MAX(last_tops[i], *top);
    }
    return sum;
}

OZ_INLINE void make_powers(const float *restrict points, size_t first, size_t count,
                           float *restrict to)
{
    points += 2 * first;
    for (size_t i = 0; i < count; i++)
        to[i] = points[2 * i] * points[2 * i] + points[2 * i + 1] * points[2 * i + 1];
}

/* `points` has a copy of its first after its last. */
OZ_INLINE void make_cosines(const crest_job *job, const float *restrict points, size_t first,
                            size_t count, float *restrict to)
{
    const size_t half = job->bins;
    const float *restrict weights = (const float *)oz_cpu_data(job->crests->weights) + first;
    const float *own = points + 2 * first;
    const float *mirror = points + 2 * (half - first - (count - 1));
    /* Compilers vectorise a backward walk over single values, but not over pairs. */
    uint64_t forward[PIECE_CELLS];
    for (size_t i = 0; i < count; i++)
        memcpy(&forward[i], mirror + 2 * (count - 1 - i), sizeof forward[i]);
    float turned[2 * PIECE_CELLS];
    memcpy(turned, forward, count * sizeof forward[0]);
    for (size_t i = 0; i < count; i++) {
        float term = weights[OWN_REAL * half + i] * own[2 * i] +
                     weights[OWN_IMAGINARY * half + i] * own[2 * i + 1] +
                     weights[MIRROR_REAL * half + i] * turned[2 * i] +
                     weights[MIRROR_IMAGINARY * half + i] * turned[2 * i + 1];
        to[i] = term * term;
    }
}

/* Turns an FFT into a row, counted over all planes, and returns its peak. */
OZ_INLINE float finish_row(const crest_job *job, bool is_cosines, const float *points, size_t row)
{
    const size_t count = OZ_MIN(job->bins, PIECE_CELLS);
    double sum = 0;
    float top = 0;
    for (size_t first = 0; first < job->bins; first += count) {
        _Alignas(64) float unstored[PIECE_CELLS];
        float *values = job->values ? job->values + row * job->bins + first : unstored;
        if (is_cosines)
            make_cosines(job, points, first, count, values);
        else
            make_powers(points, first, count, values);
        float unsearched = first == 0 ? values[0] : 0;
        values[0] -= unsearched;
        sum += (double)unsearched + sum_and_top(values, count, &top);
        values[0] += unsearched;
    }
    float mean = job->means[row] = (float)(sum / job->bins);
    return mean > 0 ? top / mean : 0;
}

OZ_INLINE void transform_samples(void *context, size_t task, unsigned worker)
{
    const crest_job *job = context;
    const row_run run = run_of(job, task);
    const size_t length = job->shape.length;
    const size_t piece_rows = OZ_CEIL_DIV(PIECE_CELLS, length);
    float *input = input_of(job->crests, worker);
    float *output = input + room_floats(&job->crests->spec);
    float highest = 0;
    for (size_t row = run.first; row < run.end; row++) {
        size_t in_piece = row % piece_rows;
        if (in_piece == 0)
            oz_dechirp_lines(job->dechirps[run.plane], row * length, OZ_DECHIRP_LINE, true,
                             job->input + 2 * row * length,
                             OZ_MIN(piece_rows, run.end - row) * length, input);
        fftwf_execute_dft(job->crests->plans[__builtin_ctzl(length)],
                          (fftwf_complex *)input + in_piece * length, (fftwf_complex *)output);
        float peak = finish_row(job, false, output, run.plane * job->shape.rows + row);
        highest = OZ_MAX(peak, highest);
    }
    job->task_peaks[task] = highest;
}
OZ_CPU_TASK(transform_samples)

/* Makhoul's order: the even elements rising, then the odd ones falling. */
OZ_INLINE void reorder(const float *restrict row, size_t half, float *restrict rising,
                       float *restrict falling)
{
    for (size_t i = 0; i < half; i++) {
        rising[i] = row[2 * i];
        falling[half - 1 - i] = row[2 * i + 1];
    }
}

OZ_INLINE void transform_rows(void *context, size_t task, unsigned worker)
{
    const crest_job *job = context;
    const row_run run = run_of(job, task);
    const size_t length = job->shape.length;
    float *input = input_of(job->crests, worker);
    float *output = input + room_floats(&job->crests->spec);
    float highest = 0;
    for (size_t in_plane = run.first; in_plane < run.end; in_plane++) {
        size_t row = run.plane * job->shape.rows + in_plane;
        reorder(job->input + row * length, length / 2, input, input + length / 2);
        fftwf_execute_dft(job->crests->plans[COSINES], (fftwf_complex *)input,
                          (fftwf_complex *)output);
        memcpy(output + length, output, sizeof(fftwf_complex));
        float peak = finish_row(job, true, output, row);
        highest = OZ_MAX(peak, highest);
    }
    job->task_peaks[task] = highest;
}
OZ_CPU_TASK(transform_rows)

static void run_job(oz_backend *backend, const oz_cpu_task *task, crest_job job,
                    const oz_crest_output *output)
{
    job.task_rows = OZ_CEIL_DIV(TASK_CELLS, job.shape.length);
    job.plane_tasks = OZ_CEIL_DIV(job.shape.rows, job.task_rows);
    job.values = oz_cpu_data(output->values);
    job.means = oz_cpu_data(output->means);
    job.task_peaks = oz_cpu_data(job.crests->task_peaks);
    oz_cpu_run(backend, task, &job, (size_t)job.shape.planes * job.plane_tasks);
    float *peaks = (float *)oz_cpu_data(output->peaks) + output->at;
    for (size_t plane = 0; plane < job.shape.planes; plane++) {
        peaks[plane] = 0;
        for (size_t i = 0; i < job.plane_tasks; i++)
            peaks[plane] = fmaxf(peaks[plane], job.task_peaks[plane * job.plane_tasks + i]);
    }
}

static void spectra(oz_backend *backend, oz_crests *crests, const oz_buffer *samples,
                    const oz_buffer *dechirps, uint32_t first, oz_planes shape,
                    const oz_crest_output *output)
{
    if (oz_cpu_failed(backend))
        return;
    crest_job job = {.crests = crests,
                     .shape = shape,
                     .bins = shape.length,
                     .input = oz_cpu_data(samples),
                     .dechirps = (const oz_dechirp *)oz_cpu_data(dechirps) + first};
    run_job(backend, &transform_samples_task, job, output);
}

static void cosines(oz_backend *backend, oz_crests *crests, const oz_buffer *rows, oz_planes shape,
                    const oz_crest_output *output)
{
    if (oz_cpu_failed(backend))
        return;
    crest_job job = {
        .crests = crests, .shape = shape, .bins = shape.length / 2, .input = oz_cpu_data(rows)};
    run_job(backend, &transform_rows_task, job, output);
}

const oz_crest_ops oz_cpu_crest_ops = {crests_memory, create_crests, destroy_crests, spectra,
                                       cosines};
