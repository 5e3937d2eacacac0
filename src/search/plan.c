#include "search/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/sample.h"
#include "search/chance.h"
#include "search/settings.h"

enum {
    SPAN_CELLS = 1 << 22, /* fills a GPU, yet stays in its cache */
    LEAST_SPAN_ROWS = 16,
    GAIN_CELLS = 1024, /* a gain measured on fewer is too noisy to divide by */
    DEPTH_STEP = 16,
    LEAST_RECORDS = 4096
};

static const double stream_span_s = 1;
static const double stream_budget_s = 3600;
/* A detector that was not asked for still runs, to tell its signals from the other's. */
static const double unwanted_false_alarms = 0.01;

uint64_t oz_stretch_rows(const oz_grid *grid, const oz_stretch *stretch)
{
    if (stretch->end == OZMA_UNKNOWN_LENGTH)
        return UINT64_MAX;
    return (stretch->end - stretch->first) / grid->row_samples;
}

uint32_t oz_span_rows(const oz_grid *grid, const oz_stretch *stretch, uint64_t span)
{
    if (stretch->end == OZMA_UNKNOWN_LENGTH)
        return grid->span_rows;
    uint64_t rows = oz_stretch_rows(grid, stretch);
    uint64_t spans = OZ_CEIL_DIV(rows, grid->span_rows);
    return span < spans ? (uint32_t)(rows / spans + (span < rows % spans)) : 0;
}

double oz_bin_frequency(const oz_grid *grid, const oz_stretch *stretch, double bin)
{
    return stretch->center_hz + (bin - grid->zero_bin) * grid->bin_hz;
}

/* Masks the bins from `low` to `high`, counted from 0 Hz and possibly outside the band. */
static void mask_bins(const oz_grid *grid, double low, double high, float *penalties)
{
    double first = OZ_CLAMP(low + grid->zero_bin, 0.0, (double)grid->bins);
    double end = OZ_CLAMP(high + grid->zero_bin + 1, 0.0, (double)grid->bins);
    for (uint32_t bin = (uint32_t)first; bin < (uint32_t)end; bin++)
        penalties[bin] = INFINITY;
}

uint32_t oz_bin_penalties(const oz_plan *plan, const oz_grid *grid, const oz_stretch *stretch,
                          float *penalties)
{
    for (uint32_t bin = 0; bin < grid->bins; bin++)
        penalties[bin] = 1;
    if (!grid->spec.type.is_complex)
        penalties[0] = 2; /* a real signal's 0 Hz has one degree of freedom, not two */

    /* A bin that only touches a range is searched, and one that only touches a mask is not. */
    const ozma_search_options *options = &plan->options;
    const double center = stretch->center_hz;
    if (!isnan(options->fmin_hz))
        mask_bins(grid, -INFINITY, round((options->fmin_hz - center) / grid->bin_hz) - 1,
                  penalties);
    if (!isnan(options->fmax_hz))
        mask_bins(grid, round((options->fmax_hz - center) / grid->bin_hz) + 1, INFINITY, penalties);
    for (size_t i = 0; i < options->mask_count; i++)
        mask_bins(grid, round((options->mask[i].low_hz - center) / grid->bin_hz),
                  round((options->mask[i].high_hz - center) / grid->bin_hz), penalties);

    uint32_t open = 0;
    for (uint32_t bin = 0; bin < grid->bins; bin++)
        open += !isinf(penalties[bin]);
    return open;
}

static uint64_t sample_at(double seconds, double rate_hz, uint64_t otherwise)
{
    double sample = round(seconds * rate_hz);
    if (isnan(sample))
        return otherwise;
    return sample < 0x1p63 ? (uint64_t)sample : OZMA_UNKNOWN_LENGTH;
}

