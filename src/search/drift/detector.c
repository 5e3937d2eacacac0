#include "search/drift/detector.h"

#include <math.h>

#include "search/doubt.h"
#include "search/drift/ridge.h"
#include "search/drift/rounds.h"

/* As the grid counts bins, in the middle of a row. */
static double bin_in_row(const oz_ridge *ridge, double row)
{
    return oz_ridge_centre(ridge, row) - 0.5;
}

static bool is_wanted_bin(const oz_tile *tile, double bin)
{
    const ozma_search_options *options = &tile->plan->options;
    const double hz = oz_bin_frequency(tile->grid, tile->stretch, round(bin));
    const double half = tile->grid->bin_hz / 2;
    bool wanted = !(hz + half < options->fmin_hz || hz - half > options->fmax_hz);
    for (size_t i = 0; wanted && i < options->mask_count; i++)
        wanted = hz + half < options->mask[i].low_hz || hz - half > options->mask[i].high_hz;
    return wanted;
}

/* A line that starts in a band that was left out counts from where it leaves that band. False if
 * too little of it remains. */
static bool leave_masks(const oz_scan *scan, oz_lead *lead)
{
    oz_ridge *ridge = &lead->ridge;
    uint32_t masked = 0;
    while (masked < ridge->rows &&
           !is_wanted_bin(scan->tile, bin_in_row(ridge, ridge->row + masked)))
        masked += ridge->slope == 0 ? ridge->rows : 1;
    if (!masked)
        return true;
    const float share = 1 - (float)masked / (float)ridge->rows;
    lead->sum = (oz_ridge_sum){lead->sum.excess * share, lead->sum.cells * share,
                               lead->sum.variance * share};
    ridge->row += masked;
    ridge->rows -= masked;
    return oz_is_significant(scan, lead->sum);
}

/* A line belongs to the part in which it starts. Near a seam both parts take it, since they may not
 * quite agree on where that is, and sifting drops one. One that enters the band may seem to start
 * outside it. */
static bool is_own(const oz_tile *tile, const oz_ridge *ridge)
{
    const double start = bin_in_row(ridge, ridge->row);
    const double bin = OZ_CLAMP(start, 0, tile->grid->bins);
    const double reach = ridge->width + 2;
    return bin >= tile->stretch->own_first - reach && bin <= tile->stretch->own_end + reach;
}

/* In bins: what is left of the ridge's width without the smear of its drift. At least 1. */
static double own_width(const oz_lead *lead)
{
    /* The allowance is for the edges, which fall inside bins, and which noise moves. */
    const double smear = fabsf(lead->ridge.slope);
    const double allowed = smear * (1 + 24 / (lead->snr * lead->snr)) + fmin(smear, 1);
    const double width = lead->ridge.width;
    return sqrt(fmax(width * width - allowed * allowed, 1));
}

static oz_candidate make_line(const oz_tile *tile, const oz_finding *finding)
{
    const oz_lead *lead = &finding->lead;
    const oz_grid *grid = tile->grid;
    const oz_ridge *ridge = &lead->ridge;
    const oz_row_totals *totals = &tile->report.totals;
    const double hz = oz_bin_frequency(grid, tile->stretch, bin_in_row(ridge, ridge->row - 0.5));
    const double below =
        own_width(lead) / 2 + fmaxf(finding->skirt_below - fabsf(ridge->slope) / 2, 0);
    const double above =
        own_width(lead) / 2 + fmaxf(finding->skirt_above - fabsf(ridge->slope) / 2, 0);
    const double bin = round(bin_in_row(ridge, ridge->row));
    oz_candidate line = {.start_s = oz_row_time(tile, tile->first_row + ridge->row),
                         .end_s = oz_row_time(tile, tile->first_row + ridge->row + ridge->rows),
                         .mjd_at_zero = tile->stretch->mjd_at_zero,
                         .freq_hz = hz,
                         .low_hz = hz - below * grid->bin_hz,
                         .high_hz = hz + above * grid->bin_hz,
                         .drift_hz_s = ridge->slope * grid->bin_hz / grid->row_s + 0.0,
                         .row = tile->first_row + ridge->row,
                         .bin = (uint32_t)OZ_CLAMP(bin, 0, grid->bins - 1),
                         .kind = OZMA_TONE,
                         .flags =
                             oz_damage_flags(grid, tile->rows, totals->clipped, totals->invalid),
                         .channel = tile->channel,
                         .grid = (unsigned)(grid - tile->plan->grids),
                         .steady = true};
    const oz_ridge_sum sum = lead->sum;
    oz_set_power(&line, grid, 1 + oz_height(sum), (double)sum.cells * sum.cells / sum.variance);
    return line;
}

oz_drifters oz_find_drifters(oz_tile *tile, oz_buffer *values)
{
    oz_drifters found = {0};
    if (tile->grid->most_slope == 0 || tile->rows - tile->report.totals.dead_rows < 2 ||
        !oz_tile_ok(tile))
        return found;
    oz_scan scan;
    oz_open_scan(&scan, tile, values);
    oz_findings findings = oz_find_lines(&scan);
    for (size_t i = 0; i < findings.count; i++) {
        oz_lead *lead = &findings.items[i].lead;
        const bool is_erased = findings.items[i].verdict == OZ_LINE;
        oz_candidates *list = is_erased ? &found.lines : &found.steady;
        found.erased |= is_erased;
        if (leave_masks(&scan, lead) && is_own(tile, &lead->ridge))
            oz_tile_allocated(tile, OZ_APPEND(list, make_line(tile, &findings.items[i])));
    }
    free(findings.items);
    return found;
}

static int compare_frequencies(const void *a, const void *b)
{
    const int order =
        OZ_COMPARE(((const oz_candidate *)a)->freq_hz, ((const oz_candidate *)b)->freq_hz);
    return order ? order : oz_compare_candidates(a, b);
}

/* Both lists are in order. */
static void drop_known(const oz_tile *tile, oz_candidates *steady, const oz_candidates *tones)
{
    const double reach_hz = 1.5 * tile->grid->bin_hz;
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < steady->count; i++) {
        const oz_candidate *line = &steady->items[i];
        while (next < tones->count && tones->items[next].high_hz + reach_hz < line->freq_hz)
            next++;
        if (next == tones->count || tones->items[next].low_hz - reach_hz > line->freq_hz)
            steady->items[kept++] = *line;
    }
    steady->count = kept;
}

void oz_merge_steady(const oz_tile *tile, oz_drifters *drifters, oz_candidates *tones)
{
    oz_candidates *lines = &drifters->lines;
    OZ_SORT(&drifters->steady, compare_frequencies);
    drop_known(tile, &drifters->steady, tones);
    for (size_t i = 0; i < drifters->steady.count; i++)
        oz_tile_allocated(tile, OZ_APPEND(lines, drifters->steady.items[i]));
    oz_assess(tile, lines->items, lines->count);

    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        if (lines->items[i].drift_hz_s == 0)
            oz_tile_allocated(tile, OZ_APPEND(tones, lines->items[i]));
        else
            lines->items[kept++] = lines->items[i];
    }
    if (kept < lines->count)
        OZ_SORT(tones, compare_frequencies);
    lines->count = kept;
}
