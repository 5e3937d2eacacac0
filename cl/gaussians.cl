/* The screen for Gaussians. A group reads a tile into local memory, and then each of its first
 * work-items takes one bin. Two quick bounds leave few centres to be fitted.
 * Needs series.cl, MAX_GROUP, SUM_MARGIN and FIT_MARGIN. */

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
float fit_centre(const profile *z, const gaussian_test *test, constant float *shape, int centre,
                 float near)
{
    const int2 skirt = around(centre, 2 * test->reach, z->points);
    float far = 0.0f;
    for (int i = 0; i < z->points; i++)
        far += i < skirt.x || i >= skirt.y ? z->values[i * z->pitch] : 0.0f;
    const float scale = (z->points - (skirt.y - skirt.x)) / far;
    const float height = fmax(near * scale - 1.0f, 0.0f);
    float misfit = 0.0f, flat = 0.0f;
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

float screen_profile(const profile *z, const gaussian_test *test, constant float *shape)
{
    float highest = 0.0f, squares = 0.0f;
    for (int i = 0; i < z->points; i++) {
        const float value = z->values[i * z->pitch] * z->scale;
        highest = fmax(highest, value);
        squares += value * value;
    }
    if (!(highest * (1.0f + SUM_MARGIN) > test->least_point))
        return 0.0f;

    /* With all variances at 1, the flat misfit could only be higher. It is then a quadratic in
     * 1 / baseline, whose root is the highest baseline that can pass. */
    const float count = z->points;
    squares *= (1.0f + FIT_MARGIN / 8) / count;
    const float least_spread = test->least_flat_misfit * (1.0f - FIT_MARGIN) / test->weight;
    const float most_baseline =
        least_spread > 1.0f ? squares / (1.0f + sqrt(1.0f + squares * (least_spread - 1.0f)))
                            : INFINITY;
    /* More than the running sum can be out by. */
    const float doubt = count * (SUM_MARGIN + 2.0f * count * FLT_EPSILON);
    const float least_near = (1.0f + test->least_height) * (1.0f - SUM_MARGIN);

    float skirt_sum = 0.0f, mark = 0.0f;
    int2 summed = 0;
    for (int centre = test->first_centre; centre < test->first_centre + test->centres; centre++) {
        const int2 skirt = around(centre, 2 * test->reach, z->points);
#pragma unroll 1
        for (; summed.y < skirt.y; summed.y++)
            skirt_sum += z->values[summed.y * z->pitch];
#pragma unroll 1
        for (; summed.x < skirt.x; summed.x++)
            skirt_sum -= z->values[summed.x * z->pitch];
        const float far = count - doubt - skirt_sum * z->scale; /* too low */
        const float far_count = z->points - (skirt.y - skirt.x);
        if (!(far <= most_baseline * far_count))
            continue;
        const int2 core = around(centre, test->reach, z->points);
        float near = 0.0f, weights = 0.0f;
        for (int i = core.x; i < core.y; i++) {
            const float weight = shape[abs(i - centre)];
            near += weight * z->values[i * z->pitch];
            weights += weight;
        }
        if (near * z->scale * far_count >= least_near * far * weights)
            mark = fmax(mark, fit_centre(z, test, shape, centre, near / weights));
    }
    return mark;
}

kernel void screen_gaussians(SERIES_PARAMETERS, gaussian_test test, constant float *shape,
                             MARK_PARAMETERS, local float *tile)
{
    local float means[MAX_GROUP];
    const matrix m = MATRIX;
    const uint item = get_local_id(0);
    const line l = tile_line(m, plane_pitch, &s, get_group_id(0), item % s.tile_bins);
    survey_tile(&l, &s, means, true, tile);
    if (item < s.tile_bins && means[item] > 0.0f) {
        const profile z = {tile + item, s.tile_bins, s.points, 1.0f / means[item]};
        const float mark = screen_profile(&z, &test, shape);
        if (mark > 0.0f)
            raise_mark(marks, any_mark, l.number, mark);
    }
}
