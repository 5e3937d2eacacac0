/* The screen for Gaussians. Heights are estimated for a tile's bins together, and the few centres
 * that stand out are fitted one by one. */
#include <float.h>
#include <math.h>

#include "compute/cpu/series.h"

enum {
    TILE_FLOATS = 16384
};

typedef struct {
    const oz_series *series;
    oz_gaussian_test test;
    const float *shape;
    uint32_t tile_bins;
    oz_marks marks;
} gaussian_job;

/* From `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} stretch;

OZ_INLINE stretch around(uint32_t centre, uint32_t reach, uint32_t points)
{
    return (stretch){centre - OZ_MIN(reach, centre), OZ_MIN(centre + reach + 1, points)};
}

OZ_INLINE float shape_at(const gaussian_job *job, uint32_t point, uint32_t centre)
{
    return job->shape[point > centre ? point - centre : centre - point];
}

/* The mark that this centre earns, or 0. */
static float fit(const gaussian_job *job, const float *z, uint32_t centre)
{
    const oz_gaussian_test *test = &job->test;
    const uint32_t points = job->series->points;
    const size_t pitch = job->tile_bins;
    const stretch core = around(centre, test->reach, points);
    const stretch skirt = around(centre, 2 * test->reach, points);
    float near = 0, weights = 0, far = 0;
    for (uint32_t i = core.first; i < core.end; i++) {
        near += shape_at(job, i, centre) * z[i * pitch];
        weights += shape_at(job, i, centre);
    }
    for (uint32_t i = 0; i < points; i++)
        far += i < skirt.first || i >= skirt.end ? z[i * pitch] : 0;
    const float scale = (float)(points - (skirt.end - skirt.first)) / far;
    const float height = fmaxf(near / weights * scale - 1, 0);
    float misfit = 0, flat = 0;
    for (uint32_t i = 0; i < points; i++) {
        const float rise = height * shape_at(job, i, centre), seen = z[i * pitch] * scale - 1;
        const float weight = 1 / (1 + 2 * sqrtf(rise));
        misfit += (seen - rise) * (seen - rise) * weight;
        flat += seen * seen * weight;
    }
    const float weight = test->weight / (float)points;
    flat = (flat * weight + OZ_FIT_MARGIN) * (1 + OZ_FIT_MARGIN);
    misfit = (misfit * weight - OZ_FIT_MARGIN) * (1 - OZ_FIT_MARGIN);
    return misfit <= test->most_misfit && flat >= test->least_flat_misfit ? flat : 0;
}

/* Of OZ_LANES bins, in means. */
OZ_INLINE void screen_lanes(const gaussian_job *job, const oz_cpu_tile *tile, const float *z,
                            size_t first_bin, const oz_truths *is_live)
{
    const oz_gaussian_test *test = &job->test;
    const uint32_t points = job->series->points;
    const size_t pitch = job->tile_bins;
    const float count = (float)points;
    /* More than the running sum can be out by. */
    const float doubt = count * (OZ_SUM_MARGIN + 2 * count * FLT_EPSILON);
    const float least_spread = test->least_flat_misfit * (1 - OZ_FIT_MARGIN) / test->weight;
    oz_lanes squares = {0}, skirt_sum = {0};
    for (uint32_t i = 0; i < points; i++)
        squares += *(const oz_lanes *)&z[i * pitch] * *(const oz_lanes *)&z[i * pitch];
    squares *= (1 + OZ_FIT_MARGIN / 8) / count;

    stretch summed = {0, 0};
    for (uint32_t centre = test->first_centre; centre < test->first_centre + test->centres;
         centre++) {
        const stretch core = around(centre, test->reach, points);
        const stretch skirt = around(centre, 2 * test->reach, points);
        for (; summed.end < skirt.end; summed.end++)
            skirt_sum += *(const oz_lanes *)&z[summed.end * pitch];
        for (; summed.first < skirt.first; summed.first++)
            skirt_sum -= *(const oz_lanes *)&z[summed.first * pitch];
        const float far_count = (float)(points - (skirt.end - skirt.first));
        const oz_lanes baseline = (count - doubt - skirt_sum) * (1 / far_count); /* too low */
        /* With all variances at 1, the flat misfit could only be higher. */
        const oz_truths is_spread =
            (squares - 2 * baseline + baseline * baseline >= least_spread * baseline * baseline) |
            (baseline <= 0);
        oz_truths stands_out = *is_live & is_spread;
        if (!oz_any_of(&stands_out))
            continue;
        oz_lanes near = {0};
        float weights = 0;
        for (uint32_t i = core.first; i < core.end; i++) {
            near += shape_at(job, i, centre) * *(const oz_lanes *)&z[i * pitch];
            weights += shape_at(job, i, centre);
        }
        stands_out &= near >= (1 + test->least_height) * (1 - OZ_SUM_MARGIN) * weights * baseline;
        if (!oz_any_of(&stands_out))
            continue;
        for (size_t lane = 0; lane < OZ_LANES; lane++) {
            const float mark = stands_out[lane] ? fit(job, z + lane, centre) : 0;
            if (mark > 0)
                oz_cpu_mark(job->marks, oz_cpu_segment_of(tile, first_bin + lane), mark);
        }
    }
}

OZ_INLINE void screen_tile(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const gaussian_job *job = context;
    const size_t pitch = job->tile_bins;
    const oz_cpu_tile tile = oz_cpu_tile_at(job->series, job->tile_bins, index);
    _Alignas(32) float z[TILE_FLOATS];
    float means[OZ_MAX_TILE_BINS], peaks[OZ_MAX_TILE_BINS];
    oz_cpu_survey(&tile, means, peaks, z, pitch);
    for (size_t first = 0; first < tile.bins; first += OZ_LANES) {
        oz_lanes scales = {0};
        oz_truths is_live = {0};
        for (size_t bin = first; bin < OZ_MIN(first + OZ_LANES, tile.bins); bin++) {
            if (means[bin] > 0 &&
                peaks[bin] * (1 + OZ_SUM_MARGIN) > job->test.least_point * means[bin]) {
                scales[bin - first] = 1 / means[bin];
                is_live[bin - first] = -1;
            }
        }
        if (!oz_any_of(&is_live))
            continue;
        for (size_t point = 0; point < job->series->points; point++) {
            oz_lanes *values = (oz_lanes *)&z[point * pitch + first];
            *values = (oz_lanes)((oz_truths)*values & is_live) * scales;
        }
        screen_lanes(job, &tile, z + first, first, &is_live);
    }
}
OZ_CPU_TASK(screen_tile)

void oz_cpu_screen_gaussians(oz_backend *backend, const oz_series *series,
                             const oz_gaussian_test *test, const oz_buffer *shape, oz_marks marks)
{
    /* An odd number of vectors, so that a bin's points do not crowd into a few sets of the cache.
     */
    const uint32_t vectors = OZ_MIN(TILE_FLOATS / series->points, OZ_MAX_TILE_BINS) / OZ_LANES;
    const uint32_t tile_bins = ((vectors - 1) | 1) * OZ_LANES;
    gaussian_job job = {series, *test, oz_cpu_data(shape), tile_bins, marks};
    oz_cpu_run(backend, &screen_tile_task, &job, oz_cpu_tile_count(series, tile_bins));
}
