#include "compute/level_reference.h"

#include <math.h>

#include "compute/harness.h"

enum {
    MEDIAN_VALUES = 2 * OZ_MEDIAN_REACH + 1
};

/* How far rounding to floats may move a product, and a fit, as shares of themselves. */
static const double product_rounding = 3e-7;
static const double fit_rounding = 2e-6;

static double *doubles(size_t count)
{
    return test_memory(count * sizeof(double));
}

static uint32_t mirrored(int64_t bin, uint32_t bins)
{
    const int64_t last = (int64_t)bins - 1;
    while (last > 0 && (bin < 0 || bin > last))
        bin = bin < 0 ? -bin : 2 * last - bin;
    return last > 0 ? (uint32_t)bin : 0;
}

/* Sorts the values, of which none is NaN. */
static double ranked(double *values, size_t count, size_t rank)
{
    for (size_t i = 1; i < count; i++) {
        const double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    return values[rank];
}

static double running_median(const double *values, uint32_t bins, uint32_t bin, int64_t stride)
{
    double near[MEDIAN_VALUES];
    for (int i = 0; i < MEDIAN_VALUES; i++)
        near[i] = values[mirrored(bin + (i - OZ_MEDIAN_REACH) * stride, bins)];
    return ranked(near, MEDIAN_VALUES, OZ_MEDIAN_REACH);
}

static double held_like_a_level(double value)
{
    return OZ_CLAMP(value, OZ_LEAST_LEVEL, FLT_MAX);
}

double *reference_mend_teeth(const host_matrix *matrix, oz_comb comb)
{
    double *mended = doubles((size_t)matrix->rows * matrix->bins);
    for (size_t cell = 0; cell < (size_t)matrix->rows * matrix->bins; cell++)
        mended[cell] = matrix->values[cell];
    for (size_t i = 0; i < (size_t)matrix->rows * comb.count; i++) {
        const size_t middle =
            i / comb.count * matrix->bins + comb.first + i % comb.count * comb.step;
        const size_t low = middle - comb.reach;
        const size_t high = middle + comb.reach;
        double beside[] = {mended[low - 2], mended[low - 1], mended[high + 1], mended[high + 2]};
        for (size_t cell = low; cell <= high; cell++)
            mended[cell] = (ranked(beside, 4, 1) + ranked(beside, 4, 2)) / 2;
    }
    return mended;
}

double *reference_rough_level(const host_matrix *matrix, const oz_row_health *health, double scale)
{
    const size_t strata = OZ_MIN(matrix->rows, (size_t)OZ_STRATA);
    size_t sampled[OZ_STRATA];
    size_t count = 0;
    for (size_t stratum = 0; stratum < strata; stratum++) {
        const size_t end = (stratum + 1) * matrix->rows / strata;
        size_t row = stratum * matrix->rows / strata;
        while (row < end && !health[row].varied)
            row++;
        if (row < end)
            sampled[count++] = row;
    }
    double *own = doubles(matrix->bins);
    for (uint32_t bin = 0; count > 0 && bin < matrix->bins; bin++) {
        double values[OZ_STRATA];
        for (size_t i = 0; i < count; i++) {
            const double value = matrix->values[sampled[i] * matrix->bins + bin];
            values[i] = isnan(value) ? INFINITY : value;
        }
        own[bin] = scale * ranked(values, count, 2 * count / 5);
    }
    double *level = doubles(matrix->bins);
    for (uint32_t bin = 0; bin < matrix->bins; bin++) {
        const double median = running_median(own, matrix->bins, bin, 1);
        level[bin] = held_like_a_level(own[bin] > 2 * median ? own[bin] : median);
    }
    return level;
}

double *reference_row_means(const host_matrix *matrix, oz_grouping grouping)
{
    const host_matrix plain = {matrix->values, NULL, matrix->level, matrix->rows, matrix->bins};
    const size_t count = (size_t)OZ_CEIL_DIV(plain.rows, grouping.group_rows) * grouping.parts;
    double *means = doubles(count);
    for (size_t i = 0; i < count; i++) {
        const int64_t part = (int64_t)(i % grouping.parts);
        const int64_t first_bin = part * plain.bins / grouping.parts;
        const int64_t end_bin = (part + 1) * plain.bins / grouping.parts;
        const int64_t first_row = (int64_t)(i / grouping.parts * grouping.group_rows);
        const int64_t end_row = OZ_MIN(first_row + grouping.group_rows, plain.rows);
        for (int64_t row = first_row; row < end_row; row++)
            for (int64_t bin = first_bin; bin < end_bin; bin++)
                means[i] += reference_power(&plain, row, bin);
        means[i] /= (double)((end_row - first_row) * (end_bin - first_bin));
    }
    return means;
}

typedef struct {
    double gain;
    unsigned kind; /* 0 if it is steady */
} group;

static group judge_parts(const float *means, uint32_t parts, double spread)
{
    double sorted[OZ_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < parts; part++) {
        if (!isfinite(means[part]))
            return (group){0, GROUP_DEAD};
        sorted[part] = means[part];
    }
    const double q = ranked(sorted, parts, parts / 4);
    if (q == 0)
        return (group){0, GROUP_DEAD};
    double sum = 0;
    uint32_t usual = 0;
    uint32_t hot = 0;
    for (uint32_t part = 0; part < parts; part++) {
        if (sorted[part] > q * spread) {
            hot++;
        } else if (sorted[part] >= q / spread) {
            sum += sorted[part];
            usual++;
        }
    }
    const double gain = sum / usual;
    if (hot >= parts / 4.0 && gain > OZ_CROWDED_GAIN)
        return (group){gain, GROUP_CROWDED};
    if (hot >= OZ_UNEVEN_PARTS && gain < 1 / spread)
        return (group){fmin(sorted[parts - 1], 1), GROUP_UNEVEN};
    return (group){gain, 0};
}

static group fill_dip(const group *groups, int64_t count, int64_t index, double dip)
{
    double near[5] = {0};
    size_t live = 0;
    for (int64_t i = OZ_MAX(index - 2, 0); i <= index + 2 && i < count; i++)
        if (groups[i].gain > 0)
            near[live++] = groups[i].gain;
    const double median = ranked(near, live, live / 2);
    const group own = groups[index];
    return own.gain > 0 && own.gain * dip < median ? (group){median, own.kind | GROUP_DIP} : own;
}

expected_gains reference_row_gains(const float *means, const oz_row_health *health, uint32_t rows,
                                   oz_grouping grouping, oz_gain_rule rule)
{
    const uint32_t count = OZ_CEIL_DIV(rows, grouping.group_rows);
    group *groups = test_memory(count * sizeof *groups);
    for (size_t i = 0; i < count; i++)
        groups[i] = judge_parts(means + i * grouping.parts, grouping.parts, rule.spread);

    expected_gains gains = {.own = doubles(rows), .quiet = doubles(rows), .steady = doubles(rows)};
    for (uint32_t row = 0; row < rows; row++) {
        const group found = health[row].varied
                                ? fill_dip(groups, count, row / grouping.group_rows, rule.dip)
                                : (group){0, GROUP_DEAD};
        gains.own[row] = found.gain;
        gains.quiet[row] = found.kind & GROUP_CROWDED ? 1 : found.gain;
        gains.steady[row] = found.kind ? 0 : found.gain;
        gains.totals.clipped += health[row].clipped;
        gains.totals.invalid += health[row].invalid;
        gains.totals.dead_rows += found.kind == GROUP_DEAD;
        gains.totals.unsteady_rows += found.kind != 0;
        gains.reached |= found.kind;
    }
    return gains;
}

expected_profile reference_quiet_means(const host_matrix *matrix, double clip)
{
    const expected_profile profile = {doubles(matrix->bins), doubles(matrix->bins)};
    for (size_t bin = 0; bin < matrix->bins; bin++) {
        double sum = 0;
        double count = 0;
        for (size_t row = 0; row < matrix->rows; row++) {
            const double gain = matrix->gains[row];
            const double value = matrix->values[row * matrix->bins + bin];
            if (gain > 0 && value / (gain * matrix->level[bin]) <= clip) {
                sum += value / gain;
                count++;
            }
        }
        profile.means[bin] = held_like_a_level(count > 0 ? sum / count : matrix->level[bin]);
        profile.counts[bin] = count;
    }
    return profile;
}

expected_profile reference_accumulate(host_profile total, host_profile part, uint32_t bins)
{
    const expected_profile both = {doubles(bins), doubles(bins)};
    for (uint32_t bin = 0; bin < bins; bin++) {
        const double sum = (double)total.means[bin] * total.counts[bin] +
                           (double)part.means[bin] * part.counts[bin];
        both.counts[bin] = (double)total.counts[bin] + part.counts[bin];
        both.means[bin] = both.counts[bin] > 0 ? sum / both.counts[bin] : part.means[bin];
    }
    return both;
}

/* ---- The fit ---- */

typedef struct {
    const oz_fit_rule *rule;
    uint32_t bins;
    const float *counts, *penalties;
    double *means, *medians, *clean;
    double solutions[OZ_MAX_WINDOWS][3];
    expected_fit out;
} fitting;

static bool exceeds(double value, double bar, double rounding, bool *tied)
{
    *tied |= fabs(value - bar) <= rounding * bar;
    return value > bar;
}

/* The first row of the inverse of a parabola's normal equations, by Gauss-Jordan elimination. */
static void solve_parabola(int guard, int reach, double solution[3])
{
    double equations[3][4] = {{0, 0, 0, 1}};
    for (int x = -reach; x <= reach; x++)
        for (int row = 0; row < 3 && (x < -guard || x > guard); row++)
            for (int column = 0; column < 3; column++)
                equations[row][column] += pow(x, row + column);
    for (int pivot = 0; pivot < 3; pivot++) {
        for (int row = 0; row < 3; row++) {
            const double factor =
                row == pivot ? 0 : equations[row][pivot] / equations[pivot][pivot];
            for (int column = 0; column < 4; column++)
                equations[row][column] -= factor * equations[pivot][column];
        }
    }
    for (int row = 0; row < 3; row++)
        solution[row] = equations[row][3] / equations[row][row];
}

static double parabola_at(const fitting *fit, uint32_t window, uint32_t bin)
{
    const double *solution = fit->solutions[window];
    const int64_t guard = fit->rule->guard;
    const int64_t reach = OZ_FIT_REACH << window;
    double sum = 0;
    for (int64_t x = -reach; x <= reach; x++)
        if (x < -guard || x > guard)
            sum += (solution[0] + (solution[1] + solution[2] * (double)x) * (double)x) *
                   fit->clean[mirrored(bin + x, fit->bins)];
    return sum;
}

static void clean_bin(fitting *fit, uint32_t bin)
{
    const oz_fit_rule *rule = fit->rule;
    const double mean = fit->means[bin];
    const double median = rule->median_scale * running_median(fit->means, fit->bins, bin, 1);
    bool tied = false;
    const bool outlier = exceeds(rule->clean_low * median, mean, product_rounding, &tied) ||
                         exceeds(mean, rule->clean_high * median, product_rounding, &tied);
    fit->medians[bin] = median;
    fit->clean[bin] = outlier ? median : mean;
    fit->out.reached |= outlier ? FIT_CLEANED : 0;
    const int64_t reach = (OZ_FIT_REACH / 2 << rule->window_count) + 2 * OZ_FIT_BLOCK;
    for (int64_t x = -reach; tied && x <= reach; x++)
        fit->out.tied[mirrored(bin + x, fit->bins)] = true;
}

static uint32_t choose_window(const double *sums, const oz_fit_rule *rule, double slack)
{
    uint32_t failed = 1;
    double least = sums[0] * rule->windows[0].tolerance;
    for (; failed < rule->window_count && sums[failed] + slack <= least; failed++)
        least = fmin(least, sums[failed] * rule->windows[failed].tolerance);
    return OZ_MAX(failed, 2U) - 2;
}

static void finish_bin(fitting *fit, uint32_t bin, uint32_t window, double parabola, double rough)
{
    const oz_fit_rule *rule = fit->rule;
    const oz_window_rule *chosen = &rule->windows[window];
    expected_fit *out = &fit->out;
    bool *tied = &out->tied[bin];
    const double mean = fit->means[bin];
    const double penalty = fit->penalties[bin];
    const double s = fmax((double)rule->count / fit->counts[bin], 1);
    const double unheld = chosen->bias * parabola;
    double level =
        OZ_CLAMP(unheld, rule->fit_low * fit->medians[bin], rule->fit_high * fit->medians[bin]);
    double margin = (chosen->tone_bar - 1.0) * rough * penalty * (s + sqrt(s)) / 2;
    unsigned branch = (level > unheld ? FIT_HELD_LOW : 0) | (level < unheld ? FIT_HELD_HIGH : 0);

    const double wide = running_median(fit->medians, fit->bins, bin, OZ_WIDE_STRIDE);
    if (exceeds(mean, rule->hump * wide, product_rounding, tied)) {
        level = wide;
        margin = (rule->windows[rule->window_count - 2].tone_bar - 1.0) * penalty;
        branch = FIT_HUMP;
    }
    level = held_like_a_level(level);
    const double ratio = mean / level;
    const unsigned own = (exceeds(rule->own_low, ratio, fit_rounding, tied) ? FIT_OWN_LOW : 0) |
                         (exceeds(ratio, rule->own_high, fit_rounding, tied) ? FIT_OWN_HIGH : 0);
    out->level[bin] = level;
    out->ratios[bin] = ratio;
    out->tone_bars[bin] = fit->counts[bin] > 0 ? 1 + margin : INFINITY;
    out->cell_level[bin] = own ? mean : level;
    out->cell_bars[bin] = penalty * (own ? rule->own_cell_bar : chosen->cell_bar);
    out->reached |= branch | own;
}

static void fit_block(fitting *fit, uint32_t first)
{
    const oz_fit_rule *rule = fit->rule;
    double parabolas[OZ_MAX_WINDOWS][OZ_FIT_BLOCK] = {{0}};
    double misses[OZ_MAX_WINDOWS][OZ_FIT_BLOCK] = {{0}};
    double sums[OZ_MAX_WINDOWS] = {0};
    for (uint32_t w = 0; w < rule->window_count; w++) {
        for (uint32_t i = 0; i < OZ_FIT_BLOCK; i++) {
            const uint32_t bin = mirrored(first + i, fit->bins);
            parabolas[w][i] = parabola_at(fit, w, bin);
            misses[w][i] = fabs(fit->clean[bin] - parabolas[w][i]) / fit->medians[bin];
            sums[w] += misses[w][i];
        }
    }
    const double slack = OZ_FIT_BLOCK * fit_rounding;
    const uint32_t window = choose_window(sums, rule, slack);
    bool tied = window != choose_window(sums, rule, -slack);
    const double unit = 0.6745 * rule->windows[window].deviation;
    const double rough = ranked(misses[window], OZ_FIT_BLOCK, OZ_FIT_BLOCK / 2) / unit;
    const bool is_rough = exceeds(rough, OZ_ROUGH_BLOCK, fit_rounding / unit, &tied);
    fit->out.reached |= (unsigned)FIT_WINDOW << window | (is_rough ? FIT_ROUGH : 0);
    for (uint32_t i = 0; i < OZ_FIT_BLOCK && first + i < fit->bins; i++) {
        fit->out.tied[first + i] |= tied;
        finish_bin(fit, first + i, window, parabolas[window][i], is_rough ? rough : 1);
    }
}

expected_fit reference_fit_level(host_profile profile, uint32_t bins, const float *penalties,
                                 const oz_fit_rule *rule)
{
    fitting fit = {.rule = rule,
                   .bins = bins,
                   .counts = profile.counts,
                   .penalties = penalties,
                   .means = doubles(bins),
                   .medians = doubles(bins),
                   .clean = doubles(bins),
                   .out = {doubles(bins), doubles(bins), doubles(bins), doubles(bins),
                           doubles(bins), test_memory(bins * sizeof(bool)), 0}};
    for (uint32_t window = 0; window < rule->window_count; window++)
        solve_parabola((int)rule->guard, OZ_FIT_REACH << window, fit.solutions[window]);
    for (uint32_t bin = 0; bin < bins; bin++)
        fit.means[bin] = profile.means[bin];
    for (uint32_t bin = 0; bin < bins; bin++)
        clean_bin(&fit, bin);
    for (uint32_t first = 0; first < bins; first += OZ_FIT_BLOCK)
        fit_block(&fit, first);
    return fit.out;
}
