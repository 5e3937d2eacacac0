#include "search/rules.h"

#include <math.h>

#include "compute/select.h"
#include "core/window.h"
#include "search/chance.h"

/* Normal deviates at which noise is no longer believed. */
static const double clip_z = 4.75;
static const double warm_z = 3.1;
static const double outlier_z = 3.5;
static const double line_z = 5;

/* However deep the sum, a running median may be this far off on a curved bandpass. */
static const double median_error = 1.05;
/* A feature too wide for the fit to pass over is a signal if it is this high. */
static const double least_hump = 4;

static double quantile(double shape, double z)
{
    return oz_ratio_quantile(shape, OZ_EXACT, z);
}

/* The shape of the mean of `rows` by `bins` cells. */
static double box_shape(const oz_grid *grid, double rows, uint32_t bins)
{
    return rows * grid->spec.average * bins / oz_window_redundancy(grid->spec.window, bins);
}

oz_grid_rules oz_make_grid_rules(const oz_grid *grid)
{
    const oz_grouping grouping = grid->grouping;
    double part = box_shape(grid, grouping.group_rows, grid->bins / grouping.parts);
    double group = box_shape(grid, grouping.group_rows, grid->bins);
    double surroundings = box_shape(grid, 2 * OZ_NEAR_ROWS + 1, 2 * OZ_NEAR_BINS + 1);
    return (oz_grid_rules){.gain = {.spread = (float)fmax(1.25, 1 + 6 / sqrt(part)),
                                    .dip = (float)fmax(1.12, 1 + 5 / sqrt(group))},
                           .clip = (float)fmax(3, quantile(grid->spec.average, clip_z)),
                           .warm = (float)fmax(1.1, quantile(surroundings, warm_z))};
}

float oz_rough_scale(const oz_grid *grid, uint32_t rows)
{
    const uint32_t count = OZ_MIN(rows, (uint32_t)OZ_STRATA);
    const uint32_t rank = 2 * count / 5;
    double share_below = (rank + 2.0 / 3) / (count + 1.0 / 3); /* the median for that rank */
    return (float)(1 / quantile(grid->spec.average, oz_deviate(1 - share_below)));
}

/* What the fit adds to the variance of a bin's distance from it, in units of the bin's own. */
static double fit_variance(ozma_window window, oz_parabola fit, int guard, int reach)
{
    enum {
        LAGS = 2 * OZ_WINDOW_TERMS,
        MIDDLE = OZ_FIT_REACH << (OZ_MAX_WINDOWS - 1)
    };
    double weights[2 * MIDDLE + LAGS + 1] = {0};
    for (int offset = guard + 1; offset <= reach; offset++)
        weights[MIDDLE - offset] = weights[MIDDLE + offset] =
            fit.constant + fit.quadratic * offset * offset;
    double variance = 0;
    for (int lag = 0; lag < LAGS; lag++) {
        double overlap = -2 * weights[MIDDLE + lag];
        for (int i = MIDDLE - reach; i <= MIDDLE + reach; i++)
            overlap += weights[i] * weights[i + lag];
        variance += (lag ? 2 : 1) * oz_window_correlation(window, (unsigned)lag) * overlap;
    }
    return variance;
}

/* The threshold of a detector, relative to a level that has been multiplied by `bias`. */
static float bar(const oz_plan *plan, ozma_kind kind, double z, double shape, double level_shape,
                 double bias)
{
    if ((plan->options.find & kind) && !isnan(plan->options.snr))
        return (float)(1 + plan->options.snr / sqrt(shape));
    return (float)(oz_ratio_quantile(shape, level_shape, z) / bias);
}

/* Shallow means need wide windows to beat their noise down. The widest one only tests the rest. */
static uint32_t count_windows(const oz_grid *grid, double shape)
{
    uint32_t count = shape < 8 ? OZ_MAX_WINDOWS : 5;
    while (count > 2 && (uint32_t)OZ_FIT_REACH << (count - 1) > grid->bins / 2)
        count--;
    return count;
}

oz_fit_rule oz_make_fit_rule(const oz_plan *plan, const oz_grid *grid, unsigned depth, double rows)
{
    const ozma_window window = grid->spec.window;
    const double cell = grid->spec.average;
    const double shape = rows * cell;
    const double gain_shape = box_shape(grid, grid->grouping.group_rows, grid->bins);
    /* A median is worth about 60% of the values that it is taken from. */
    const double median_shape = 0.6 * box_shape(grid, rows, 2 * OZ_MEDIAN_REACH + 1);
    const double own_z = rows < 128 ? line_z : outlier_z;

    oz_fit_rule rule = {
        .window_count = count_windows(grid, shape),
        .guard = oz_window_correlation(window, 2) > 0.05 ? 2 : 1,
        .count = (float)rows,
        .median_scale = (float)(1 / quantile(shape, 0)),
        .clean_low =
            (float)fmin(1 / median_error, oz_ratio_quantile(shape, median_shape, -outlier_z)),
        .clean_high = (float)fmax(median_error, oz_ratio_quantile(shape, median_shape, outlier_z)),
        .fit_low = (float)(1 / fmax(median_error, quantile(median_shape, outlier_z))),
        .fit_high = (float)fmax(median_error, 1 / quantile(median_shape, -outlier_z)),
        .own_low = (float)quantile(shape, -own_z),
        .own_high = (float)quantile(shape, own_z),
        .own_cell_bar =
            bar(plan, OZMA_SPIKE, grid->spike_z, cell, 1 / (1 / shape + 1 / gain_shape), 1)};

    for (uint32_t i = 0; i < rule.window_count; i++) {
        const oz_parabola fit = oz_parabola_weights(rule.guard, i);
        const double variance =
            fit_variance(window, fit, (int)rule.guard, OZ_FIT_REACH << i) / shape;
        const double bias = 1 + variance; /* so that noise has a mean power of exactly 1 */
        rule.windows[i] = (oz_window_rule){
            .constant = (float)fit.constant,
            .quadratic = (float)fit.quadratic,
            .bias = (float)bias,
            .deviation = (float)sqrt(1 / shape + variance),
            .tone_bar = bar(plan, OZMA_TONE, grid->depths[depth].z, shape, 1 / variance, bias),
            .cell_bar =
                bar(plan, OZMA_SPIKE, grid->spike_z, cell, 1 / (variance + 1 / gain_shape), bias)};
    }
    rule.hump = (float)fmax(least_hump, 1.5 * rule.windows[0].tone_bar);
    return rule;
}
