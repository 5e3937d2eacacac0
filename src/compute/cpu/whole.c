/* Spectra by one FFTW plan of the whole length, with whole bundles shared among the threads.
 *
 * A row's first bundle is summed in the row itself. The others go to slots, a wave of them at a
 * time, and are then added to their rows in order. */
#include "compute/cpu/transform.h"
#include "core/window.h"

#define PIECE_SAMPLES 1024  /* unpacked at a time */
#define TASK_SAMPLES 32768U /* enough to hide the cost of handing out a task */
#define TASK_BINS 4096U
#define WAVE_SAMPLES (UINT32_C(1) << 20) /* for each worker */

/* Room for `count` floats, in whole cache lines. */
static size_t padded(size_t count)
{
    return OZ_ROUND_UP(count, 16);
}

static size_t input_floats(const oz_transform_spec *spec)
{
    return padded((size_t)spec->length * (spec->type.is_complex ? 2 : 1));
}

static size_t output_floats(const oz_transform_spec *spec)
{
    return padded(2 * (size_t)(spec->type.is_complex ? spec->length : spec->length / 2 + 1));
}

static uint32_t slots_per_worker(const oz_transform_spec *spec)
{
    uint32_t bundle = oz_bundle_spectra(spec);
    return bundle == spec->average ? 0 : OZ_MAX(WAVE_SAMPLES / (bundle * spec->length), 1);
}

/* What remains of the length without the factors that FFTW has fixed code for. */
static uint32_t rough_part(uint32_t length)
{
    for (uint32_t factor = 2; factor <= 13; factor++)
        while (length % factor == 0)
            length /= factor;
    return length;
}

/* FFTW keeps up to a complex twiddle for each sample. It turns a large prime factor into a
 * convolution of over twice the size, with tables in the plan and a buffer during each call. Real
 * samples of odd length get a buffer too. */
static oz_cpu_needs needs(const oz_transform_spec *spec, uint32_t most_spectra)
{
    size_t slots = slots_per_worker(spec) * padded(oz_row_bins(spec));
    uint64_t rough = rough_part(spec->length);
    uint64_t odd_reals = !spec->type.is_complex && spec->length % 2 ? spec->length : 0;
    return (oz_cpu_needs){
        .shared = padded(spec->length) * sizeof(float),
        .per_worker = (input_floats(spec) + output_floats(spec) + slots) * sizeof(float),
        .fftw_shared = OZ_FFTW_OVERHEAD + (spec->length + 4 * rough) * sizeof(fftwf_complex),
        .fftw_per_worker =
            OZ_FFTW_BUFFERS + 3 * rough * sizeof(fftwf_complex) + odd_reals * sizeof(float),
        .most_workers = most_spectra / oz_bundle_spectra(spec) + (slots ? 2 : 0)};
}

static void fill_window(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const oz_cpu_transform *transform = context;
    const oz_transform_spec *spec = &transform->spec;
    float *window = oz_cpu_data(transform->memory);
    uint32_t first = (uint32_t)task * TASK_BINS;
    for (uint32_t n = first; n < OZ_MIN(first + TASK_BINS, spec->length); n++)
        window[n] = (float)(spec->scale * oz_window_value(spec->window, n, spec->length));
}

static bool prepare(oz_backend *backend, oz_cpu_transform *transform)
{
    const oz_transform_spec *spec = &transform->spec;
    oz_pool_run(oz_cpu_of(backend)->pool, fill_window, transform,
                OZ_CEIL_DIV(spec->length, TASK_BINS));
    float *input = oz_worker_memory(transform, 0);
    fftwf_complex *output = (fftwf_complex *)(input + input_floats(spec));
    int length = (int)spec->length;
    transform->plans[0] =
        spec->type.is_complex
            ? fftwf_plan_dft_1d(length, (fftwf_complex *)input, output, FFTW_FORWARD, FFTW_ESTIMATE)
            : fftwf_plan_dft_r2c_1d(length, input, output, FFTW_ESTIMATE);
    return transform->plans[0] != NULL;
}

/* Bundles are numbered from the start of row 0. */
typedef struct {
    const oz_cpu_spectra *run;
    uint32_t bundle_spectra, row_bundles;
    uint64_t first, end;
    uint32_t task_bundles;
} bundle_wave;

static uint64_t bundle_of(const bundle_wave *wave, uint64_t spectrum)
{
    uint32_t average = wave->run->transform->spec.average;
    return spectrum / average * wave->row_bundles + spectrum % average / wave->bundle_spectra;
}

OZ_INLINE float *slot_of(const bundle_wave *wave, uint64_t bundle)
{
    const oz_transform_spec *spec = &wave->run->transform->spec;
    uint32_t slot = (uint32_t)(bundle - wave->first);
    unsigned workers = wave->run->transform->workers;
    float *memory = oz_worker_memory(wave->run->transform, slot % workers);
    return memory + input_floats(spec) + output_floats(spec) +
           slot / workers * padded(oz_row_bins(spec));
}

