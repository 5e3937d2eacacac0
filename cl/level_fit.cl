/* The level along frequency: a parabola through each bin's neighbours, as wide as they allow.
 * src/compute/level.h has the rule, and these structures' twins. */

#define BLOCK LEVEL_FIT_BLOCK
#define MOST_REACH (LEVEL_FIT_REACH << (LEVEL_MAX_WINDOWS - 1))

typedef struct {
    float constant_weight, quadratic_weight;
    float bias, deviation, tolerance, tone_bar, cell_bar;
} window_rule;

typedef struct {
    uint window_count, guard;
    float count;
    float median_scale, clean_low, clean_high, fit_low, fit_high, hump;
    float own_low, own_high, own_cell_bar;
    window_rule windows[LEVEL_MAX_WINDOWS];
} fit_rule;

/* The medians go to scratch[0 .. bins), and the clean values follow them. */
kernel void clean_means(global const float *restrict means, sections band, float median_scale,
                        float low, float high, global float *restrict scratch)
{
    const uint bin = get_global_id(0);
    if (bin >= band.bins)
        return;
    const section own =
        section_at(band, (bin + band.section_bins - band.first_bins) / band.section_bins);
    const float mean = means[bin];
    const float median =
        median_scale * running_median(means + own.first, own.bins, bin - own.first, 1);
    scratch[bin] = median;
    scratch[band.bins + bin] = mean >= low * median && mean <= high * median ? mean : median;
}

/* Each window goes on from the sums of the one before. `fits` and `misses` step by BLOCK. */
void fit_windows(const fit_rule *rule, local const float *clean, float median, local float *fits,
                 local float *misses)
{
    float plain = 0.0f;
    float weighted = 0.0f;
    for (int distance = rule->guard + 1; distance <= LEVEL_FIT_REACH / 2; distance++) {
        const float pair = clean[-distance] + clean[distance];
        plain += pair;
        weighted += (float)(distance * distance) * pair;
    }
#pragma unroll
    for (uint window = 0; window < LEVEL_MAX_WINDOWS; window++) {
        if (window >= rule->window_count)
            break;
        const int reach = LEVEL_FIT_REACH << window;
        float distance = reach / 2;
#pragma unroll 4
        for (int offset = reach / 2 + 1; offset <= reach; offset++) {
            const float pair = clean[-offset] + clean[offset];
            distance += 1.0f;
            plain += pair;
            weighted += distance * distance * pair;
        }
        const float fit = rule->windows[window].constant_weight * plain +
                          rule->windows[window].quadratic_weight * weighted;
        fits[window * BLOCK] = fit;
        misses[window * BLOCK] = fabs(clean[0] - fit) / median;
    }
}

uint choose_window(const fit_rule *rule, local const float *losses)
{
    float least = INFINITY;
    uint passed = 0;
#pragma unroll
    for (uint window = 0; window < LEVEL_MAX_WINDOWS; window++) {
        if (window >= rule->window_count || losses[window] > least)
            break;
        least = fmin(losses[window] * rule->windows[window].tolerance, least);
        passed++;
    }
    return max(passed, 2u) - 2;
}

uint count_below(local const float *values, float limit)
{
    uint count = 0;
    for (int i = 0; i < BLOCK; i++)
        count += values[i] < limit;
    return count;
}

/* Without a varying index, so that the rule need not be copied to private memory. */
window_rule window_at(const fit_rule *rule, uint window)
{
    window_rule found = rule->windows[0];
#pragma unroll
    for (uint i = 1; i < LEVEL_MAX_WINDOWS; i++) {
        if (i == window)
            found = rule->windows[i];
    }
    return found;
}

/* One work-group, of any size, for each block of each section. */
kernel void fit_level(global const float *restrict means, global const float *restrict counts,
                      sections band, global const float *restrict penalties, fit_rule rule,
                      global const float *restrict scratch, global float *restrict levels,
                      global float *restrict ratios, global float *restrict tone_bars,
                      global float *restrict cell_levels, global float *restrict cell_bars)
{
    local float clean[BLOCK + 2 * MOST_REACH];
    local float fits[LEVEL_MAX_WINDOWS * BLOCK];
    local float misses[LEVEL_MAX_WINDOWS * BLOCK];
    local float losses[LEVEL_MAX_WINDOWS];
    local uint median_miss; /* the bits of floats that are not negative keep their order */
    const uint section_blocks = (band.section_bins + BLOCK - 1) / BLOCK;
    const section own = section_at(band, get_group_id(0) / section_blocks);
    const uint bins = own.bins;
    global const float *medians = scratch + own.first;
    const int item = get_local_id(0);
    const int items = get_local_size(0);
    const int first = get_group_id(0) % section_blocks * BLOCK;
    const int reach = LEVEL_FIT_REACH << (rule.window_count - 1);

    if (first >= bins) /* the whole group leaves */
        return;
    if (item == 0)
        median_miss = 0;
    for (int i = item; i < BLOCK + 2 * reach; i += items)
        clean[i] = medians[band.bins + mirrored(first - reach + i, bins)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < BLOCK; i += items)
        fit_windows(&rule, &clean[reach + i], medians[mirrored(first + i, bins)], &fits[i],
                    &misses[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint window = item; window < rule.window_count; window += items) {
        float loss = 0.0f;
        for (int i = 0; i < BLOCK; i++)
            loss += misses[window * BLOCK + i];
        losses[window] = loss;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint window = choose_window(&rule, losses);
    for (int i = item; i < BLOCK; i += items) {
        const float miss = fmax(misses[window * BLOCK + i], 0.0f);
        if (count_below(&misses[window * BLOCK], miss) <= BLOCK / 2)
            atomic_max(&median_miss, as_uint(miss));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const window_rule chosen = window_at(&rule, window);
    const float hump_margin = window_at(&rule, rule.window_count - 2).tone_bar - 1.0f;
    const float rough = as_float(median_miss) / (0.6745f * chosen.deviation);
    const float margin = (chosen.tone_bar - 1.0f) * (rough > LEVEL_ROUGH_BLOCK ? rough : 1.0f);
    for (int i = item; i < BLOCK && first + i < bins; i += items) {
        const uint bin = own.first + first + i;
        const float median = medians[first + i];
        const float mean = means[bin];
        const float wide = running_median(medians, bins, first + i, LEVEL_WIDE_STRIDE);
        const bool is_hump = mean > rule.hump * wide;
        const float fit = fmin(fmax(chosen.bias * fits[window * BLOCK + i], rule.fit_low * median),
                               rule.fit_high * median);
        const float level = as_level(is_hump ? wide : fit);
        const float ratio = fmin(mean / level, FLT_MAX);
        const float shortfall = fmax(rule.count / counts[bin], 1.0f);
        const float own_margin =
            is_hump ? hump_margin : margin * (shortfall + sqrt(shortfall)) / 2.0f;
        const bool is_own = ratio < rule.own_low || ratio > rule.own_high;
        levels[bin] = level;
        ratios[bin] = ratio;
        tone_bars[bin] = counts[bin] > 0.0f ? 1.0f + own_margin * penalties[bin] : INFINITY;
        cell_levels[bin] = is_own ? mean : level;
        cell_bars[bin] = penalties[bin] * (is_own ? rule.own_cell_bar : chosen.cell_bar);
    }
}
