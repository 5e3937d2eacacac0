#ifndef OZMA_COMPUTE_OPENCL_SERIES_H
#define OZMA_COMPUTE_OPENCL_SERIES_H

#include "compute/opencl/matrix.h"
#include "compute/series.h"

extern const oz_series_ops oz_cl_series_ops;

/* ---- For the operations ---- */

/* `series` of cl/series.cl. */
typedef struct {
    uint32_t first_bin, bins;
    uint32_t sum_rows;
    uint32_t points, stride, segments;
    uint32_t last_start;
    uint32_t tile_bins;
} oz_cl_series;

static inline oz_cl_series oz_cl_series_of(const oz_series *series, uint32_t tile_bins)
{
    return (oz_cl_series){.first_bin = series->first_bin,
                          .bins = series->bins,
                          .sum_rows = series->sum_rows,
                          .points = series->points,
                          .stride = series->stride,
                          .segments = series->segments,
                          .last_start = series->matrix.rows / series->sum_rows - series->points,
                          .tile_bins = tile_bins};
}

static inline uint32_t oz_cl_tile_count(const oz_series *series, uint32_t tile_bins)
{
    const uint32_t across =
        OZ_CEIL_DIV(series->first_bin + series->bins, tile_bins) - series->first_bin / tile_bins;
    return series->planes * series->segments * across;
}

/* The arguments for SERIES_PARAMETERS and for MARK_PARAMETERS. */
#define OZ_CL_SERIES(series, tiled)                                \
    OZ_CL_MATRIX(&(series)->matrix), oz_cl_ulong((series)->pitch), \
        oz_cl_struct(tiled, sizeof(oz_cl_series))
#define OZ_CL_MARKS(marks) oz_cl_buffer((marks).values), oz_cl_buffer((marks).any)

size_t oz_cl_fold_scratch(oz_backend *backend, uint32_t points);
void oz_cl_screen_folds(oz_backend *backend, const oz_series *series, const oz_fold_screen *screen,
                        oz_marks marks, oz_buffer *scratch);

#endif