OZ_INLINE void unpack(const oz_cpu_transform *transform, const char *frames, unsigned channel,
                      float *to, oz_row_health *health)
{
    const oz_packing *packing = &transform->packing;
    const float *window = oz_cpu_data(transform->memory);
    _Alignas(64) char gathered[PIECE_SAMPLES * OZ_MAX_SAMPLE_BYTES];
    _Alignas(8) char first[OZ_MAX_SAMPLE_BYTES];
    for (size_t at = 0; at < transform->spec.length; at += PIECE_SAMPLES) {
        size_t count = OZ_MIN(PIECE_SAMPLES, transform->spec.length - at);
        const char *plain = frames + at * packing->frame_bytes;
        if (!oz_is_plain(packing)) {
            oz_gather(packing, plain, channel, count, gathered);
            plain = gathered;
        }
        if (at == 0 && !health->varied)
            memcpy(first, plain, packing->sample_bytes);
        oz_convert(packing, plain, count, first, window + at, to + at * packing->values, health);
    }
}

OZ_INLINE void sum_bundle(const bundle_wave *wave, uint64_t bundle, float *input)
{
    const oz_cpu_spectra *run = wave->run;
    const oz_cpu_transform *transform = run->transform;
    const oz_transform_spec *spec = &transform->spec;
    uint64_t row = bundle / wave->row_bundles;
    uint32_t in_row = (uint32_t)(bundle % wave->row_bundles) * wave->bundle_spectra;
    uint32_t spectra = OZ_MIN(wave->bundle_spectra, spec->average - in_row);
    size_t stride = spec->length * transform->packing.frame_bytes;
    const char *frames =
        run->frames + (row * spec->average + in_row - run->first_spectrum) * stride;

    float *output = input + input_floats(spec);
    float *sums = in_row == 0 ? run->rows + row * oz_row_bins(spec) : slot_of(wave, bundle);
    size_t negative = spec->type.is_complex ? spec->length / 2 : 0;
    size_t positive = oz_row_bins(spec) - negative;
    oz_row_health health = {0};
    for (uint32_t i = 0; i < spectra; i++) {
        for (unsigned channel = run->first_channel; channel < run->end_channel; channel++) {
            unpack(transform, frames + i * stride, channel, input, &health);
            if (spec->type.is_complex)
                fftwf_execute_dft(transform->plans[0], (fftwf_complex *)input,
                                  (fftwf_complex *)output);
            else
                fftwf_execute_dft_r2c(transform->plans[0], input, (fftwf_complex *)output);
            bool first = i == 0 && channel == run->first_channel;
            bool last = i + 1 == spectra && channel + 1 == run->end_channel;
            oz_add_powers(transform, output + 2 * positive, negative, first, last, sums);
            oz_add_powers(transform, output, positive, first, last, sums + negative);
        }
    }
    if (run->health)
        oz_add_health(&run->health[row], &health);
}

OZ_INLINE void sum_bundles(void *context, size_t task, unsigned worker)
{
    const bundle_wave *wave = context;
    float *input = oz_worker_memory(wave->run->transform, worker);
    uint64_t first = wave->first + task * wave->task_bundles;
    for (uint64_t bundle = first; bundle < OZ_MIN(first + wave->task_bundles, wave->end); bundle++)
        sum_bundle(wave, bundle, input);
}
OZ_CPU_TASK(sum_bundles)

OZ_INLINE void add_slots(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const bundle_wave *wave = context;
    size_t bins = oz_row_bins(&wave->run->transform->spec);
    size_t first = task * TASK_BINS;
    size_t end = OZ_MIN(first + TASK_BINS, bins);
    for (uint64_t bundle = wave->first; bundle < wave->end; bundle++) {
        if (bundle % wave->row_bundles == 0)
            continue;
        const float *restrict slot = slot_of(wave, bundle);
        float *restrict row = wave->run->rows + bundle / wave->row_bundles * bins;
        for (size_t bin = first; bin < end; bin++)
            row[bin] += slot[bin];
    }
}
OZ_CPU_TASK(add_slots)

static void run(oz_backend *backend, const oz_cpu_spectra *spectra)
{
    const oz_cpu_transform *transform = spectra->transform;
    const oz_transform_spec *spec = &transform->spec;
    uint32_t bundle = oz_bundle_spectra(spec);
    bundle_wave wave = {.run = spectra,
                        .bundle_spectra = bundle,
                        .row_bundles = OZ_CEIL_DIV(spec->average, bundle),
                        .task_bundles = OZ_MAX(TASK_SAMPLES / (bundle * spec->length), 1)};
    uint64_t end = bundle_of(&wave, spectra->first_spectrum + spectra->spectra - 1) + 1;
    uint64_t slots = (uint64_t)slots_per_worker(spec) * transform->workers;
    wave.first = bundle_of(&wave, spectra->first_spectrum);
    for (; wave.first < end; wave.first = wave.end) {
        wave.end = slots ? OZ_MIN(wave.first + slots, end) : end;
        oz_run_transform_task(backend, transform, &sum_bundles_task, &wave,
                              OZ_CEIL_DIV(wave.end - wave.first, wave.task_bundles));
        if (slots)
            oz_cpu_run(backend, &add_slots_task, &wave, OZ_CEIL_DIV(oz_row_bins(spec), TASK_BINS));
    }
}

const oz_cpu_method oz_cpu_whole_method = {needs, prepare, run};
