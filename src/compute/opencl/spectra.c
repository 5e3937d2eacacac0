/* Rows of power on an OpenCL device: plans the memory, and cuts runs into batches that fit it. */
#include "compute/opencl/spectra.h"

#include <stdlib.h>

#include "compute/opencl/fft.h"

#define SURVEY_GROUP_SIZE 256
#define BEST_SCRATCH_BYTES (1024 * OZ_MIB)    /* more makes no batch faster */
#define MOST_BATCH_POINTS (UINT32_C(1) << 28) /* keeps launches short, and counts in 32 bits */
#define MOST_BATCH_RATES \
    32768U /* some devices count groups in 16 bits, but for the first dimension */
#define SURVEY_ITEM_SAMPLES 64U

struct oz_transform {
    oz_transform_spec spec;
    uint32_t size; /* of its FFTs */
    uint32_t bundle, row_bundles;
    uint32_t batch_bundles; /* what the buffers hold, over all rates */
    /* Powers of two need only `to_power`. Other lengths are convolved with `filter` on the way. */
    bool is_chirped;
    oz_fft_chain to_power, to_filter, to_convolve;
    oz_buffer *filter, *work[2], *bundle_sums;
};

/* ---- Planning ---- */

static bool build_chains(oz_cl *cl, oz_transform *transform, uint32_t group_size)
{
    const oz_transform_spec *spec = &transform->spec;
    oz_fft_shape shape = oz_fft_choose_shape(cl, spec->length, group_size);
    oz_fft_store store =
        spec->average * oz_summed_channels(spec) > 1 ? OZ_FFT_STORE_SUMS : OZ_FFT_STORE_POWER;
    transform->size = shape.size;
    transform->is_chirped = shape.size != spec->length;
    if (!transform->is_chirped)
        return oz_fft_build(cl, spec, &shape, OZ_FFT_LOAD_SAMPLES, store, &transform->to_power);
    return oz_fft_build(cl, spec, &shape, OZ_FFT_LOAD_FILTERED, store, &transform->to_power) &&
           oz_fft_build(cl, spec, &shape, OZ_FFT_LOAD_CHIRPED, OZ_FFT_STORE_WORK,
                        &transform->to_convolve) &&
           oz_fft_build(cl, spec, &shape, OZ_FFT_LOAD_CHIRP, OZ_FFT_STORE_WORK,
                        &transform->to_filter);
}

/* All but the buffers. Only a compiled kernel knows its limits, so this builds the programs. */
static oz_transform plan(oz_cl *cl, const oz_transform_spec *spec)
{
    oz_transform transform = {.spec = *spec, .bundle = oz_bundle_spectra(spec)};
    transform.row_bundles = OZ_CEIL_DIV(spec->average, transform.bundle);
    uint32_t group_size = oz_fft_best_group(cl);
    while (!build_chains(cl, &transform, group_size) && group_size > 1 && !oz_cl_failed(cl))
        group_size /= 2;
    return transform;
}

/* Otherwise the last stage sums whole rows: they have one bundle, or bundles of one spectrum. */
static bool needs_bundle_sums(const oz_transform *transform)
{
    return transform->bundle > 1 && transform->row_bundles > 1;
}

static unsigned work_buffers(const oz_transform *transform)
{
    unsigned launches = transform->to_power.shape.stage_count * (transform->is_chirped ? 2 : 1);
    return OZ_MIN(launches - 1, 2);
}

static uint64_t spectrum_bytes(const oz_transform *transform)
{
    return transform->size * sizeof(cl_float2);
}

static uint64_t filter_bytes(const oz_transform *transform)
{
    return transform->is_chirped ? spectrum_bytes(transform) : 0;
}

static uint32_t bundle_transforms(const oz_transform *transform)
{
    return transform->bundle * oz_summed_channels(&transform->spec);
}

/* This and the next are for each bundle of a batch. */
static uint64_t work_bytes(const oz_transform *transform)
{
    return work_buffers(transform) ? bundle_transforms(transform) * spectrum_bytes(transform) : 0;
}

static uint64_t sum_bytes(const oz_transform *transform)
{
    return needs_bundle_sums(transform) ? oz_row_bins(&transform->spec) * sizeof(cl_float) : 0;
}

static uint64_t bundle_bytes(const oz_transform *transform)
{
    return work_buffers(transform) * work_bytes(transform) + sum_bytes(transform);
}

static uint32_t batch_bundles(const oz_backend *backend, const oz_transform *transform,
                              uint32_t most_spectra, uint64_t scratch_bytes)
{
    uint32_t average = transform->spec.average;
    /* A run that starts with the short bundle of a row has one more. */
    uint64_t bundles = oz_pieces_before(most_spectra, average, transform->bundle) +
                       (average % transform->bundle != 0);
    bundles *= OZ_MAX(transform->spec.most_rates, 1);
    bundles = OZ_MIN(bundles, MOST_BATCH_POINTS / transform->size / bundle_transforms(transform));
    uint64_t largest = OZ_MAX(work_bytes(transform), sum_bytes(transform));
    if (largest > 0) {
        bundles = OZ_MIN(bundles, backend->largest_buffer / largest);
        bundles =
            OZ_MIN(bundles, OZ_MIN(scratch_bytes, BEST_SCRATCH_BYTES) / bundle_bytes(transform));
    }
    return (uint32_t)OZ_MAX(bundles, 1);
}

