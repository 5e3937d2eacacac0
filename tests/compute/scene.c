#include "compute/scene.h"

#include <math.h>
#include <string.h>

#include "core/sample.h"

static size_t values_in_sample(const scene *input)
{
    return input->spec.type.is_complex ? 2 : 1;
}

static uint8_t *value_at(const scene *input, size_t index)
{
    size_t values = values_in_sample(input);
    size_t frame = input->first_frame + index / values;
    size_t stored = (frame * input->spec.channels + input->channel) * values + index % values;
    return input->bytes + stored * oz_scalar_bytes(input->spec.type.scalar);
}

static void set_bits(scene *input, size_t index, uint64_t bits)
{
    size_t size = oz_scalar_bytes(input->spec.type.scalar);
    uint8_t *bytes = value_at(input, index);
    for (size_t i = 0; i < size; i++)
        bytes[input->spec.type.big_endian ? size - 1 - i : i] = (uint8_t)(bits >> 8 * i);
}

void scene_set(scene *input, size_t value_index, double value)
{
    uint64_t wide;
    uint32_t narrow;
    memcpy(&wide, &value, sizeof wide);
    memcpy(&narrow, &(float){(float)value}, sizeof narrow);
    set_bits(input, value_index, input->spec.type.scalar == OZMA_F64 ? wide : narrow);
}

static void fill_channel(scene *input, uint64_t *seed)
{
    static const double oddities[] = {NAN, INFINITY, -INFINITY, 1e300, -1e39, 0, -0.0, 1e-42};
    static const int from_end[] = {-257, -256, -2, -1, 0, 1, 255, 256};
    ozma_scalar scalar = input->spec.type.scalar;
    bool is_float = scalar == OZMA_F32 || scalar == OZMA_F64;
    size_t count = (size_t)input->spectra * input->spec.length * values_in_sample(input);
    for (size_t i = 0; is_float && i < count; i++)
        scene_set(input, i, 2 * test_uniform(seed) - 1);
    for (size_t i = 0; i < OZ_MIN(count / 4, 48); i++) {
        size_t index = i == 0 ? count - 1 : test_random(seed) % count;
        uint64_t end = (uint64_t)(i / 8 % 2) << (8 * oz_scalar_bytes(scalar) - 1);
        if (is_float)
            scene_set(input, index, oddities[i % 8]);
        else
            set_bits(input, index, end + (uint64_t)from_end[i % 8]);
    }
}

static void make_quiet_rows(scene *input)
{
    const oz_transform_spec *spec = &input->spec;
    size_t values = values_in_sample(input);
    size_t row_samples = (size_t)spec->average * spec->length;
    for (size_t n = row_samples; n < 3 * row_samples; n++)
        memmove(value_at(input, n * values), value_at(input, (n - n % spec->length) * values),
                ozma_sample_bytes(spec->type));
    uint8_t *last = value_at(input, 3 * row_samples * values - 1);
    last[spec->type.big_endian ? oz_scalar_bytes(spec->type.scalar) - 1 : 0] ^= 1;
}

scene scene_of_noise(const scene_shape *shape)
{
    scene input = {.spec = {.channels = OZ_MAX(shape->channels, 1),
                            .sum_channels = shape->sum_channels,
                            .swap_iq = shape->swap_iq,
                            .symmetric = shape->symmetric,
                            .length = shape->length,
                            .average = shape->average,
                            .window = shape->window},
                   .rows = shape->rows,
                   .spectra = shape->rows * shape->average,
                   .channel = shape->channels / 2,
                   .first_frame = shape->length & (shape->length - 1) ? 3 : 16};
    oz_transform_spec *spec = &input.spec;
    ck_assert(ozma_parse_sample_type(shape->type, &spec->type));
    spec->scale = (float)(0.75 / oz_scalar_full_scale(spec->type.scalar));
    input.row_bytes = (size_t)input.rows * oz_row_bins(spec) * sizeof(float);
    input.size = (input.first_frame + (size_t)input.spectra * spec->length) *
                 oz_frame_bytes(spec->type, spec->channels);
    uint64_t *words = test_memory(input.size + sizeof *words);
    uint64_t seed = shape->length;
    for (size_t i = 0; i <= input.size / sizeof *words; i++)
        words[i] = test_random(&seed);
    input.bytes = (uint8_t *)words;
    for (unsigned i = 0; i < oz_summed_channels(spec); i++) {
        input.channel = spec->sum_channels ? i : input.channel;
        fill_channel(&input, &seed);
        if (input.rows >= 4)
            make_quiet_rows(&input);
    }
    return input;
}

