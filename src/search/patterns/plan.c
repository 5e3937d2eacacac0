#include "search/patterns/plan.h"

#include <math.h>

#include "core/error.h"
#include "search/patterns/survey.h"

enum {
    USUAL_TRAIN_ROWS = 2048, /* the work for each cell grows with this */
    MOST_TRAIN_ROWS = 8192,
    SHORT_TRAIN_ROWS = 64, /* however wide the rows are */
    USUAL_CELLS = 1 << 24, /* of a segment of all bins */
    MOST_CELLS = 1 << 26,
    SLOW_SUM_ROWS = 16,
    SLOW_POINTS = 512,
    SHORTEST_ADDED_FFT = 64,
    LONGEST_ADDED_FFT = 1 << 17,
    LEAST_AUTOCORR_BINS = 256,
    LEAST_AUTOCORR_ROWS = 2,
    BEAM_POINTS = 6, /* at least, where there are rows enough */
    BEAMS_IN_SEGMENT = 8
};

static const double least_beam_rows = 1.5;

static bool is_sought(const oz_plan *plan, unsigned kinds)
{
    return plan->options.find & kinds;
}

void oz_add_pattern_lengths(ozma_search_options *options, const ozma_info *info, uint64_t samples)
{
    const bool is_voltages = oz_is_telescope_voltages(info);
    uint32_t length = options->fft[0];
    if (options->find & OZMA_AUTOCORR && !is_voltages) {
        const double rows_s = samples == OZMA_UNKNOWN_LENGTH ? 4 * info->rate_hz : (double)samples;
        const double most =
            fmin(rows_s / LEAST_AUTOCORR_ROWS / options->average, LONGEST_ADDED_FFT);
        for (uint32_t longer = LONGEST_ADDED_FFT; longer > length; longer /= 2) {
            if (longer <= most) {
                options->fft[options->fft_count++] = longer;
                longer /= 2;
            }
        }
    }
    const uint32_t step = is_voltages ? 16 : 4;
    for (int added = 0; options->find & OZ_PATTERNS && added < 3; added++) {
        length /= step;
        if (length >= SHORTEST_ADDED_FFT)
            options->fft[options->fft_count++] = length;
    }
}

static double searched_rows(const oz_plan *plan, const oz_grid *grid)
{
    return plan->is_stream ? floor(OZ_REPORT_SECONDS / grid->row_s) : (double)grid->longest_rows;
}

static oz_cutting cut_rows(const oz_grid *grid, double rows)
{
    rows = fmin(rows, fmin((double)grid->longest_rows, floor((double)MOST_CELLS / grid->bins)));
    return (oz_cutting){1, rows >= OZ_LEAST_TRAIN_POINTS ? (uint32_t)rows : 0, 0};
}

static void cut_for_trains(const oz_plan *plan, oz_grid *grid, double beam_s)
{
    const uint32_t cells = grid->bins * grid->channels;
    const double rows = fmin(USUAL_TRAIN_ROWS, OZ_MAX(USUAL_CELLS / cells, SHORT_TRAIN_ROWS));
    const oz_cutting usual = cut_rows(grid, fmin(rows, searched_rows(plan, grid)));
    const oz_cutting beam =
        cut_rows(grid, isnan(beam_s) ? 0 : fmin(round(beam_s / grid->row_s), MOST_TRAIN_ROWS));
    oz_cutting *cuttings = grid->patterns.cuttings;
    cuttings[OZ_LONG_TRAINS] = beam.points > usual.points ? beam : usual;
    if (2 * beam.points <= usual.points)
        cuttings[OZ_SHORT_TRAINS] = beam;
    const double slow_points =
        fmin(floor(searched_rows(plan, grid) / SLOW_SUM_ROWS), fmin(rows, SLOW_POINTS));
    if (is_sought(plan, OZMA_PULSE))
        cuttings[OZ_SLOW_TRAINS] =
            (oz_cutting){SLOW_SUM_ROWS, cut_rows(grid, slow_points).points, 0};
}

uint32_t oz_least_crossing_points(const oz_pattern_plan *patterns)
{
    return 4 * (uint32_t)lround(patterns->beam_points / 2) + 4;
}

static void cut_for_crossings(oz_grid *grid, double beam_s)
{
    oz_pattern_plan *patterns = &grid->patterns;
    const double beam_rows = beam_s / grid->row_s;
    const double sum_rows = fmax(floor(beam_rows / BEAM_POINTS), 1);
    if (beam_rows < least_beam_rows || sum_rows * 2 * OZ_MOST_CROSSING_POINTS > INT32_MAX)
        return;
    patterns->beam_points = beam_rows / sum_rows;
    double points = floor((double)grid->longest_rows / sum_rows);
    points = fmin(points, ceil(BEAMS_IN_SEGMENT * patterns->beam_points));
    points = fmin(points, floor((double)MOST_CELLS / grid->bins));
    if (points >= oz_least_crossing_points(patterns))
        patterns->cuttings[OZ_CROSSINGS] = (oz_cutting){(uint32_t)sum_rows, (uint32_t)points, 0};
}

