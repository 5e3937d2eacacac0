/* Makes a spectrogram: gamma noise, plus traces, times the bandpass. */
#include <string.h>

#include "core/error.h"
#include "core/numbers.h"
#include "simulate/local_noise.h"
#include "simulate/signals.h"
#include "simulate/vector.h"

static const double max_shape = 1e9;

static void add_traces(ozma_simulation *simulation, uint64_t row, uint64_t first, size_t count,
                       float *scratch, // NOLINT(readability-non-const-parameter): a shared type
                       unsigned char *to)
{
    (void)scratch;
    for (size_t i = 0; i < simulation->signals.count; i++)
        oz_trace_add(&simulation->traces[i], row, first, count, (float *)(void *)to);
}

OZ_VECTORISED static void multiply(float *restrict powers, const float *restrict gains,
                                   size_t count)
{
    for (size_t i = 0; i < count; i++)
        powers[i] *= gains[i];
}

static void make_powers(ozma_simulation *simulation, uint64_t row, uint64_t first, size_t count,
                        float *scratch, unsigned char *to)
{
    float *powers = (float *)(void *)to;
    uint64_t key = oz_random_word(simulation->noise_key, row);
    size_t skipped = (size_t)(first % OZ_NOISE_CHUNK);
    for (size_t at = 0; at < skipped + count; at += OZ_NOISE_CHUNK)
        oz_gamma_chunk(key, (first + at) / OZ_NOISE_CHUNK, simulation->shape, scratch + at);
    memcpy(powers, scratch + skipped, count * sizeof *powers);
    add_traces(simulation, row, first, count, scratch, to);

    uint64_t coarse_bins = simulation->info.spectrogram.coarse_bins, middle = coarse_bins / 2;
    double spike_db = simulation->options.dc_spike_db;
    size_t run;
    for (size_t at = 0; at < count; at += run) {
        uint64_t bin = (first + at) % coarse_bins;
        run = (size_t)OZ_MIN(coarse_bins - bin, count - at);
        if (!isnan(spike_db) && bin <= middle && middle < bin + run)
            powers[at + middle - bin] += (float)pow(10, spike_db / 10);
        if (simulation->gains)
            multiply(powers + at, simulation->gains + bin, run);
    }
}

static ozma_status shape_noise(ozma_simulation *simulation, ozma_error *error)
{
    const ozma_simulation_options *options = &simulation->options;
    simulation->shape = isnan(options->shape) ? 2 * fmax(round(options->bin_hz * options->row_s), 1)
                                              : options->shape;
    if (!(simulation->shape >= 1 && simulation->shape <= max_shape))
        return oz_fail(error, OZMA_ERROR_USAGE, "the noise's shape must be from 1 to 1e9");
    const ozma_bandpass *bandpass = &options->bandpass;
    ozma_status status = oz_bandpass_check(bandpass, error);
    if (status != OZMA_OK || (oz_bandpass_is_flat(bandpass) && isnan(options->level_db)))
        return status;

    simulation->gains = calloc((size_t)options->bins, sizeof *simulation->gains);
    if (!simulation->gains)
        return oz_out_of_memory(error);
    double level = isnan(options->level_db) ? 1 : pow(10, options->level_db / 10);
    uint64_t middle = options->bins / 2;
    for (uint64_t bin = 0; bin < options->bins; bin++) {
        double x = 2 * ((double)bin - (double)middle) / (double)options->bins;
        simulation->gains[bin] = (float)(level * oz_bandpass_gain(bandpass, x));
    }
    return OZMA_OK;
}

typedef struct {
    ozma_simulation *simulation;
    const oz_local_noise *noise;
} scaling;

/* Of a signal's strength and SNR one is given. Works out the other, and the trace's power. */
static void scale_trace(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const scaling *job = context;
    const ozma_spectrogram *grid = &job->simulation->info.spectrogram;
    ozma_signal *signal = &job->simulation->signals.items[index];
    oz_trace *trace = &job->simulation->traces[index];
    oz_local_noise noise = job->noise[index];
    double reference = noise.mean * oz_reference_hz(signal) / fabs(grid->bin_hz);
    double norm = oz_trace_norm(trace, grid->bins);
    double power = isnan(signal->strength_db) ? signal->snr * noise.deviation / norm
                                              : pow(10, signal->strength_db / 10) * reference;
    if (!(power > 0 && noise.deviation > 0)) {
        signal->strength_db = signal->snr = NAN;
        return;
    }
    if (isnan(signal->strength_db))
        signal->strength_db = reference > 0 ? 10 * log10(power / reference) : NAN;
    else
        signal->snr = power * norm / noise.deviation;
    oz_trace_set_power(trace, power, noise.deviation);
}

static ozma_status make_traces(ozma_simulation *simulation, ozma_error *error)
{
    size_t count = simulation->signals.count;
    simulation->traces = calloc(count + 1, sizeof *simulation->traces);
    oz_local_noise *noise = calloc(count + 1, sizeof *noise);
    ozma_status status = simulation->traces && noise ? OZMA_OK : oz_out_of_memory(error);
    for (size_t i = 0; i < count && status == OZMA_OK; i++) {
        simulation->traces[i] = oz_trace_of(&simulation->signals.items[i], &simulation->info);
        if (!simulation->options.into)
            noise[i] = (oz_local_noise){1, 1 / sqrt(simulation->shape)};
    }
    if (status == OZMA_OK && simulation->options.into)
        status = oz_measure_traces(simulation, noise, error);
    if (status == OZMA_OK)
        oz_pool_run(simulation->pool, scale_trace, &(scaling){simulation, noise}, count);
    free(noise);
    return status;
}

ozma_status oz_prepare_powers(ozma_simulation *simulation, ozma_error *error)
{
    simulation->lines = simulation->info.spectrogram.rows;
    simulation->line_units = simulation->info.spectrogram.bins;
    simulation->unit_bytes = sizeof(float);
    simulation->block_units = OZ_BLOCK_VALUES;
    simulation->scratch_values = OZ_BLOCK_VALUES + OZ_NOISE_CHUNK;
    simulation->render = simulation->options.into ? add_traces : make_powers;
    ozma_status status = simulation->options.into ? OZMA_OK : shape_noise(simulation, error);
    return status == OZMA_OK ? make_traces(simulation, error) : status;
}
