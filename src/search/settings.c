#include "search/settings.h"

#include <math.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/numbers.h"

enum {
    USUAL_FFT = 4096,
    FINEST_DEFAULT_FFT = 1 << 18,
    LEAST_DEFAULT_ROWS = 32,
    FINE_BIN_HZ = 16 /* at least, so that a stream's shortest span lasts a second */
};

static const uint64_t most_row_samples = UINT64_C(1) << 31;

void ozma_search_options_init(ozma_search_options *options)
{
    *options = (ozma_search_options){.find = OZMA_SPIKE | OZMA_TONE,
                                     .average = 1,
                                     .window = OZMA_WINDOW_HANN,
                                     .min_drift_hz_s = NAN,
                                     .max_drift_hz_s = NAN,
                                     .false_alarms = 0.1,
                                     .snr = NAN,
                                     .max_hits = 100000,
                                     .from_s = NAN,
                                     .to_s = NAN,
                                     .fmin_hz = NAN,
                                     .fmax_hz = NAN};
}

static bool is_positive(double value)
{
    return isfinite(value) && value > 0;
}

static const char *fault_in_info(const ozma_info *info)
{
    if ((unsigned)info->type.scalar > OZMA_F64)
        return "the sample type is unknown";
    if (info->channels < 1 || info->channels > OZMA_MAX_CHANNELS)
        return "the number of channels must be from 1 to 1024";
    if (!is_positive(info->rate_hz))
        return "the sample rate is unknown: add --rate";
    for (size_t i = 1; i < info->segment_count; i++) {
        if (info->segments[i].first_sample < info->segments[i - 1].first_sample)
            return "its segments are out of order";
    }
    return NULL;
}

static const char *fault_in_lengths(const ozma_search_options *options)
{
    if (options->average < 1 || options->average > most_row_samples / OZMA_MIN_FFT)
        return "--average must be from 1 to 268435456";
    if (options->fft_count > OZMA_MAX_FFT_LENGTHS)
        return "--fft takes at most 16 lengths";
    for (size_t i = 0; i < options->fft_count; i++) {
        if (options->fft[i] < OZMA_MIN_FFT || options->fft[i] > OZMA_MAX_FFT)
            return "--fft must be from 8 to 16777216";
        if ((uint64_t)options->fft[i] * options->average > most_row_samples)
            return "--fft times --average must be at most 2^31";
    }
    return NULL;
}

static const char *fault_in_options(const ozma_search_options *options)
{
    if (!options->find || (options->find & ~(unsigned)(OZMA_SPIKE | OZMA_TONE)))
        return "--find takes spike, tone or both";
    if (!ozma_window_name(options->window))
        return "the window is unknown";
    if (!isnan(options->max_drift_hz_s) && options->max_drift_hz_s != 0)
        return "--max-drift must be 0: only steady tones are searched for";
    if (!is_positive(isnan(options->snr) ? options->false_alarms : options->snr))
        return "--false-alarms and --snr must be above 0";
    if (options->max_hits < 1)
        return "--max-hits must be at least 1";
    if (options->from_s < 0 || options->to_s <= 0 || options->to_s <= options->from_s)
        return "--from must be at least 0, and --to must be later";
    if (options->fmax_hz <= options->fmin_hz)
        return "--fmax must be above --fmin";
    for (size_t i = 0; i < options->mask_count; i++) {
        if (!(options->mask[i].low_hz <= options->mask[i].high_hz))
            return "a masked band ends below its start";
    }
    return fault_in_lengths(options);
}

ozma_status oz_check_settings(const ozma_info *info, const ozma_search_options *options,
                              ozma_error *error)
{
    const char *fault = fault_in_options(options);
    if (fault)
        return oz_fail(error, OZMA_ERROR_USAGE, "%s", fault);
    fault = fault_in_info(info);
    if (fault)
        return oz_fail(error, OZMA_ERROR_USAGE, "%s: %s", info->path, fault);
    return OZMA_OK;
}

static uint32_t power_of_two_up_to(double limit)
{
    uint32_t length = OZMA_MIN_FFT;
    while (2.0 * length <= limit)
        length *= 2;
    return length;
}

/* One length for bursts and, where its bins are coarse, a second one for narrow lines. */
static void choose_lengths(ozma_search_options *options, double rate_hz, uint64_t samples)
{
    double longest = fmin((double)samples / LEAST_DEFAULT_ROWS, (double)most_row_samples);
    longest /= options->average;
    options->fft[options->fft_count++] = power_of_two_up_to(fmin(longest, USUAL_FFT));

    double finest = fmin(rate_hz / FINE_BIN_HZ / options->average, FINEST_DEFAULT_FFT);
    uint32_t fine = power_of_two_up_to(fmin(longest, finest));
    if (fine >= 8 * USUAL_FFT)
        options->fft[options->fft_count++] = fine;
}

static int compare_lengths(const void *a, const void *b)
{
    return OZ_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void oz_settle_lengths(ozma_search_options *options, double rate_hz, uint64_t samples)
{
    if (!options->fft_count)
        choose_lengths(options, rate_hz, samples);
    qsort(options->fft, options->fft_count, sizeof options->fft[0], compare_lengths);
    size_t kept = 1;
    for (size_t i = 1; i < options->fft_count; i++) {
        if (options->fft[i] != options->fft[kept - 1])
            options->fft[kept++] = options->fft[i];
    }
    options->fft_count = kept;
}
