/* The screen for pulses, by the method of cl/folds.cl: the bins of a tile are interleaved, so that
 * one fold of the whole tile folds each of them. */
#include <string.h>

#include "compute/cpu/series.h"

enum {
    LEAVES = 8,        /* values of a pass's first level in one of its last */
    TILE_FLOATS = 8192 /* fill the first cache */
};

typedef struct {
    const oz_series *series;
    const oz_fold_screen *screen;
    uint32_t tile_bins;
    uint32_t slices; /* tasks that share the periods of a tile */
    oz_marks marks;
    float *scratch;
} fold_job;

static size_t tile_floats(uint32_t points)
{
    return OZ_ROUND_UP(OZ_MAX(points, TILE_FLOATS) + 4 * OZ_LANES, 2 * OZ_LANES);
}

/* A tile, and the last level of a pass. */
static size_t worker_floats(uint32_t points)
{
    return OZ_ROUND_UP(tile_floats(points) / LEAVES * (LEAVES + 1), 2 * OZ_LANES);
}

size_t oz_cpu_fold_scratch(oz_backend *backend, uint32_t points)
{
    return backend->info.compute_units * worker_floats(points) * sizeof(float);
}

/* GCC makes one instruction of the loop. */
OZ_INLINE void raise_to(oz_lanes *peak, const oz_lanes *value)
{
    oz_lanes higher;
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < OZ_LANES; lane++)
        higher[lane] = (*value)[lane] > (*peak)[lane] ? (*value)[lane] : (*peak)[lane];
    *peak = higher;
}

/* Folds `terms` stretches `width` points wide, and halves that three times. `to` may be `from`. */
OZ_INLINE void fold_pass(const float *from, const size_t *offsets, uint32_t terms, size_t width,
                         size_t bins, float *to, oz_lanes peaks[4])
{
    const size_t halves[] = {(width + 1) / 2 * bins, (width / 2 + 1) / 2 * bins,
                             (width / 4 + 1) / 2 * bins};
    const float *leaves[LEAVES];
#pragma GCC unroll 8
    for (size_t i = 0; i < LEAVES; i++)
        leaves[i] = from + (i & 4 ? halves[0] : 0) + (i & 2 ? halves[1] : 0) + (i & 1) * halves[2];
    oz_lanes highest[4] = {{0}};
    size_t at = 0;
    for (; at < (width / LEAVES + 1) * bins; at += OZ_LANES) {
        oz_lanes sums[LEAVES];
#pragma GCC unroll 8
        for (size_t i = 0; i < LEAVES; i++)
            sums[i] = *(const oz_lanes *)&leaves[i][at];
        for (uint32_t term = 1; term < terms; term++) {
            const size_t shifted = at + offsets[term];
#pragma GCC unroll 8
            for (size_t i = 0; i < LEAVES; i++)
                sums[i] += *(const oz_lanes *)&leaves[i][shifted];
        }
#pragma GCC unroll 4
        for (size_t level = 0; level < 4; level++) {
            const size_t count = (size_t)LEAVES >> level;
            oz_lanes top = sums[0];
#pragma GCC unroll 8
            for (size_t i = 1; i < count; i++)
                raise_to(&top, &sums[i]);
            raise_to(&highest[level], &top);
#pragma GCC unroll 4
            for (size_t i = 0; i < count / 2; i++)
                sums[i] += sums[i + count / 2];
        }
        *(oz_lanes *)&to[at] = sums[0];
    }
    /* The next pass may read into one more vector. */
    *(oz_lanes *)&to[at] = (oz_lanes){0};
    memcpy(peaks, highest, sizeof highest);
}

/* A mark is (peak - zero) / unit. */
typedef struct {
    float zero, unit;
} mark_scale;

OZ_INLINE mark_scale scale_of(const oz_fold_screen *screen, float threshold, uint32_t sums)
{
    const float mean = (float)sums;
    return screen->by_excess ? (mark_scale){threshold - mean, mean}
                             : (mark_scale){mean, threshold - mean};
}

