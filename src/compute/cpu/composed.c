/* Long complex spectra of power-of-two length, from two passes of short FFTs that stay in the
 * cache. All threads work on one spectrum.
 *
 * The samples form a table of `height` lines of `width`: n = width * line + column. The first pass
 * transforms the columns, giving the low part of k, and turns each result by column * low / length
 * cycles. The second transforms across the columns, giving the high part: k = low + height * high.
 * Each task takes a strip of STRIP transforms, so that it uses whole cache lines. */
#include "compute/cpu/dechirp.h"
#include "compute/cpu/transform.h"
#include "core/window.h"

#define STRIP OZ_DECHIRP_LINE /* so that the dechirp can take its lines */
#define STRIP_FLOATS (2 * STRIP)
#define PIECE_LINES ((size_t)32) /* unpacked at a time */
#define SKEW ((size_t)8)         /* keeps a strip's results out of each other's cache sets */
#define FETCH_AHEAD ((size_t)16) /* lines; the hardware does not foresee such long strides */

typedef struct {
    size_t height, width;
    /* Offsets of complex values in the shared memory. The middle, between the passes, starts it,
     * as [low / STRIP][column][low % STRIP]. */
    size_t strip_turns;  /* [strip][low], for the strip's first column */
    size_t column_turns; /* [column % STRIP][low] */
    size_t line_turns;   /* [line][term], for the window */
    size_t end;
} table_layout;

static table_layout layout_of(const oz_transform_spec *spec)
{
    table_layout layout = {.height = (size_t)1 << (__builtin_ctz(spec->length) / 2)};
    layout.width = spec->length / layout.height;
    layout.strip_turns = spec->length;
    layout.column_turns = layout.strip_turns + spec->length / STRIP;
    layout.line_turns = layout.column_turns + STRIP * layout.height;
    layout.end = layout.line_turns + layout.height * OZ_WINDOW_TERMS;
    return layout;
}

OZ_INLINE float *shared_at(const oz_cpu_transform *transform, size_t offset)
{
    return (float *)oz_cpu_data(transform->memory) + 2 * offset;
}

/* A worker has a strip of samples or of powers, then a strip of results. */
OZ_INLINE float *results_of(const oz_cpu_transform *transform, const table_layout *layout,
                            unsigned worker)
{
    return (float *)oz_worker_memory(transform, worker) + STRIP_FLOATS * (layout->height + SKEW);
}

static oz_cpu_needs needs(const oz_transform_spec *spec, uint32_t most_spectra)
{
    (void)most_spectra;
    table_layout layout = layout_of(spec);
    return (oz_cpu_needs){.shared = layout.end * sizeof(fftwf_complex),
                          .per_worker = STRIP * (layout.height + layout.width + 2 * SKEW) *
                                        sizeof(fftwf_complex),
                          .fftw_shared = OZ_FFTW_OVERHEAD,
                          .fftw_per_worker = OZ_FFTW_BUFFERS,
                          .most_workers = (unsigned)(layout.height / STRIP)};
}

/* Stores exp(-2 pi i steps / length). */
static void set_turn(float *turn, size_t steps, size_t length)
{
    double angle = -2 * M_PI * (double)steps / (double)length;
    turn[0] = (float)cos(angle);
    turn[1] = (float)sin(angle);
}

static void fill_turns(void *context, size_t low, unsigned worker)
{
    (void)worker;
    const oz_cpu_transform *transform = context;
    table_layout layout = layout_of(&transform->spec);
    size_t length = transform->spec.length;
    for (size_t strip = 0; strip < layout.width / STRIP; strip++)
        set_turn(shared_at(transform, layout.strip_turns + strip * layout.height + low),
                 strip * STRIP * low, length);
    for (size_t column = 0; column < STRIP; column++)
        set_turn(shared_at(transform, layout.column_turns + column * layout.height + low),
                 column * low, length);
    for (size_t term = 0; term < OZ_WINDOW_TERMS; term++)
        set_turn(shared_at(transform, layout.line_turns + low * OZ_WINDOW_TERMS + term), term * low,
                 layout.height);
}

/* From [n][STRIP] to [STRIP][k]. */
static fftwf_plan plan_strip(size_t length, float *from, float *to)
{
    int n = (int)length;
    return fftwf_plan_many_dft(1, &n, STRIP, (fftwf_complex *)from, NULL, STRIP, 1,
                               (fftwf_complex *)to, NULL, 1, (int)(length + SKEW), FFTW_FORWARD,
                               FFTW_ESTIMATE);
}