static oz_transform_memory transform_memory(oz_backend *backend, const oz_transform_spec *spec,
                                            uint32_t most_spectra)
{
    oz_transform transform = plan(oz_cl_of(backend), spec);
    uint32_t bundles = batch_bundles(backend, &transform, most_spectra, UINT64_MAX);
    return (oz_transform_memory){filter_bytes(&transform) + bundle_bytes(&transform),
                                 filter_bytes(&transform) + bundles * bundle_bytes(&transform)};
}

static oz_buffer *allocate_if_any(oz_backend *backend, uint64_t bytes)
{
    return bytes ? backend->memory->allocate(backend, (size_t)bytes) : NULL;
}

static void destroy_transform(oz_backend *backend, oz_transform *transform)
{
    if (!transform)
        return;
    backend->memory->release(backend, transform->filter);
    backend->memory->release(backend, transform->work[0]);
    backend->memory->release(backend, transform->work[1]);
    backend->memory->release(backend, transform->bundle_sums);
    free(transform);
}

static oz_transform *create_transform(oz_backend *backend, const oz_transform_spec *spec,
                                      uint32_t most_spectra, uint64_t bytes)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_transform *transform = malloc(sizeof *transform);
    if (!transform) {
        (void)oz_out_of_memory(oz_cl_error(cl));
        return NULL;
    }
    *transform = plan(cl, spec);
    uint32_t bundles =
        batch_bundles(backend, transform, most_spectra, bytes - filter_bytes(transform));
    transform->batch_bundles = bundles;
    transform->filter = allocate_if_any(backend, filter_bytes(transform));
    for (unsigned i = 0; i < work_buffers(transform); i++)
        transform->work[i] = allocate_if_any(backend, bundles * work_bytes(transform));
    transform->bundle_sums = allocate_if_any(backend, bundles * sum_bytes(transform));
    if (transform->is_chirped) {
        oz_fft_buffers buffers = {.output = transform->filter,
                                  .work = {transform->work[0], transform->work[1]},
                                  .rates = 1};
        oz_fft_run(cl, &transform->to_filter, &buffers, (oz_fft_batch){0, 1, 1, 1});
    }
    if (oz_cl_failed(cl)) {
        destroy_transform(backend, transform);
        return NULL;
    }
    return transform;
}

/* ---- Running ---- */

/* The part of a run that the buffers hold at once. */
typedef struct {
    const oz_buffer *samples;
    uint64_t first_sample, first_row;
    oz_fft_batch bundles;
    oz_rates rates;
    uint64_t first_bin; /* where its first row starts, for its first rate */
} batch;

static void survey(oz_cl *cl, const oz_transform_spec *spec, const batch *part, oz_buffer *health)
{
    oz_cl_program *program =
        oz_cl_get_program(cl, "phase.cl samples.cl survey.cl", "%s -DITEM_SAMPLES=%u",
                          oz_sample_options_of(cl, spec).text, SURVEY_ITEM_SAMPLES);
    oz_cl_kernel *kernel = oz_cl_get_kernel(cl, program, "survey");
    uint32_t group_size = (uint32_t)oz_cl_group_size(kernel, SURVEY_GROUP_SIZE);
    uint32_t team_size = group_size;
    while (team_size > 1 && team_size * SURVEY_ITEM_SAMPLES > spec->length)
        team_size /= 2;
    uint32_t teams = group_size / team_size;
    uint32_t chunks = OZ_CEIL_DIV(spec->length, team_size * SURVEY_ITEM_SAMPLES);
    oz_fft_batch all = oz_batch_of_channels(part->bundles, oz_summed_channels(spec));
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(OZ_CEIL_DIV(all.spectra * chunks, teams), group_size),
                 oz_cl_buffer(part->samples), oz_cl_ulong(part->first_sample),
                 oz_cl_uint(spec->length), oz_cl_uint(all.average), oz_cl_uint(all.first),
                 oz_cl_uint(all.spectra), oz_cl_uint(team_size), oz_cl_uint(chunks),
                 oz_cl_buffer(health), oz_cl_ulong(part->first_row),
                 oz_cl_local(teams * sizeof(oz_row_health)));
}

