/* The level operations that pass over a whole tile. src/compute/level.h defines them. */

typedef struct {
    uint clipped, invalid, varied, unused;
} row_health;

#define NO_ROW UINT_MAX

float as_level(float value)
{
    return fmin(fmax(value, LEVEL_LEAST), FLT_MAX);
}

/* part * count / parts, without the slow division of 64 bits. */
uint part_start(uint part, uint parts, uint count)
{
    return part * (count / parts) + part * (count % parts) / parts;
}

typedef struct {
    uint first, step, count, reach;
} comb;

kernel void mend_teeth(global float *values, uint rows, uint bins, comb teeth)
{
    const uint at = get_global_id(0);
    if (at >= rows * teeth.count)
        return;
    global float *tooth = values + at / teeth.count * bins + teeth.first +
                          at % teeth.count * teeth.step - teeth.reach;
    global const float *after = tooth + 2 * teeth.reach + 1;
    const float low = fmax(fmin(tooth[-2], tooth[-1]), fmin(after[0], after[1]));
    const float high = fmin(fmax(tooth[-2], tooth[-1]), fmax(after[0], after[1]));
    for (; tooth < after; tooth++)
        *tooth = 0.5f * low + 0.5f * high;
}

float rank_strata(global const float *restrict values, uint bins, uint bin,
                  local const uint *chosen, uint strata, float scale)
{
    float column[32];
    uint count = 0;
#pragma unroll
    for (int i = 0; i < 32; i++) {
        column[i] = chosen[i] == NO_ROW ? INFINITY : fmin(values[chosen[i] * bins + bin], INFINITY);
        count += chosen[i] != NO_ROW;
    }
    const uint rank = 2 * count / 5;
    const float value = strata <= 16 ? rank_of_16(column, rank) : rank_of_32(column, rank);
    return count ? scale * value : 0.0f;
}

/* A group of any size takes LEVEL_STRIP bins, and ranks those around them too. */
kernel void rough_level(global const float *restrict values, uint rows, uint bins,
                        global const row_health *restrict health, float scale,
                        global float *restrict level)
{
    local uint chosen[32];
    local float ranked[LEVEL_STRIP + MEDIAN_COUNT - 1];
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint strata = min(rows, (uint)LEVEL_STRATA);
    for (uint stratum = item; stratum < 32; stratum += items) {
        const uint end = min(part_start(stratum + 1, strata, rows), rows);
        uint row = part_start(stratum, strata, rows);
        while (row < end && !health[row].varied)
            row++;
        chosen[stratum] = row < end ? row : NO_ROW;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint first = get_group_id(0) * LEVEL_STRIP, count = min(bins - first, (uint)LEVEL_STRIP);
    for (uint i = item; i < count + MEDIAN_COUNT - 1; i += items) {
        const uint bin = mirrored((int)(first + i) - LEVEL_MEDIAN_REACH, bins);
        ranked[i] = rank_strata(values, bins, bin, chosen, strata, scale);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = item; i < count; i += items) {
        float window[MEDIAN_COUNT];
#pragma unroll
        for (int j = 0; j < MEDIAN_COUNT; j++)
            window[j] = ranked[i + j];
        const float own = window[LEVEL_MEDIAN_REACH];
        const float median = rank_of_window(window, LEVEL_MEDIAN_REACH);
        level[first + i] = as_level(own > 2.0f * median ? own : median);
    }
}

/* A team of `team` work-items, a power of two, sums one part of one group of rows. */
kernel void row_means(MATRIX_PARAMETERS, uint group_rows, uint parts, uint count, uint team,
                      local float *sums, global float *restrict means)
{
    const matrix m = MATRIX;
    const uint item = get_local_id(0);
    const uint member = item % team;
    const uint at = get_group_id(0) * (get_local_size(0) / team) + item / team;
    const uint first_row = at / parts * group_rows;
    const uint low = part_start(at % parts, parts, m.bins);
    const uint width = part_start(at % parts + 1, parts, m.bins) - low;
    const uint cells = at < count ? min(group_rows, m.rows - first_row) * width : 0;
    const uint origin = first_row * m.bins + low;

    float sum = 0.0f;
    if (m.bins % (4 * parts) == 0) {
        float4 four_sums = 0.0f;
#pragma unroll 4
        for (uint i = 4 * member; i < cells; i += 4 * team) {
            const uint row = group_rows == 1 ? 0 : i / width, bin = i - row * width;
            four_sums +=
                four_at(m.values, origin + row * m.bins + bin) / four_levels(&m, low + bin);
        }
        sum = (four_sums.x + four_sums.y) + (four_sums.z + four_sums.w);
    } else if (group_rows == 1) {
#pragma unroll 4
        for (uint i = member; i < cells; i += team)
            sum += m.values[origin + i] / bin_level(&m, low + i);
    } else {
        for (uint i = member; i < cells; i += team) {
            const uint bin = i % width;
            sum += m.values[origin + i / width * m.bins + bin] / bin_level(&m, low + bin);
        }
    }
    sums[item] = sum;
    for (uint half_team = team / 2; half_team > 0; half_team /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < half_team)
            sums[item] += sums[item + half_team];
    }
    if (member == 0 && at < count)
        means[at] = sums[item] / cells;
}

