/* The segments of a series, as the native screens read them: in tiles of neighbouring bins. */
#ifndef OZMA_COMPUTE_CPU_SERIES_H
#define OZMA_COMPUTE_CPU_SERIES_H

#include "compute/cpu/matrix.h"
#include "compute/series.h"

#define OZ_MAX_TILE_BINS 256U

/* Sums of floats are carried over into doubles after so many terms. */
#define OZ_FLOAT_TERMS 32U

#define OZ_LANES 8U

typedef float oz_lanes
    __attribute__((vector_size(OZ_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t oz_truths __attribute__((vector_size(OZ_LANES * sizeof(float))));

OZ_INLINE bool oz_any_of(const oz_truths *values)
{
    typedef int64_t pairs __attribute__((vector_size(sizeof(oz_truths))));
    const pairs words = (pairs)*values;
    return (words[0] | words[1] | words[2] | words[3]) != 0;
}

typedef struct {
    const oz_series *series;
    oz_cpu_matrix matrix; /* its values start at the tile's plane */
    size_t first_row, first_bin;
    uint32_t bins;
    uint32_t first_segment; /* the number of the first bin's */
} oz_cpu_tile;

static inline size_t oz_cpu_tile_count(const oz_series *series, uint32_t tile_bins)
{
    return (size_t)series->planes * series->segments * OZ_CEIL_DIV(series->bins, tile_bins);
}

static inline oz_cpu_tile oz_cpu_tile_from(const oz_series *series, uint32_t number, uint32_t bins)
{
    const oz_segment place = oz_segment_at(series, number);
    oz_cpu_tile tile = {.series = series,
                        .matrix = oz_cpu_matrix_of(&series->matrix),
                        .first_row = (size_t)place.first_point * series->sum_rows,
                        .first_bin = place.bin,
                        .bins = bins,
                        .first_segment = number};
    tile.matrix.values += place.plane * series->pitch;
    return tile;
}

static inline oz_cpu_tile oz_cpu_tile_at(const oz_series *series, uint32_t tile_bins, size_t index)
{
    const uint32_t across = OZ_CEIL_DIV(series->bins, tile_bins);
    const uint32_t bin = (uint32_t)(index % across) * tile_bins, strip = (uint32_t)(index / across);
    const uint32_t line = strip / series->segments * series->bins + bin;
    return oz_cpu_tile_from(series, line * series->segments + strip % series->segments,
                            OZ_MIN(tile_bins, series->bins - bin));
}

/* For sums of rows, and for gains or levels. */
void oz_cpu_make_points(const oz_cpu_tile *tile, uint32_t point, float *to);

/* One point of each of the tile's bins: where they lie, or else in `spare`. */
OZ_INLINE const float *oz_cpu_points(const oz_cpu_tile *tile, uint32_t point, float *spare)
{
    const oz_cpu_matrix *matrix = &tile->matrix;
    if (tile->series->sum_rows == 1 && !matrix->gains && !matrix->level)
        return matrix->values + (tile->first_row + point) * matrix->bins + tile->first_bin;
    oz_cpu_make_points(tile, point, spare);
    return spare;
}

/* Finds each bin's mean and highest point. Unless `to` is NULL, also copies the points there,
 * `pitch` floats from one to the next. */
OZ_INLINE void oz_cpu_survey(const oz_cpu_tile *tile, float *restrict means, float *restrict peaks,
                             float *restrict to, size_t pitch)
{
    const size_t bins = tile->bins;
    const uint32_t points = tile->series->points;
    float spare[OZ_MAX_TILE_BINS];
    double sums[OZ_MAX_TILE_BINS];
    for (size_t bin = 0; bin < bins; bin++)
        sums[bin] = peaks[bin] = 0;
    for (uint32_t first = 0; first < points; first += OZ_FLOAT_TERMS) {
        for (size_t bin = 0; bin < bins; bin++)
            means[bin] = 0;
        for (uint32_t point = first; point < OZ_MIN(first + OZ_FLOAT_TERMS, points); point++) {
            const float *restrict values = oz_cpu_points(tile, point, spare);
            for (size_t bin = 0; bin < bins; bin++) {
                const float value = values[bin];
                means[bin] += value;
                peaks[bin] = OZ_MAX(value, peaks[bin]);
                if (to)
                    to[point * pitch + bin] = value;
            }
        }
        for (size_t bin = 0; bin < bins; bin++)
            sums[bin] += means[bin];
    }
    for (size_t bin = 0; bin < bins; bin++)
        means[bin] = (float)(sums[bin] / points);
}

/* Each mark belongs to one task. */
static inline void oz_cpu_mark(oz_marks marks, size_t index, float value)
{
    float *values = oz_cpu_data(marks.values);
    values[index] = OZ_MAX(value, values[index]);
    __atomic_store_n((uint32_t *)oz_cpu_data(marks.any), 1, __ATOMIC_RELAXED);
}

static inline size_t oz_cpu_segment_of(const oz_cpu_tile *tile, size_t bin)
{
    return tile->first_segment + bin * tile->series->segments;
}

void oz_cpu_screen_gaussians(oz_backend *backend, const oz_series *series,
                             const oz_gaussian_test *test, const oz_buffer *shape, oz_marks marks);
size_t oz_cpu_fold_scratch(oz_backend *backend, uint32_t points);
void oz_cpu_screen_folds(oz_backend *backend, const oz_series *series, const oz_fold_screen *screen,
                         oz_marks marks, oz_buffer *scratch);

#endif