static ozma_status make_stretches(oz_plan *plan, const ozma_info *info, ozma_error *error)
{
    const ozma_segment whole = {0, info->center_hz, info->start_mjd};
    const ozma_segment *segments = info->segment_count ? info->segments : &whole;
    const size_t count = OZ_MAX(info->segment_count, (size_t)1);
    plan->stretches = calloc(count, sizeof *plan->stretches);
    if (!plan->stretches)
        return oz_out_of_memory(error);

    const uint64_t from = sample_at(plan->options.from_s, info->rate_hz, 0);
    uint64_t to = sample_at(plan->options.to_s, info->rate_hz, OZMA_UNKNOWN_LENGTH);
    to = OZ_MIN(to, info->samples);
    for (size_t i = 0; i < count; i++) {
        const ozma_segment *segment = &segments[i];
        bool has_center = info->type.is_complex && !isnan(segment->center_hz);
        double start_s = (double)segment->first_sample / info->rate_hz;
        oz_stretch stretch = {.first = OZ_MAX(segment->first_sample, from),
                              .end = i + 1 < count ? OZ_MIN(segments[i + 1].first_sample, to) : to,
                              .center_hz = has_center ? segment->center_hz : 0,
                              .mjd_at_zero = segment->start_mjd - start_s / 86400};
        if (stretch.first < stretch.end)
            plan->stretches[plan->stretch_count++] = stretch;
    }
    if (plan->stretch_count)
        return OZMA_OK;
    if (!info->samples)
        return oz_fail(error, OZMA_ERROR_INPUT, "%s: holds no samples", info->path);
    return oz_fail(error, OZMA_ERROR_USAGE, "%s: --from and --to leave none of its %.6g s",
                   info->path, (double)info->samples / info->rate_hz);
}

static uint64_t longest_stretch(const oz_plan *plan)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < plan->stretch_count; i++)
        longest = OZ_MAX(longest, plan->stretches[i].end - plan->stretches[i].first);
    return longest;
}

static void choose_depths(const oz_plan *plan, oz_grid *grid, uint64_t rows)
{
    uint64_t spans = OZ_CEIL_DIV(rows, grid->span_rows);
    if (plan->is_stream)
        spans = (uint64_t)fmin(round(OZ_REPORT_SECONDS / (grid->span_rows * grid->row_s)),
                               (double)spans);
    grid->depths[grid->depth_count++].spans = 1;
    for (uint64_t step = DEPTH_STEP; !plan->is_stream && 4 * step <= spans; step *= DEPTH_STEP) {
        if (grid->depth_count < OZ_MAX_DEPTHS - 1)
            grid->depths[grid->depth_count++].spans = step;
    }
    if (spans > 1)
        grid->depths[grid->depth_count++].spans = spans;
}

static void make_grid(const oz_plan *plan, uint32_t length, oz_grid *grid)
{
    const ozma_info *info = &plan->info;
    grid->spec = (oz_transform_spec){.type = info->type,
                                     .channels = info->channels,
                                     .swap_iq = info->swap_iq,
                                     .length = length,
                                     .average = plan->options.average,
                                     .window = plan->options.window,
                                     .scale = (float)(1 / oz_scalar_full_scale(info->type.scalar))};
    grid->noise = oz_window_noise(grid->spec.window, grid->spec.average);
    grid->channels = info->channels;
    grid->bins = oz_row_bins(&grid->spec);
    grid->zero_bin = info->type.is_complex ? length / 2 : 0;
    grid->row_samples = (uint64_t)length * grid->spec.average;
    grid->bin_hz = info->rate_hz / length;
    grid->row_s = (double)grid->row_samples / info->rate_hz;

    const uint64_t rows = longest_stretch(plan) / grid->row_samples;
    grid->longest_rows = rows;
    double span_rows = floor((double)SPAN_CELLS / grid->bins / info->channels);
    if (plan->is_stream)
        span_rows = fmin(span_rows, stream_span_s / grid->row_s);
    grid->span_rows = (uint32_t)fmin(fmax(span_rows, LEAST_SPAN_ROWS), (double)rows);

    const double row_cells = grid->bins * grid->noise.shape;
    grid->grouping = (oz_grouping){.group_rows = (uint32_t)ceil(GAIN_CELLS / row_cells),
                                   .parts = OZ_MIN(grid->bins, (uint32_t)OZ_MAX_PARTS)};
    const uint32_t cells = grid->span_rows * grid->bins;
    uint64_t records = OZ_MAX(cells / 32, (uint32_t)LEAST_RECORDS);
    records = OZ_MAX(records, plan->options.max_hits);
    grid->most_records = (uint32_t)OZ_MIN(records, cells);
    choose_depths(plan, grid, rows);
}

static double threshold_for(const oz_plan *plan, const oz_grid *grid, bool wanted, double share,
                            double trials)
{
    double hits = wanted ? plan->options.false_alarms : unwanted_false_alarms;
    double chance = hits * share / plan->grid_count / fmax(trials, 1);
    return oz_crossing_deviate(OZ_CLAMP(chance, 1e-300, 0.4), grid->noise.correlation[1]);
}

