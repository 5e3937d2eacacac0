/* The gain of each row, from the mean powers of its parts. src/compute/level.h has the rule. */

enum {
    STEADY,
    UNEVEN,
    CROWDED
};

typedef struct {
    float gain;
    uint state;
} row_group;

/* An oz_row_totals, as 32-bit words for atomics. */
typedef struct {
    uint clipped[2], invalid[2];
    uint dead_rows, unsteady_rows;
} row_totals;

kernel void judge_groups(global const float *restrict all_means, uint parts, uint count,
                         float spread, global row_group *restrict groups,
                         global row_totals *restrict totals)
{
    const uint at = get_global_id(0);
    if (at == 0)
        *totals = (row_totals){{0, 0}, {0, 0}, 0, 0};
    if (at >= count)
        return;
    float means[32];
#pragma unroll
    for (uint part = 0; part < 32; part++)
        means[part] = part < parts ? fmin(all_means[at * parts + part], INFINITY) : INFINITY;
    const float quartile = rank_of_32(means, parts / 4);

    float sum = 0.0f;
    float highest = 0.0f;
    uint kept = 0;
    uint hot = 0;
#pragma unroll
    for (uint part = 0; part < 32; part++) {
        const float mean = part < parts ? means[part] : 0.0f;
        const bool is_kept = mean * spread >= quartile && mean <= quartile * spread;
        sum += is_kept ? mean : 0.0f;
        kept += is_kept;
        hot += mean > quartile * spread;
        highest = fmax(mean, highest);
    }
    row_group judged = {sum / kept, STEADY};
    if (isinf(highest) || quartile == 0.0f)
        judged = (row_group){0.0f, UNEVEN};
    else if (4 * hot >= parts && judged.gain > LEVEL_CROWDED_GAIN)
        judged.state = CROWDED;
    else if (hot >= LEVEL_UNEVEN_PARTS && judged.gain * spread < 1.0f)
        judged = (row_group){fmin(highest, 1.0f), UNEVEN};
    groups[at] = judged;
}

row_group fill_dip(global const row_group *groups, uint count, uint at, float dip)
{
    float around[5];
    uint live = 0;
#pragma unroll
    for (uint i = 0; i < 5; i++) {
        const float gain = at + i - 2 < count ? groups[at + i - 2].gain : 0.0f;
        around[i] = gain == 0.0f ? INFINITY : gain;
        live += gain != 0.0f;
    }
    const float median = rank_of_5(around, live / 2);
    const row_group own = groups[at];
    if (own.gain == 0.0f || own.gain * dip >= median)
        return own;
    return (row_group){median, own.state == CROWDED ? CROWDED : UNEVEN};
}

void add_wide(volatile global uint *words, uint value)
{
#ifdef __ENDIAN_LITTLE__
    const int low = 0;
#else
    const int low = 1;
#endif
    if (value && atomic_add(&words[low], value) + value < value)
        atomic_inc(&words[1 - low]);
}

kernel void set_row_gains(global const row_group *restrict groups, uint count, uint group_rows,
                          float dip, global const row_health *restrict health, uint rows,
                          global float *restrict own, global float *restrict quiet,
                          global float *restrict steady, global row_totals *totals)
{
    const uint row = get_global_id(0);
    if (row >= rows)
        return;
    const row_group filled = fill_dip(groups, count, row / group_rows, dip);
    const float gain = health[row].varied ? filled.gain : 0.0f;
    own[row] = gain;
    quiet[row] = gain != 0.0f && filled.state == CROWDED ? 1.0f : gain;
    steady[row] = filled.state == STEADY ? gain : 0.0f;

    add_wide(totals->clipped, health[row].clipped);
    add_wide(totals->invalid, health[row].invalid);
    if (gain == 0.0f)
        atomic_inc(&totals->dead_rows);
    if (gain == 0.0f || filled.state != STEADY)
        atomic_inc(&totals->unsteady_rows);
}