void scene_dechirp(scene *input, const oz_dechirp *dechirps, uint32_t count)
{
    input->dechirps = dechirps;
    input->spec.most_rates = count;
    input->row_bytes *= count;
}

/* Behind an entry that is not to be used. */
static oz_rates upload_rates(const scene *input)
{
    uint32_t count = input->spec.most_rates;
    if (count == 0)
        return (oz_rates){0};
    oz_dechirp *table = test_memory((count + 1) * sizeof *table);
    memcpy(table + 1, input->dechirps, count * sizeof *table);
    return (oz_rates){test_upload(table, (count + 1) * sizeof *table), 1, count,
                      (size_t)input->rows * oz_row_bins(&input->spec)};
}

const uint8_t *scene_frames(const scene *input, uint32_t spectrum)
{
    size_t frame = input->first_frame + (size_t)spectrum * input->spec.length;
    return input->bytes + frame * oz_frame_bytes(input->spec.type, input->spec.channels);
}

/* The spectrum after the run that starts at `spectrum`. */
static uint32_t end_of_run(const scene *input, uint32_t spectrum, uint32_t bundles)
{
    if (bundles == 0)
        return input->spectra;
    uint32_t average = input->spec.average;
    for (; bundles > 0 && spectrum < input->spectra; bundles--)
        spectrum += OZ_MIN(oz_bundle_spectra(&input->spec), average - spectrum % average);
    return spectrum;
}

scene_result scene_transform(oz_backend *backend, const scene *input, scene_schedule schedule)
{
    const oz_transform_spec *spec = &input->spec;
    size_t health_bytes = input->rows * sizeof(oz_row_health);
    oz_buffer *samples = test_upload(input->bytes, input->size);
    oz_rates rates = upload_rates(input);
    oz_buffer *rows = test_blank(input->row_bytes);
    oz_buffer *health = schedule.without_health ? NULL : test_blank(health_bytes);
    if (health)
        backend->memory->clear(backend, health, health_bytes);
    backend->memory->finish(backend);
    uint64_t before = backend->statistics.peak_device_bytes = backend->statistics.device_bytes;

    uint32_t most = schedule.run_bundles * oz_bundle_spectra(spec);
    most = most ? OZ_MIN(most, input->spectra) : input->spectra;
    oz_transform_memory memory = backend->spectra->memory(backend, spec, most);
    ck_assert_uint_le(memory.least, memory.best);
    uint64_t best = OZ_MIN(memory.best, backend->memory_limit - before);
    ck_assert_uint_le(memory.least, best);
    uint64_t granted = memory.least + (uint64_t)(schedule.memory * (double)(best - memory.least));
    oz_transform *transform = backend->spectra->create(backend, spec, most, granted);
    ck_assert_msg(transform, "%s", backend->error.message);
    for (uint32_t first = 0, end; first < input->spectra; first = end) {
        end = end_of_run(input, first, schedule.run_bundles);
        oz_spectra_run run = {samples,        input->first_frame + (size_t)first * spec->length,
                              input->channel, first,
                              end - first,    rates};
        backend->spectra->run(backend, transform, &run, rows, health);
    }
    scene_result result = {test_download(rows, input->row_bytes),
                           health ? test_download(health, health_bytes) : NULL};
    backend->spectra->destroy(backend, transform);
    backend->memory->finish(backend);
    ck_assert_uint_le(backend->statistics.peak_device_bytes - before, granted);
    ck_assert_uint_eq(backend->statistics.device_bytes, before);
    return result;
}