/* Shares the false alarms evenly among lengths, then kinds, then a tone's depths. Returns whether
 * there is any trial at all. */
static bool set_thresholds(const oz_plan *plan, oz_grid *grid, float *penalties)
{
    double cells = 0;
    double sums[OZ_MAX_DEPTHS] = {0};
    double open = 0;
    for (size_t i = 0; i < plan->stretch_count; i++) {
        const oz_stretch *stretch = &plan->stretches[i];
        if (i == 0 || stretch->center_hz != stretch[-1].center_hz)
            open = (double)oz_bin_penalties(plan, grid, stretch, penalties) * grid->spec.channels;
        double rows = stretch->end == OZMA_UNKNOWN_LENGTH ? stream_budget_s / grid->row_s
                                                          : (double)oz_stretch_rows(grid, stretch);
        double spans = ceil(rows / grid->span_rows);
        cells += rows * open;
        for (unsigned depth = 0; depth < grid->depth_count; depth++)
            sums[depth] += ceil(spans / (double)grid->depths[depth].spans) * open;
    }

    const bool spikes = plan->options.find & OZMA_SPIKE;
    const bool tones = plan->options.find & OZMA_TONE;
    const double share = spikes && tones ? 0.5 : 1;
    grid->spike_z = threshold_for(plan, grid, spikes, share, cells);
    for (unsigned depth = 0; depth < grid->depth_count; depth++)
        grid->depths[depth].z =
            threshold_for(plan, grid, tones, share / grid->depth_count, sums[depth]);
    return cells > 0;
}

static ozma_status make_grids(oz_plan *plan, ozma_error *error)
{
    ozma_search_options *options = &plan->options;
    const uint64_t samples = longest_stretch(plan);
    const bool lengths_given = options->fft_count > 0;
    oz_settle_lengths(options, plan->info.rate_hz, samples);
    const uint32_t longest = options->fft[options->fft_count - 1];
    if ((uint64_t)longest * options->average > samples)
        return oz_fail(error,
                       lengths_given || options->average > 1 ? OZMA_ERROR_USAGE : OZMA_ERROR_INPUT,
                       "%s: %" PRIu64 " samples are too few for one row at --fft %" PRIu32
                       " and --average %" PRIu32,
                       plan->info.path, samples, longest, options->average);

    float *penalties = malloc(longest * sizeof *penalties);
    if (!penalties)
        return oz_out_of_memory(error);
    bool any_trial = false;
    plan->grid_count = (unsigned)options->fft_count;
    for (unsigned i = 0; i < plan->grid_count; i++) {
        make_grid(plan, options->fft[i], &plan->grids[i]);
        any_trial |= set_thresholds(plan, &plan->grids[i], penalties);
    }
    free(penalties);
    if (any_trial)
        return OZMA_OK;
    const oz_grid *grid = &plan->grids[0];
    return oz_fail(error, OZMA_ERROR_USAGE,
                   "%s: --fmin, --fmax and --mask leave nothing of its band, %.10g to %.10g Hz",
                   plan->info.path, oz_bin_frequency(grid, plan->stretches, 0),
                   oz_bin_frequency(grid, plan->stretches, grid->bins));
}

ozma_status oz_plan_make(oz_plan *plan, const ozma_info *info, const ozma_search_options *options,
                         ozma_error *error)
{
    *plan = (oz_plan){.info = *info, .options = *options};
    plan->is_stream = info->samples == OZMA_UNKNOWN_LENGTH;
    plan->info.format = plan->info.source = NULL;
    plan->info.segments = NULL;
    plan->info.segment_count = 0;
    plan->info.path = strdup(info->path ? info->path : "-");
    ozma_band *mask = calloc(options->mask_count + 1, sizeof *mask);
    plan->options.mask = mask;
    if (!plan->info.path || !mask)
        return oz_out_of_memory(error);
    for (size_t i = 0; i < options->mask_count; i++)
        mask[i] = options->mask[i];

    ozma_info named = *info;
    named.path = plan->info.path;
    ozma_status status = oz_check_settings(&named, options, error);
    if (status == OZMA_OK)
        status = make_stretches(plan, &named, error);
    return status == OZMA_OK ? make_grids(plan, error) : status;
}

void oz_plan_free(oz_plan *plan)
{
    free((char *)plan->info.path);
    free((ozma_band *)plan->options.mask);
    free(plan->stretches);
}
