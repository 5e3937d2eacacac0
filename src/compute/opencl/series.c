/* Making and reading segments, and the screens for triplets and Gaussians. */
#include "compute/opencl/series.h"

enum {
    MAX_GROUP = 256,
    GAUSSIAN_GROUP = 128,
    MAX_HIGHS = 512,         /* of a tile; one with more has its bins marked unseen */
    TILE_CELLS = 1 << 17,    /* the most that a tile should read */
    TILES_PER_UNIT = 8,      /* keep the device busy */
    SECTOR_BINS = 8,         /* a narrower tile wastes most of each read */
    OTHER_LOCAL_BYTES = 1792 /* beside a tile of Gaussians */
};

static oz_cl_kernel *kernel_named(oz_cl *cl, const char *name)
{
    oz_cl_program *program = oz_cl_get_program(
        cl, "matrix.cl series.cl condense.cl gather.cl triplets.cl gaussians.cl",
        "-DMAX_GROUP=%d -DGAUSSIAN_GROUP=%d -DMAX_HIGHS=%d -DSUM_MARGIN=%af -DFIT_MARGIN=%af",
        MAX_GROUP, GAUSSIAN_GROUP, MAX_HIGHS, OZ_SUM_MARGIN, OZ_FIT_MARGIN);
    return oz_cl_get_kernel(cl, program, name);
}

/* Narrower tiles put more work-items on each bin. */
static uint32_t choose_tile_bins(const oz_cl *cl, const oz_series *series, size_t most)
{
    uint32_t bins = (uint32_t)most;
    while (bins > SECTOR_BINS &&
           (bins / 2 >= series->bins ||
            (uint64_t)bins * series->points * series->sum_rows > TILE_CELLS ||
            oz_cl_tile_count(series, bins) < TILES_PER_UNIT * cl->base.info.compute_units))
        bins /= 2;
    return bins;
}

static void condense(oz_backend *backend, const oz_condensing *c, oz_buffer *points)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "condense_rows");
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, (size_t)oz_condensed_points(c) * c->matrix.bins),
                 OZ_CL_MATRIX(&c->matrix), oz_cl_buffer(c->penalties), oz_cl_uint(c->sum_rows),
                 oz_cl_uint(c->first_row), oz_cl_float(c->most), oz_cl_float(c->level_scale),
                 oz_cl_buffer(points));
}

static void gather(oz_backend *backend, const oz_series *series, uint32_t first, uint32_t count,
                   uint32_t pitch, oz_buffer *points)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "gather_segments");
    const oz_cl_series tiled = oz_cl_series_of(series, 1);
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, (size_t)count * OZ_CEIL_DIV(pitch, 8)),
                 OZ_CL_SERIES(series, &tiled), oz_cl_uint(first), oz_cl_uint(count),
                 oz_cl_uint(pitch), oz_cl_buffer(points));
}

static void screen_triplets(oz_backend *backend, const oz_series *series, float threshold,
                            oz_marks marks)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "screen_triplets");
    const size_t group = oz_cl_group_size(kernel, MAX_GROUP);
    const oz_cl_series tiled = oz_cl_series_of(series, choose_tile_bins(cl, series, group));
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(oz_cl_tile_count(series, tiled.tile_bins), group),
                 OZ_CL_SERIES(series, &tiled), oz_cl_float(threshold), OZ_CL_MARKS(marks));
}

static void screen_gaussians(oz_backend *backend, const oz_series *series,
                             const oz_gaussian_test *test, const oz_buffer *shape, oz_marks marks)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "screen_gaussians");
    const size_t group = oz_cl_group_size(kernel, GAUSSIAN_GROUP);
    const size_t bin_bytes = series->points * sizeof(float);
    size_t most = group;
    while (most > 1 && most * bin_bytes + OTHER_LOCAL_BYTES > cl->limits.local_bytes)
        most /= 2;
    const oz_cl_series tiled = oz_cl_series_of(series, choose_tile_bins(cl, series, most));
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(oz_cl_tile_count(series, tiled.tile_bins), group),
                 OZ_CL_SERIES(series, &tiled), oz_cl_struct(test, sizeof *test),
                 oz_cl_buffer(shape), OZ_CL_MARKS(marks), oz_cl_local(tiled.tile_bins * bin_bytes));
}

const oz_series_ops oz_cl_series_ops = {
    .condense = condense,
    .gather = gather,
    .screen_triplets = screen_triplets,
    .screen_gaussians = screen_gaussians,
    .fold_scratch = oz_cl_fold_scratch,
    .screen_folds = oz_cl_screen_folds,
};