static ozma_status refuse_unplanned(const oz_plan *plan, unsigned planned, ozma_error *error)
{
    const char *path = plan->info.path;
    const unsigned missing = plan->options.find & OZ_PATTERNS & ~planned;
    if (missing & (OZMA_PULSE | OZMA_TRIPLET))
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "%s: pulses and triplets need %u rows, and its shortest rows last %.3g s",
                       path, OZ_LEAST_TRAIN_POINTS, plan->grids->row_s);
    if (missing & OZMA_GAUSSIAN)
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "%s: Gaussians need a --beam-time from %g rows to about a third of the "
                       "recording, and %.4g s is %.4g of its shortest rows",
                       path, least_beam_rows, plan->options.beam_s,
                       plan->options.beam_s / plan->grids->row_s);
    if (missing && plan->info.is_spectrogram)
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "%s: --find autocorr needs samples, and this is a spectrogram", path);
    if (missing)
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "%s: --find autocorr needs an FFT length that is a power of two, and gives "
                       "at least %d bins",
                       path, LEAST_AUTOCORR_BINS);
    return OZMA_OK;
}

ozma_status oz_plan_patterns(oz_plan *plan, ozma_error *error)
{
    const double given_s = plan->options.beam_s;
    if (isnan(given_s) && is_sought(plan, OZMA_GAUSSIAN))
        plan->options.beam_s =
            searched_rows(plan, plan->grids) * plan->grids->row_s / BEAMS_IN_SEGMENT;
    unsigned planned = 0;
    for (oz_grid *grid = plan->grids; grid < plan->grids + plan->grid_count; grid++) {
        oz_pattern_plan *patterns = &grid->patterns;
        if (is_sought(plan, OZMA_PULSE | OZMA_TRIPLET))
            cut_for_trains(plan, grid, given_s);
        if (is_sought(plan, OZMA_GAUSSIAN))
            cut_for_crossings(grid, plan->options.beam_s);
        patterns->autocorrelates = is_sought(plan, OZMA_AUTOCORR) && !plan->info.is_spectrogram &&
                                   grid->bins >= LEAST_AUTOCORR_BINS &&
                                   (grid->spec.length & (grid->spec.length - 1)) == 0;
        planned |= patterns->cuttings[OZ_LONG_TRAINS].points ? OZMA_PULSE | OZMA_TRIPLET : 0U;
        planned |= patterns->cuttings[OZ_CROSSINGS].points ? OZMA_GAUSSIAN : 0U;
        planned |= patterns->autocorrelates ? OZMA_AUTOCORR : 0U;
    }
    return refuse_unplanned(plan, planned, error);
}

/* Overlapping segments repeat each other's trials. `repeats` is the share that they do repeat. */
static double segment_chance(const oz_plan *plan, const oz_grid *grid, oz_cutting cutting,
                             double repeats, double hits, double cells)
{
    const double segment_rows = (double)cutting.points * cutting.sum_rows;
    const double lengths = plan->is_stream ? INFINITY : (double)grid->longest_rows / segment_rows;
    const double overlap = 1 + (1 - repeats) * (1 - 1 / lengths);
    return hits / fmax(cells / segment_rows * overlap, 1);
}

void oz_set_pattern_chances(const oz_plan *plan, oz_grid *grid, double hits, double cells)
{
    oz_pattern_plan *patterns = &grid->patterns;
    unsigned trains = 0, crossings = 0, rows = 0;
    for (const oz_grid *other = plan->grids; other < plan->grids + plan->grid_count; other++) {
        const oz_cutting *cuttings = other->patterns.cuttings;
        trains += cuttings[OZ_LONG_TRAINS].points > 0;
        trains += cuttings[OZ_SHORT_TRAINS].points > 0;
        trains += cuttings[OZ_SLOW_TRAINS].points > 0;
        crossings += cuttings[OZ_CROSSINGS].points > 0;
        rows += other->patterns.autocorrelates;
    }
    for (oz_cutting_use use = 0; use < OZ_CUTTINGS; use++) {
        oz_cutting *cutting = &patterns->cuttings[use];
        if (cutting->points && use == OZ_CROSSINGS)
            cutting->chance = segment_chance(plan, grid, *cutting, 0.5, hits / crossings, cells);
        else if (cutting->points)
            cutting->chance = segment_chance(plan, grid, *cutting, 0.25, hits / trains, cells);
    }
    if (patterns->autocorrelates) {
        const double samples = plan->is_stream ? OZ_STREAM_BUDGET_S * plan->info.rate_hz
                                               : (double)oz_plan_samples(plan);
        patterns->row_chance = hits / rows / (samples / (double)grid->row_samples * grid->channels);
    }
}

oz_folds_spec oz_train_folds(uint32_t points, oz_period_range *ranges)
{
    for (uint32_t n = 3; n <= 5; n++)
        ranges[n - 3] = (oz_period_range){n, (n - 1) * points / n, (n - 1) * points / (n + 1) + 1};
    uint32_t levels = 1;
    while (points / 6 >> levels >= 2)
        levels++;
    return (oz_folds_spec){.points = points, .levels = levels, .ranges = ranges, .range_count = 3};
}

double oz_shortest_period(const oz_grid *grid)
{
    oz_period_range ranges[3];
    const oz_folds_spec spec =
        oz_train_folds(grid->patterns.cuttings[OZ_LONG_TRAINS].points, ranges);
    return ldexp(spec.points / 3.0, -(int)spec.levels) * grid->row_s;
}

double oz_longest_train(const oz_grid *grid)
{
    const oz_cutting *cuttings = grid->patterns.cuttings;
    return OZ_MAX(cuttings[OZ_LONG_TRAINS].points,
                  cuttings[OZ_SLOW_TRAINS].points * SLOW_SUM_ROWS) *
           grid->row_s;
}