static void add_bundles(oz_cl *cl, const oz_transform *transform, const batch *part,
                        oz_buffer *rows)
{
    oz_cl_program *program = oz_cl_get_program(cl, "bundles.cl", NULL);
    oz_cl_kernel *kernel = oz_cl_get_kernel(cl, program, "add_bundles");
    oz_fft_batch bundles = part->bundles;
    uint32_t bins = oz_row_bins(&transform->spec);
    size_t row_count = OZ_CEIL_DIV(bundles.first + bundles.spectra, bundles.average);
    oz_cl_grid grid = oz_cl_items(kernel, row_count * bins);
    grid.groups[1] = part->rates.count;
    OZ_CL_LAUNCH(cl, kernel, grid, oz_cl_buffer(transform->bundle_sums),
                 oz_cl_uint(bundles.first / bundles.piece), oz_cl_uint(oz_batch_pieces(bundles)),
                 oz_cl_uint(transform->row_bundles), oz_cl_uint(bins), oz_cl_buffer(rows),
                 oz_cl_ulong(part->first_bin), oz_cl_ulong(part->rates.pitch));
}

static void transform_batch(oz_cl *cl, const oz_transform *transform, const batch *part,
                            oz_buffer *rows)
{
    const oz_transform_spec *spec = &transform->spec;
    uint64_t first_spectrum = part->first_row * spec->average + part->bundles.first;
    oz_fft_buffers buffers = {.input = part->samples,
                              .input_offset = part->first_sample,
                              .filter = transform->filter,
                              .work = {transform->work[0], transform->work[1]},
                              .dechirps = part->rates.dechirps,
                              .first_rate = part->rates.first,
                              .rates = part->rates.count,
                              .first_frame = first_spectrum * spec->length};
    if (transform->is_chirped) {
        /* The work goes on alternating between the two buffers. */
        unsigned stages = transform->to_convolve.shape.stage_count;
        buffers.output = transform->work[(stages - 1) % 2];
        oz_fft_run(cl, &transform->to_convolve, &buffers, part->bundles);
        buffers.input = buffers.work[1] = buffers.output;
        buffers.work[0] = transform->work[stages % 2];
    }
    if (needs_bundle_sums(transform)) {
        buffers.output = transform->bundle_sums;
        buffers.output_pitch = (uint64_t)oz_batch_pieces(part->bundles) * oz_row_bins(spec);
        oz_fft_run(cl, &transform->to_power, &buffers, part->bundles);
        add_bundles(cl, transform, part, rows);
    } else {
        oz_fft_batch whole_rows = part->bundles;
        whole_rows.piece = whole_rows.average;
        buffers.output = rows;
        buffers.output_offset = part->first_bin;
        buffers.output_pitch = part->rates.pitch;
        oz_fft_run(cl, &transform->to_power, &buffers, whole_rows);
    }
}

/* Takes as many rates at once as the buffers hold. */
static void transform_rates(oz_cl *cl, const oz_transform *transform, const oz_spectra_run *run,
                            batch part, oz_buffer *rows)
{
    const oz_transform_spec *spec = &transform->spec;
    uint32_t rates = oz_run_rates(spec, run);
    uint32_t at_once = transform->batch_bundles / oz_batch_pieces(part.bundles);
    at_once = OZ_MIN(at_once, MOST_BATCH_RATES);
    for (uint32_t done = 0; done < rates; done += at_once) {
        part.rates = run->rates;
        part.rates.first += done;
        part.rates.count = OZ_MIN(at_once, rates - done);
        part.first_bin = part.first_row * oz_row_bins(spec) + done * run->rates.pitch;
        transform_batch(cl, transform, &part, rows);
    }
}

/* The spectra of a full batch that starts `first` spectra into a row. */
static uint32_t batch_spectra(const oz_transform *transform, uint32_t first)
{
    uint32_t end = first / transform->bundle + transform->batch_bundles;
    return end / transform->row_bundles * transform->spec.average +
           end % transform->row_bundles * transform->bundle - first;
}

static void run_transform(oz_backend *backend, oz_transform *transform, const oz_spectra_run *run,
                          oz_buffer *rows, oz_buffer *health)
{
    oz_cl *cl = oz_cl_of(backend);
    for (uint32_t done = 0; done < run->spectra && !oz_cl_failed(cl);) {
        const oz_transform_spec *spec = &transform->spec;
        uint64_t frame = run->first_frame + (uint64_t)done * spec->length;
        uint64_t spectrum = run->first_spectrum + done;
        uint32_t first = (uint32_t)(spectrum % spec->average);
        uint32_t spectra = OZ_MIN(run->spectra - done, batch_spectra(transform, first));
        batch part = {.samples = run->samples,
                      .first_sample = frame * spec->channels + oz_first_channel(spec, run),
                      .first_row = spectrum / spec->average,
                      .bundles = {first, spectra, spec->average, transform->bundle}};
        transform_rates(cl, transform, run, part, rows);
        if (health)
            survey(cl, spec, &part, health);
        done += spectra;
    }
}

const oz_spectra_ops oz_cl_spectra_ops = {
    .memory = transform_memory,
    .create = create_transform,
    .destroy = destroy_transform,
    .run = run_transform,
};