static bool prepare(oz_backend *backend, oz_cpu_transform *transform)
{
    table_layout layout = layout_of(&transform->spec);
    oz_pool_run(oz_cpu_of(backend)->pool, fill_turns, transform, layout.height);
    float *results = results_of(transform, &layout, 0);
    transform->plans[0] = plan_strip(layout.height, oz_worker_memory(transform, 0), results);
    transform->plans[1] = plan_strip(layout.width, shared_at(transform, 0), results);
    return transform->plans[0] && transform->plans[1];
}

typedef struct {
    const oz_cpu_transform *transform;
    table_layout layout;
    const char *frames;
    unsigned channel;
    float *row;
    oz_row_health *health;
    bool overwrite;
    const oz_dechirp *dechirp; /* or NULL */
    uint64_t first_frame;      /* from the start of row 0 */
} spectrum_job;

/* The window is made as it is needed, which is quicker than reading it: each of its cosines is
 * that of a sum of two angles, the line's and the column's. */
typedef struct {
    float cosines[OZ_WINDOW_TERMS][STRIP], sines[OZ_WINDOW_TERMS][STRIP];
} strip_window;

static void start_window(const oz_transform_spec *spec, size_t strip, strip_window *window)
{
    const double *terms = oz_window_terms(spec->window);
    for (size_t term = 0; term < OZ_WINDOW_TERMS; term++) {
        float weight = (float)(terms[term] * spec->scale);
        for (size_t i = 0; i < STRIP; i++) {
            float turn[2];
            set_turn(turn, term * (strip * STRIP + i), spec->length);
            window->cosines[term][i] = weight * turn[0];
            window->sines[term][i] = weight * turn[1];
        }
    }
}

OZ_INLINE void window_line(const strip_window *window, const float *restrict turns,
                           float *restrict factors)
{
    OZ_KEEP_ROLLED
    for (size_t i = 0; i < STRIP; i++) {
        float factor = window->cosines[0][i];
        for (size_t term = 1; term < OZ_WINDOW_TERMS; term++)
            factor += window->cosines[term][i] * turns[2 * term] -
                      window->sines[term][i] * turns[2 * term + 1];
        factors[i] = factor;
    }
}

OZ_INLINE void unpack_strip(const spectrum_job *job, size_t strip, float *to)
{
    const oz_packing *packing = &job->transform->packing;
    const float *turns = shared_at(job->transform, job->layout.line_turns);
    const char *frames = job->frames + strip * STRIP * packing->frame_bytes;
    size_t line_bytes = job->layout.width * packing->frame_bytes;
    strip_window window;
    start_window(&job->transform->spec, strip, &window);
    _Alignas(8) char first[OZ_MAX_SAMPLE_BYTES];
    oz_gather(packing, job->frames, job->channel, 1, first);

    oz_row_health health = {0};
    for (size_t piece = 0; piece < job->layout.height; piece += PIECE_LINES) {
        _Alignas(64) char plain[PIECE_LINES * STRIP * OZ_MAX_SAMPLE_BYTES];
        _Alignas(64) float factors[PIECE_LINES * STRIP];
        for (size_t i = 0, line = piece; i < PIECE_LINES; i++, line++) {
            __builtin_prefetch(frames +
                               ((line + FETCH_AHEAD) & (job->layout.height - 1)) * line_bytes);
            oz_gather(packing, frames + line * line_bytes, job->channel, STRIP,
                      plain + i * STRIP * packing->sample_bytes);
            window_line(&window, turns + 2 * line * OZ_WINDOW_TERMS, factors + i * STRIP);
        }
        oz_convert(packing, plain, PIECE_LINES * STRIP, first, factors, to + piece * STRIP_FLOATS,
                   &health);
    }
    if (job->health)
        oz_add_health(job->health, &health);
}

