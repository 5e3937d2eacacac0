/* The screen for triplets. High points are rare, so a tile lists them, and tries the couples.
 * Needs series.cl, MAX_GROUP, MAX_HIGHS and SUM_MARGIN. */

/* Whether a couple may have a high middle, and a point that is not high on each side of that. */
bool may_be_triplet(const line *l, float high, uint first, uint last)
{
    const uint middle = (first + last) / 2;
    /* One loop reads the middle, then each side until it finds a gap. */
    uint point = middle, end = 0;
    for (;;) {
        const float2 z = read_points(l, point, (first + last) % 2).s01;
        if (end == 0) {
            if (fmax(z.x, z.y) < high * (1.0f - SUM_MARGIN))
                return false;
            point = first;
            end = middle;
        } else if (z.x < high * (1.0f + SUM_MARGIN)) {
            if (end == last)
                return true;
            point = middle;
            end = last;
        }
        if (++point >= end)
            return false;
    }
}

kernel void screen_triplets(SERIES_PARAMETERS, float threshold, MARK_PARAMETERS)
{
    local float means[MAX_GROUP];
    local uint counts[MAX_GROUP], listed;
    local uint2 highs[MAX_HIGHS]; /* bin, point */
    const matrix m = MATRIX;
    const uint item = get_local_id(0), items = get_local_size(0), bin = item % s.tile_bins;
    line l = tile_line(m, plane_pitch, &s, get_group_id(0), bin);
    counts[item] = 0;
    if (item == 0)
        listed = 0;
    const float highest = survey_tile(&l, &s, means, false, means);

    const float bar = threshold * (1.0f - SUM_MARGIN) * means[bin];
    const uint step = items / s.tile_bins, end = highest >= bar && bar > 0.0f ? s.points : 0;
    for (uint first = item / s.tile_bins; first < end; first += 8 * step) {
        const int8 bits =
            (read_points(&l, first, step) >= bar) & (int8)(1, 2, 4, 8, 16, 32, 64, 128);
        const int4 fours = bits.lo | bits.hi;
        for (uint left = fours.x | fours.y | fours.z | fours.w; left; left &= left - 1) {
            const uint at = atomic_inc(&listed);
            atomic_inc(&counts[bin]);
            if (at < MAX_HIGHS)
                highs[at] = (uint2)(bin, first + step * popcount(~left & (left - 1)));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (listed > MAX_HIGHS && item < s.tile_bins && counts[item] >= 3)
        raise_mark(marks, any_mark, l.number, 1.0f);
    const uint count = listed > MAX_HIGHS ? 0 : listed;
    for (uint a = item; a < count; a += items) {
        const uint2 first = highs[a];
        if (counts[first.x] < 3)
            continue;
        l = tile_line(m, plane_pitch, &s, get_group_id(0), first.x);
        for (uint b = 0; b < count; b++) {
            const uint2 last = highs[b];
            if (last.x == first.x && last.y >= first.y + 4 &&
                may_be_triplet(&l, threshold * means[first.x], first.y, last.y)) {
                raise_mark(marks, any_mark, l.number, 1.0f);
                break;
            }
        }
    }
}
