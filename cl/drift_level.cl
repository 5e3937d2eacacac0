/* The level of the drift search: see src/compute/drift.h. A section's blocks lie in the scratch
 * from its first bin on, the smoothed ones a row further, and which level they take in a third
 * row. Needs sections.cl, BROAD_REACH, BROAD_HUMP, DIP_REACH, END_BLOCKS and LEAST_LEVEL. */

enum {
    SMOOTH,
    FINE,
    OWN
};

typedef struct {
    uint block_bins, is_cutout;
    float clean_high, scale, bend, dips, step;
} broad_rule;

uint blocks_in(broad_rule rule, uint bins)
{
    return max(bins / rule.block_bins, 1u);
}

/* The first three kernels have a work-item for each block of each section, as if all were whole. */
typedef struct {
    section own;
    uint index, count, reach;
} block;

bool find_block(sections band, broad_rule rule, uint slots, block *found)
{
    const uint whole = blocks_in(rule, band.section_bins);
    if (get_global_id(0) >= slots)
        return false;
    found->own = section_at(band, get_global_id(0) / whole);
    found->index = get_global_id(0) % whole;
    found->count = blocks_in(rule, found->own.bins);
    found->reach = min(min(found->index, found->count - 1 - found->index), (uint)BROAD_REACH);
    return found->index < found->count;
}

kernel void mean_blocks(global const float *restrict means, global const float *restrict fine,
                        sections band, broad_rule rule, uint slots, global float *restrict scratch)
{
    block b;
    if (!find_block(band, rule, slots, &b))
        return;
    const uint first = b.own.first + b.index * rule.block_bins;
    const uint end = b.index + 1 < b.count ? first + rule.block_bins : b.own.first + b.own.bins;
    const float share = 1.0f / (float)(end - first);
    float mean = 0.0f;
#pragma unroll 8
    for (uint bin = first; bin < end; bin++)
        mean += share * (means[bin] > rule.clean_high * fine[bin] ? fine[bin] : means[bin]);
    scratch[b.own.first + b.index] = mean;
}

kernel void smooth_blocks(sections band, broad_rule rule, uint slots, global float *scratch)
{
    block b;
    if (!find_block(band, rule, slots, &b))
        return;
    global const float *values = scratch + b.own.first + (rule.is_cutout ? 0 : b.index - b.reach);
    const uint count = rule.is_cutout ? b.count : 2 * b.reach + 1;
    const uint rank = rule.is_cutout ? count / 8 : b.reach;
    float found = 0.0f;
    for (uint i = 0; i < count; i++) {
        uint below = 0;
        for (uint j = 0; j < count; j++)
            below += values[j] < values[i];
        found = below <= rank ? fmax(found, values[i]) : found;
    }
    scratch[band.bins + b.own.first + b.index] = clamp(rule.scale * found, LEAST_LEVEL, FLT_MAX);
}

float bend_at(global const float *smooth, uint index, uint reach)
{
    return fabs((0.5f * smooth[index - reach] + 0.5f * smooth[index + reach]) / smooth[index] -
                1.0f);
}

kernel void judge_blocks(sections band, broad_rule rule, uint slots, global float *scratch)
{
    block b;
    if (!find_block(band, rule, slots, &b))
        return;
    global const float *blocks = scratch + b.own.first, *smooth = blocks + band.bins;
    const uint first = b.index - min(b.index, (uint)DIP_REACH),
               last = min(b.index + DIP_REACH, b.count - 1);
    float dips = 0.0f;
    for (uint near = first; near <= last; near++) {
        const float miss = fmin(blocks[near] / smooth[near] - 1.0f, 0.0f);
        dips += miss * miss;
    }
    const bool is_plain =
        rule.is_cutout || (b.reach >= END_BLOCKS && dips <= rule.dips * (last - first + 1) &&
                           bend_at(smooth, b.index, b.reach) <= rule.bend);
    bool at_step = false;
    for (uint near = max(b.index, 2u) - 1; near <= b.index + 1 && near + 1 < b.count; near++)
        at_step |= bend_at(smooth, near, 1) > rule.step;
    scratch[2 * band.bins + b.own.first + b.index] = at_step ? OWN : is_plain ? SMOOTH : FINE;
}

/* A work-item for each bin. */
kernel void spread_blocks(global const float *restrict means, global const float *restrict fine,
                          sections band, broad_rule rule, global const float *restrict scratch,
                          global float *restrict level)
{
    const uint bin = get_global_id(0);
    if (bin >= band.bins)
        return;
    const section own =
        section_at(band, (bin + band.section_bins - band.first_bins) / band.section_bins);
    global const float *smooth = scratch + band.bins + own.first, *choice = smooth + band.bins;
    const int last = blocks_in(rule, own.bins) - 1;
    const int index = min((int)((bin - own.first) / rule.block_bins), last);
    const float offset =
        ((float)(bin - own.first - index * rule.block_bins) + 0.5f) / rule.block_bins - 0.5f;
    const float other = smooth[clamp(offset < 0.0f ? index - 1 : index + 1, 0, last)];
    const float broad = smooth[index] + fabs(offset) * (other - smooth[index]);
    const bool is_broad = choice[index] == SMOOTH || fine[bin] > BROAD_HUMP * broad;
    level[bin] = choice[index] == OWN ? means[bin] : is_broad ? broad : fine[bin];
}