OZ_INLINE void multiply(const float *restrict a, const float *restrict b, float *restrict product)
{
    OZ_KEEP_ROLLED
    for (size_t i = 0; i < STRIP_FLOATS; i += 2) {
        product[i] = a[i] * b[i] - a[i + 1] * b[i + 1];
        product[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
    }
}

OZ_INLINE void first_pass(void *context, size_t strip, unsigned worker)
{
    const spectrum_job *job = context;
    const oz_cpu_transform *transform = job->transform;
    const table_layout *layout = &job->layout;
    float *samples = oz_worker_memory(transform, worker);
    float *results = results_of(transform, layout, worker);
    unpack_strip(job, strip, job->dechirp ? results : samples);
    if (job->dechirp)
        oz_dechirp_lines(*job->dechirp, job->first_frame + strip * STRIP, layout->width, true,
                         results, STRIP * layout->height, samples);
    fftwf_execute_dft(transform->plans[0], (fftwf_complex *)samples, (fftwf_complex *)results);

    const float *strip_turns = shared_at(transform, layout->strip_turns + strip * layout->height);
    const float *column_turns = shared_at(transform, layout->column_turns);
    for (size_t low = 0; low < layout->height; low += STRIP) {
        float *middle = shared_at(transform, low * layout->width + strip * STRIP * STRIP);
        for (size_t column = 0; column < STRIP; column++) {
            float turns[STRIP_FLOATS];
            multiply(strip_turns + 2 * low, column_turns + 2 * (column * layout->height + low),
                     turns);
            multiply(results + 2 * (column * (layout->height + SKEW) + low), turns,
                     middle + column * STRIP_FLOATS);
        }
    }
}
OZ_CPU_TASK(first_pass)

OZ_INLINE void second_pass(void *context, size_t strip, unsigned worker)
{
    const spectrum_job *job = context;
    const table_layout *layout = &job->layout;
    float *middle = shared_at(job->transform, strip * STRIP * layout->width);
    float *results = results_of(job->transform, layout, worker);
    fftwf_execute_dft(job->transform->plans[1], (fftwf_complex *)middle, (fftwf_complex *)results);

    float *powers = oz_worker_memory(job->transform, worker);
    size_t pitch = layout->width + 2 * SKEW;
    for (size_t low = 0; low < STRIP; low++)
        oz_add_powers(job->transform->packing.avx2, results + 2 * low * (layout->width + SKEW),
                      layout->width, true, true, powers + low * pitch);

    float *column = job->row + strip * STRIP;
    for (size_t line = 0; line < layout->width; line++) {
        __builtin_prefetch(column + ((line + FETCH_AHEAD) & (layout->width - 1)) * layout->height,
                           1);
        /* Flipping the top bit of k puts the negative frequencies first. */
        const float *restrict from = powers + (line ^ layout->width / 2);
        float *restrict bins = column + line * layout->height;
        bool overwrite = job->overwrite;
        OZ_KEEP_ROLLED
        for (size_t low = 0; low < STRIP; low++)
            bins[low] = overwrite ? from[low * pitch] : bins[low] + from[low * pitch];
    }
}
OZ_CPU_TASK(second_pass)

/* At these lengths a bundle is one spectrum. */
static void run_rate(oz_backend *backend, const oz_cpu_spectra *spectra, uint32_t rate)
{
    const oz_cpu_transform *transform = spectra->transform;
    const oz_transform_spec *spec = &transform->spec;
    spectrum_job job = {.transform = transform,
                        .layout = layout_of(spec),
                        .dechirp = spectra->dechirps ? &spectra->dechirps[rate] : NULL};
    for (size_t i = 0; i < spectra->spectra; i++) {
        uint64_t row = (spectra->first_spectrum + i) / spec->average;
        job.frames = spectra->frames + i * spec->length * transform->packing.frame_bytes;
        job.first_frame = (spectra->first_spectrum + i) * spec->length;
        job.row = spectra->rows + rate * spectra->rate_pitch + row * spec->length;
        job.health = spectra->health && rate == 0 ? &spectra->health[row] : NULL;
        bool starts_row = (spectra->first_spectrum + i) % spec->average == 0;
        for (job.channel = spectra->first_channel; job.channel < spectra->end_channel;
             job.channel++) {
            job.overwrite = starts_row && job.channel == spectra->first_channel;
            oz_run_transform_task(backend, transform, &first_pass_task, &job,
                                  job.layout.width / STRIP);
            oz_run_transform_task(backend, transform, &second_pass_task, &job,
                                  job.layout.height / STRIP);
        }
    }
}

static void run(oz_backend *backend, const oz_cpu_spectra *spectra)
{
    for (uint32_t rate = 0; rate < spectra->rates; rate++)
        run_rate(backend, spectra, rate);
}

const oz_cpu_method oz_cpu_composed_method = {needs, prepare, run};