void store_mean(float2 total, float level, uint bin, global float *means, global float *counts)
{
    means[bin] = as_level(total.y > 0.0f ? total.x / total.y : level);
    counts[bin] = total.y;
}

/* A sum and a count. */
float2 sum_quiet_rows(const matrix *m, uint bin, uint first, uint end, float limit)
{
    float2 total = 0.0f;
#pragma unroll 8
    for (uint row = first; row < end; row++) {
        const float value = m->values[row * m->bins + bin] / m->gains[row];
        if (m->gains[row] != 0.0f && value <= limit)
            total += (float2)(value, 1.0f);
    }
    return total;
}

/* A bin's chunks are shared among `shares` work-items: one for each, or one for all, which then has
 * the answer. */
kernel void sum_quiet_chunks(MATRIX_PARAMETERS, float clip, uint chunk_rows, uint shares,
                             global float2 *restrict totals, global float *restrict means,
                             global float *restrict counts)
{
    const matrix m = MATRIX;
    const uint at = get_global_id(0);
    if (at >= shares * m.bins)
        return;
    const uint bin = at % m.bins;
    const float limit = clip * m.level[bin];
    float2 total = 0.0f;
    for (uint first = at / m.bins * chunk_rows; first < m.rows; first += shares * chunk_rows)
        total += sum_quiet_rows(&m, bin, first, min(first + chunk_rows, m.rows), limit);
    if (shares == 1)
        store_mean(total, m.level[bin], bin, means, counts);
    else
        totals[at] = total;
}

kernel void join_quiet_chunks(global const float2 *restrict totals, uint chunks, uint bins,
                              global const float *restrict level, global float *restrict means,
                              global float *restrict counts)
{
    const uint bin = get_global_id(0);
    if (bin >= bins)
        return;
    float2 total = 0.0f;
#pragma unroll 8
    for (uint chunk = 0; chunk < chunks; chunk++)
        total += totals[chunk * bins + bin];
    store_mean(total, level[bin], bin, means, counts);
}

kernel void accumulate(global float *restrict means, global float *restrict counts,
                       global const float *restrict new_means,
                       global const float *restrict new_counts, uint bins)
{
    const uint bin = get_global_id(0);
    if (bin >= bins)
        return;
    const float count = counts[bin] + new_counts[bin];
    /* A step from the lighter mean could cancel the heavier one's digits. */
    const bool old_is_heavier = counts[bin] > new_counts[bin];
    const float heavy = old_is_heavier ? means[bin] : new_means[bin];
    const float light = old_is_heavier ? new_means[bin] : means[bin];
    const float share = count > 0.0f ? fmin(counts[bin], new_counts[bin]) / count : 0.0f;
    means[bin] = heavy + (light - heavy) * share;
    counts[bin] = count;
}
