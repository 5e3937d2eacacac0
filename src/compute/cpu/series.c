/* Making and reading segments, and the screen for triplets. */
#include "compute/cpu/series.h"

#include <string.h>

enum {
    RUN_BINS = 4096,
    MAX_HIGHS = 1024 /* of a segment; one with more is marked unseen */
};

static void add_row(const oz_cpu_tile *tile, size_t index, float *restrict sums)
{
    const oz_cpu_row row = oz_cpu_row_of(&tile->matrix, index);
    const size_t bins = tile->bins;
    if (row.gain == 1 && !row.level) {
        for (size_t bin = 0; bin < bins; bin++)
            sums[bin] += row.values[tile->first_bin + bin];
    } else {
        for (size_t bin = 0; bin < bins; bin++)
            sums[bin] += row.gain == 0 ? 1 : oz_cpu_power(row, tile->first_bin + bin);
    }
}

static void add_rows(const oz_cpu_tile *tile, size_t first, size_t end, float *to)
{
    memset(to, 0, tile->bins * sizeof *to);
    for (size_t row = first; row < end; row++)
        add_row(tile, row, to);
}

void oz_cpu_make_points(const oz_cpu_tile *tile, uint32_t point, float *to)
{
    const size_t rows = tile->series->sum_rows, first = tile->first_row + point * rows;
    if (rows <= OZ_FLOAT_TERMS) {
        add_rows(tile, first, first + rows, to);
        return;
    }
    double sums[OZ_MAX_TILE_BINS] = {0};
    for (size_t done = 0; done < rows; done += OZ_FLOAT_TERMS) {
        add_rows(tile, first + done, first + OZ_MIN(done + OZ_FLOAT_TERMS, rows), to);
        for (size_t bin = 0; bin < tile->bins; bin++)
            sums[bin] += to[bin];
    }
    for (size_t bin = 0; bin < tile->bins; bin++)
        to[bin] = (float)sums[bin];
}

OZ_INLINE float point_of(const oz_cpu_tile *line, uint32_t point)
{
    float spare;
    return *oz_cpu_points(line, point, &spare);
}

static void gather(oz_backend *backend, const oz_series *series, uint32_t first, uint32_t count,
                   uint32_t pitch, oz_buffer *points)
{
    float *to = oz_cpu_data(points);
    if (oz_cpu_failed(backend) || !to)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const oz_cpu_tile line = oz_cpu_tile_from(series, first + i, 1);
        for (uint32_t point = 0; point < pitch; point++)
            *to++ = point < series->points ? point_of(&line, point) : 0;
    }
}

typedef struct {
    const oz_condensing *condensing;
    float *points;
} condensing_job;

/* A task takes one point of a run of bins. */
OZ_INLINE void condense_run(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const condensing_job *job = context;
    const oz_condensing *c = job->condensing;
    const oz_cpu_matrix matrix = oz_cpu_matrix_of(&c->matrix);
    const size_t runs = OZ_CEIL_DIV(matrix.bins, RUN_BINS), first_bin = index % runs * RUN_BINS;
    const size_t end_bin = OZ_MIN(first_bin + RUN_BINS, matrix.bins);
    const size_t point = c->first_row / c->sum_rows + index / runs, start = point * c->sum_rows;
    const float *restrict penalties = oz_cpu_data(c->penalties);
    const float most = c->most, scale = c->level_scale, blank = scale > 0 ? 0.0F : 1.0F;
    float *restrict sums = job->points + point * matrix.bins;
    if (!matrix.values || !matrix.level || !penalties)
        return;
    if (start >= c->first_row)
        memset(sums + first_bin, 0, (end_bin - first_bin) * sizeof *sums);
    for (size_t at = OZ_MAX(start, c->first_row);
         at < OZ_MIN(start + c->sum_rows, c->first_row + matrix.rows); at++) {
        const oz_cpu_row row = oz_cpu_row_of(&matrix, at - c->first_row);
        const float open = row.gain == 0 ? 0.0F : 1.0F;
        for (size_t bin = first_bin; bin < end_bin; bin++) {
            const float level = row.level[bin], power = row.values[bin] / (row.gain * level);
            const float value = OZ_MIN(power, most) * (scale > 0 ? level * scale : 1);
            sums[bin] += penalties[bin] <= open ? value : blank;
        }
    }
}
OZ_CPU_TASK(condense_run)

static void condense(oz_backend *backend, const oz_condensing *condensing, oz_buffer *points)
{
    condensing_job job = {condensing, oz_cpu_data(points)};
    oz_cpu_run(backend, &condense_run_task, &job,
               (size_t)oz_condensed_points(condensing) *
                   OZ_CEIL_DIV(condensing->matrix.bins, RUN_BINS));
}

/* Rounding leaves in doubt whether the points between these are high. */
typedef struct {
    float maybe, surely;
} bars;

static bool has_gap(const oz_cpu_tile *line, bars bar, uint32_t after, uint32_t before)
{
    for (uint32_t point = after + 1; point < before; point++)
        if (point_of(line, point) < bar.surely)
            return true;
    return false;
}

static bool may_hold_triplet(const oz_cpu_tile *line, bars bar)
{
    uint32_t highs[MAX_HIGHS];
    uint32_t count = 0;
    for (uint32_t point = 0; point < line->series->points; point++) {
        if (point_of(line, point) >= bar.maybe) {
            if (count == MAX_HIGHS)
                return true;
            highs[count++] = point;
        }
    }
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 2; b < count; b++) {
            const uint32_t sum = highs[a] + highs[b];
            if ((point_of(line, sum / 2) >= bar.maybe ||
                 point_of(line, (sum + 1) / 2) >= bar.maybe) &&
                has_gap(line, bar, highs[a], sum / 2) && has_gap(line, bar, sum / 2, highs[b]))
                return true;
        }
    }
    return false;
}

typedef struct {
    const oz_series *series;
    float threshold;
    oz_marks marks;
} triplet_job;

OZ_INLINE void screen_tile(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const triplet_job *job = context;
    const oz_cpu_tile tile = oz_cpu_tile_at(job->series, OZ_MAX_TILE_BINS, index);
    float means[OZ_MAX_TILE_BINS], peaks[OZ_MAX_TILE_BINS];
    oz_cpu_survey(&tile, means, peaks, NULL, 0);
    for (uint32_t bin = 0; bin < tile.bins; bin++) {
        const float high = job->threshold * means[bin];
        const bars bar = {high * (1 - OZ_SUM_MARGIN), high * (1 + OZ_SUM_MARGIN)};
        if (!(peaks[bin] >= bar.maybe && high > 0))
            continue;
        oz_cpu_tile line = tile;
        line.first_bin += bin;
        line.bins = 1;
        if (may_hold_triplet(&line, bar))
            oz_cpu_mark(job->marks, oz_cpu_segment_of(&tile, bin), 1);
    }
}
OZ_CPU_TASK(screen_tile)

static void screen_triplets(oz_backend *backend, const oz_series *series, float threshold,
                            oz_marks marks)
{
    triplet_job job = {series, threshold, marks};
    oz_cpu_run(backend, &screen_tile_task, &job, oz_cpu_tile_count(series, OZ_MAX_TILE_BINS));
}

const oz_series_ops oz_cpu_series_ops = {
    .condense = condense,
    .gather = gather,
    .screen_triplets = screen_triplets,
    .screen_gaussians = oz_cpu_screen_gaussians,
    .fold_scratch = oz_cpu_fold_scratch,
    .screen_folds = oz_cpu_screen_folds,
};