static void mark_peaks(const fold_job *job, const oz_cpu_tile *tile, uint32_t index,
                       const oz_lanes peaks[4], const float *thresholds, uint32_t sums)
{
    const oz_fold_screen *screen = job->screen;
    for (uint32_t level = 0; level < 4; level++) {
        const mark_scale scale = scale_of(screen, thresholds[level], sums << level);
        for (uint32_t lane = 0; lane < OZ_LANES; lane++) {
            const float mark = (peaks[level][lane] - scale.zero) / scale.unit;
            const uint32_t bin = lane % job->tile_bins;
            if (mark > screen->least && bin < tile->bins)
                oz_cpu_mark(job->marks, screen->by_period ? index : oz_cpu_segment_of(tile, bin),
                            mark);
        }
    }
}

OZ_INLINE void fold_period(const fold_job *job, const oz_cpu_tile *tile, uint32_t index,
                           const float *z, float *folded)
{
    const oz_fold_screen *screen = job->screen;
    const oz_fold_period period = ((const oz_fold_period *)oz_cpu_data(screen->periods))[index];
    const float *thresholds = oz_cpu_data(screen->thresholds);
    thresholds += (size_t)index * screen->passes * 4;
    size_t offsets[OZ_MAX_FOLD_TERMS];
    for (uint32_t term = 1; term < period.terms; term++)
        offsets[term] = oz_fold_offset(period, term) * job->tile_bins;

    for (uint32_t pass = 0; pass < screen->passes; pass++, thresholds += 4) {
        oz_lanes peaks[4];
        fold_pass(pass ? folded : z, offsets, pass ? 1 : period.terms,
                  oz_fold_width(period) >> 3 * pass, job->tile_bins, folded, peaks);
        const uint32_t sums = period.terms << 3 * pass;
        oz_truths is_over = {0};
#pragma GCC unroll 4
        for (uint32_t level = 0; level < 4; level++) {
            const mark_scale scale = scale_of(screen, thresholds[level], sums << level);
            is_over |= peaks[level] > scale.zero + screen->least * scale.unit;
        }
        if (oz_any_of(&is_over))
            mark_peaks(job, tile, index, peaks, thresholds, sums);
    }
}

OZ_INLINE void screen_tile(void *context, size_t task, unsigned worker)
{
    const fold_job *job = context;
    const uint32_t points = job->series->points, bins = job->tile_bins;
    const oz_cpu_tile tile = oz_cpu_tile_at(job->series, bins, task / job->slices);
    float *z = job->scratch + worker * worker_floats(points);
    float means[OZ_LANES], peaks[OZ_LANES];
    memset(z, 0, ((points + 1) * bins + 2 * OZ_LANES) * sizeof *z);
    oz_cpu_survey(&tile, means, peaks, z, bins);
    oz_lanes scales = {0};
    for (uint32_t lane = 0; lane < OZ_LANES; lane++)
        if (lane % bins < tile.bins && means[lane % bins] > 0)
            scales[lane] = (1 + OZ_SUM_MARGIN) / means[lane % bins];
    for (size_t at = 0; at < points * bins; at += OZ_LANES)
        *(oz_lanes *)&z[at] *= scales;

    for (uint32_t index = (uint32_t)(task % job->slices); index < job->screen->count;
         index += job->slices)
        fold_period(job, &tile, index, z, z + tile_floats(points));
}
OZ_CPU_TASK(screen_tile)

void oz_cpu_screen_folds(oz_backend *backend, const oz_series *series, const oz_fold_screen *screen,
                         oz_marks marks, oz_buffer *scratch)
{
    uint32_t bins = OZ_LANES;
    while (bins > 1 && (bins * series->points > TILE_FLOATS || bins / 2 >= series->bins))
        bins /= 2;
    const uint32_t slices = screen->by_period ? backend->info.compute_units : 1;
    fold_job job = {series, screen, bins, slices, marks, oz_cpu_data(scratch)};
    oz_cpu_run(backend, &screen_tile_task, &job, oz_cpu_tile_count(series, bins) * slices);
}
