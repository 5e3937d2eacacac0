#include "cli/report.h"

#include <inttypes.h>
#include <math.h>

#include "cli/messages.h"
#include "cli/units.h"

static void report_recording(const ozma_info *info)
{
    bool is_stream = info->samples == OZMA_UNKNOWN_LENGTH;
    char channels[32] = "";
    if (info->channels > 1)
        snprintf(channels, sizeof channels, ", %u channels", info->channels);
    cli_note("Input:     %s: %s of %s samples (%s) at %s%s", info->path,
             is_stream ? "a stream"
                       : cli_format_seconds((double)info->samples / info->rate_hz).text,
             info->type.is_complex ? "I/Q" : "real", ozma_sample_type_name(info->type),
             cli_format_si(info->rate_hz, 10, "Hz").text, channels);
}

void cli_report_plan(const ozma_info *info, const ozma_search_options *options,
                     const ozma_summary *plan)
{
    report_recording(info);
    char threshold[64];
    if (isnan(options->snr))
        snprintf(threshold, sizeof threshold, "--false-alarms %g%s", options->false_alarms,
                 info->samples == OZMA_UNKNOWN_LENGTH ? " (an hour)" : "");
    else
        snprintf(threshold, sizeof threshold, "--snr %g", options->snr);
    cli_note("Settings:  --average %" PRIu32 " --window %s %s", plan->average,
             ozma_window_name(plan->window), threshold);
    for (size_t i = 0; i < plan->resolution_count; i++) {
        const ozma_resolution *resolution = &plan->resolutions[i];
        cli_note("           --fft %" PRIu32 ": bins of %s, rows of %s", resolution->fft,
                 cli_format_si(resolution->bin_hz, 3, "Hz").text,
                 cli_format_seconds(resolution->row_s).text);
    }
}

static void report_sensitivity(const char *label, const ozma_resolution *resolution)
{
    char spikes[48] = "";
    char tones[48] = "";
    if (!isnan(resolution->spike_power))
        snprintf(spikes, sizeof spikes, "%.4g (spike)", resolution->spike_power);
    if (!isnan(resolution->tone_power))
        snprintf(tones, sizeof tones, "%.4g (tone)", resolution->tone_power);
    if (*spikes || *tones)
        cli_note("%-10s weakest findable power %s%s%s at FFT %" PRIu32, label, spikes,
                 *spikes && *tones ? ", " : "", tones, resolution->fft);
}

static void report_damage(const ozma_summary *summary)
{
    if (summary->invalid_values || summary->clipped_values || summary->silent_s > 0)
        cli_note("Damage:    %s clipped, %" PRIu64 " NaN or infinite, %s of silence",
                 cli_format_count(summary->clipped_values, "value").text, summary->invalid_values,
                 cli_format_seconds(summary->silent_s).text);
}

/* Empty if nothing was left out. */
static cli_phrase describe_left_out(const ozma_summary *summary)
{
    cli_phrase left_out = {""};
    if (summary->hits_left_out > 0 || summary->left_out_is_minimum)
        snprintf(left_out.text, sizeof left_out.text, "--max-hits left out %s%" PRIu64 " more",
                 summary->left_out_is_minimum ? "at least " : "", summary->hits_left_out);
    return left_out;
}

void cli_report_totals(const ozma_summary *summary)
{
    cli_note("Covered:   %s, from %.6g to %.6g s",
             cli_format_band(summary->low_hz, summary->high_hz).text, summary->from_s,
             summary->to_s);
    for (size_t i = 0; i < summary->resolution_count; i++)
        report_sensitivity(i == 0 ? "Limit:" : "", &summary->resolutions[i]);
    report_damage(summary);
    cli_phrase left_out = describe_left_out(summary);
    cli_note("Found:     %s in %s%s%s", cli_format_count(summary->hits, "hit").text,
             cli_format_seconds(summary->seconds).text, left_out.text[0] ? "; " : "",
             left_out.text);
}

void cli_warn_of_left_out(const ozma_info *info, const ozma_summary *summary)
{
    cli_phrase left_out = describe_left_out(summary);
    if (left_out.text[0])
        cli_note("ozma: warning: %s: %s", info->path, left_out.text);
}
