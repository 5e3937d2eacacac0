/* The screen for Gaussians. A group reads a tile into local memory. Each of its first work-items
 * takes one bin, and lists it if a quick bound leaves any centre. The whole group then shares
 * those. Needs series.cl, GAUSSIAN_GROUP, SUM_MARGIN and FIT_MARGIN. */

#define ITEMS_PER_BIN 8

typedef struct {
    uint reach;
    uint first_centre, centres;
    float weight;
    float least_point, least_height;
    float most_misfit, least_flat_misfit;
} gaussian_test;

typedef struct {
    local const float *values;
    int pitch, points;
    float scale; /* to means */
} profile;

/* From x up to y. */
int2 around(int centre, int reach, int points)
{
    return (int2)(max(centre - reach, 0), min(centre + reach + 1, points));
}

/* The mark that a centre earns, or 0. `near` is the weighted mean of its core. */
float fit_centre(const profile *z, const gaussian_test *test, global const float *restrict shape,
                 int centre, float near)
{
    const int2 skirt = around(centre, 2 * test->reach, z->points);
    float far = 0.0f;
#pragma unroll 8
    for (int i = 0; i < z->points; i++)
        far += i < skirt.x || i >= skirt.y ? z->values[i * z->pitch] : 0.0f;
    const float scale = (z->points - (skirt.y - skirt.x)) / far;
    const float height = fmax(near * scale - 1.0f, 0.0f);
    float misfit = 0.0f, flat = 0.0f;
#pragma unroll 4
    for (int i = 0; i < z->points; i++) {
        const float rise = height * shape[abs(i - centre)];
        const float seen = z->values[i * z->pitch] * scale - 1.0f;
        /* These are good to 10 bits, well inside the margin. */
        const float weight = half_recip(1.0f + 2.0f * half_sqrt(rise));
        misfit += (seen - rise) * (seen - rise) * weight;
        flat += seen * seen * weight;
    }
    const float weight = test->weight / z->points;
    flat = (flat * weight + FIT_MARGIN) * (1.0f + FIT_MARGIN);
    misfit = (misfit * weight - FIT_MARGIN) * (1.0f - FIT_MARGIN);
    return misfit <= test->most_misfit && flat >= test->least_flat_misfit ? flat : 0.0f;
}

/* Less than the sum of the points outside a skirt, in means, whatever the rounding. */
float least_far_sum(const profile *z, float skirt_sum)
{
    const float count = z->points;
    return count * (1.0f - SUM_MARGIN - 2.0f * count * FLT_EPSILON) - skirt_sum * z->scale;
}

/* The first and the last centre that may pass. */
int2 bound_centres(const profile *z, const gaussian_test *test)
{
    float highest = 0.0f, squares = 0.0f;
#pragma unroll 8
    for (int i = 0; i < z->points; i++) {
        const float value = z->values[i * z->pitch] * z->scale;
        highest = fmax(highest, value);
        squares += value * value;
    }
    int2 centres = (int2)(INT_MAX, -1);
    if (!(highest * (1.0f + SUM_MARGIN) > test->least_point))
        return centres;

    /* With all variances at 1, the flat misfit could only be higher. It is then a quadratic in
     * 1 / baseline, whose root is the highest baseline that can pass. */
    squares *= (1.0f + FIT_MARGIN / 8) / z->points;
    const float least_spread = test->least_flat_misfit * (1.0f - FIT_MARGIN) / test->weight;
    const int first = test->first_centre, last = first + test->centres - 1, arm = 2 * test->reach;
    if (!(least_spread > 1.0f))
        return (int2)(first, last);
    const float most_baseline = squares / (1.0f + sqrt(1.0f + squares * (least_spread - 1.0f)));

    const int2 before = around(first - 1, arm, z->points);
    float skirt_sum = 0.0f, far_count = z->points - (before.y - before.x);
    for (int i = before.x; i < before.y; i++)
        skirt_sum += z->values[i * z->pitch];
#pragma unroll 4
    for (int centre = first; centre <= last; centre++) {
        const bool gains = centre + arm<z->points, loses = centre> arm;
        const float gained = z->values[min(centre + arm, z->points - 1) * z->pitch];
        const float lost = z->values[max(centre - arm - 1, 0) * z->pitch];
        skirt_sum += (gains ? gained : 0.0f) - (loses ? lost : 0.0f);
        far_count += (loses ? 1.0f : 0.0f) - (gains ? 1.0f : 0.0f);
        if (least_far_sum(z, skirt_sum) <= most_baseline * far_count)
            centres = (int2)(min(centres.x, centre), centre);
    }
    return centres;
}

float screen_centre(const profile *z, const gaussian_test *test, global const float *restrict shape,
                    int centre)
{
    const int2 skirt = around(centre, 2 * test->reach, z->points);
    float skirt_sum = 0.0f, near = 0.0f, weights = 0.0f;
    for (int away = -2 * (int)test->reach; away <= 2 * (int)test->reach; away++) {
        const int i = clamp(centre + away, 0, z->points - 1);
        const float exists = i == centre + away ? 1.0f : 0.0f, value = z->values[i * z->pitch];
        skirt_sum += exists * value;
        if (abs(away) <= test->reach) {
            const float weight = exists * shape[min((int)abs(away), z->points - 1)];
            near += weight * value;
            weights += weight;
        }
    }
    const float far_count = z->points - (skirt.y - skirt.x);
    const float least_near = (1.0f + test->least_height) * (1.0f - SUM_MARGIN);
    if (!(near * z->scale * far_count >= least_near * least_far_sum(z, skirt_sum) * weights))
        return 0.0f;
    return fit_centre(z, test, shape, centre, near / weights);
}

kernel void screen_gaussians(SERIES_PARAMETERS, gaussian_test test,
                             global const float *restrict shape, MARK_PARAMETERS, local float *tile)
{
    local float means[GAUSSIAN_GROUP];
    local ushort4 list[GAUSSIAN_GROUP]; /* bin, first centre, last centre */
    local uint listed;
    const matrix m = MATRIX;
    const uint item = get_local_id(0), own_bin = item % s.tile_bins;
    const line l = tile_line(m, plane_pitch, &s, get_group_id(0), own_bin);
    if (item == 0)
        listed = 0;
    survey_tile(&l, &s, means, true, tile);
    if (item < s.tile_bins && means[item] > 0.0f) {
        const profile z = {tile + item, s.tile_bins, s.points, 1.0f / means[item]};
        const int2 centres = bound_centres(&z, &test);
        if (centres.y >= 0)
            list[atomic_inc(&listed)] = (ushort4)(item, centres.x, centres.y, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint task = item; task < listed * ITEMS_PER_BIN; task += get_local_size(0)) {
        const ushort4 entry = list[task / ITEMS_PER_BIN];
        const profile z = {tile + entry.x, s.tile_bins, s.points, 1.0f / means[entry.x]};
        float mark = 0.0f;
        for (int centre = entry.y + task % ITEMS_PER_BIN; centre <= entry.z;
             centre += ITEMS_PER_BIN)
            mark = fmax(mark, screen_centre(&z, &test, shape, centre));
        if (mark > 0.0f)
            raise_mark(marks, any_mark, l.number + (entry.x - own_bin) * s.segments, mark);
    }
}
