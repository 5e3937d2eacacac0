#include "compute/opencl/select.h"

#include "compute/opencl/matrix.h"

enum {
    GROUP_SIZE = 256, /* the most, for kernels that size their local memory by it */
    MIN_SPAN = 4096,  /* values that one group of a prefix sum takes */
    MAX_SPANS = 1024,
    FIRST_RUN = 32 /* records that are sorted by comparing all pairs */
};

/* One program holds them all, since each program costs time at every start. */
static oz_cl_kernel *kernel_named(oz_cl *cl, const char *name)
{
    oz_cl_program *program =
        oz_cl_get_program(cl, "matrix.cl select.cl prefix_sum.cl sort.cl regions.cl",
                          "-DMAX_GROUP=%d -DCHUNK_CELLS=%u -DNEAR_ROWS=%d -DNEAR_BINS=%d",
                          GROUP_SIZE, OZ_CHUNK_CELLS, OZ_NEAR_ROWS, OZ_NEAR_BINS);
    return oz_cl_get_kernel(cl, program, name);
}

static oz_cl_grid groups_of(const oz_cl_kernel *kernel, size_t groups)
{
    return oz_cl_groups(groups, oz_cl_group_size(kernel, GROUP_SIZE));
}

#define SELECTION(selection)                                             \
    OZ_CL_MATRIX(&(selection)->matrix), oz_cl_buffer((selection)->bars), \
        oz_cl_uint((selection)->peaks_only)

static void tally(oz_backend *backend, const oz_selection *selection, oz_buffer *counts,
                  oz_buffer *result, size_t result_offset, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    uint32_t chunks = oz_chunk_count(selection->matrix.rows, selection->matrix.bins);
    const oz_cl_argument at = oz_cl_ulong(result_offset / sizeof(uint32_t));
    oz_cl_kernel *kernel = kernel_named(cl, "tally_chunks");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, chunks), SELECTION(selection), oz_cl_buffer(counts),
                 oz_cl_buffer(scratch), oz_cl_buffer(result), at);
    if (chunks == 1)
        return;
    kernel = kernel_named(cl, "tally_all");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, 1), oz_cl_buffer(counts), oz_cl_buffer(scratch),
                 oz_cl_uint(chunks), oz_cl_buffer(result), at);
}

static void prefix_sum(oz_backend *backend, oz_buffer *values, uint32_t count, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    uint32_t span = OZ_ROUND_UP(count / MAX_SPANS + 1, MIN_SPAN);
    uint32_t spans = count > span ? (count - 1) / span + 1 : 1;
    oz_cl_kernel *kernel = kernel_named(cl, "total_spans");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, spans - 1), oz_cl_buffer(values), oz_cl_uint(span),
                 oz_cl_buffer(scratch));
    kernel = kernel_named(cl, "scan_spans");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, spans), oz_cl_buffer(values), oz_cl_uint(count),
                 oz_cl_uint(span), oz_cl_buffer(scratch));
}

static void compact(oz_backend *backend, const oz_selection *selection, const oz_buffer *offsets,
                    uint32_t skip, uint32_t count, oz_buffer *records, uint32_t at)
{
    if (count == 0)
        return;
    oz_cl *cl = oz_cl_of(backend);
    uint32_t chunks = oz_chunk_count(selection->matrix.rows, selection->matrix.bins);
    oz_cl_kernel *kernel = kernel_named(cl, "compact_chunks");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, chunks), SELECTION(selection), oz_cl_buffer(offsets),
                 oz_cl_uint(skip), oz_cl_uint(count), oz_cl_buffer(records), oz_cl_uint(at));
}

static void sort(oz_backend *backend, oz_buffer *records, uint32_t count, oz_buffer *scratch)
{
    if (count < 2)
        return;
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "sort_runs");
    size_t first_run = oz_cl_group_size(kernel, FIRST_RUN);

    /* Each merge changes sides, and the last must end in `records`. */
    oz_buffer *sides[] = {records, scratch};
    unsigned side = 0;
    for (size_t run = first_run; run < count; run *= 2)
        side ^= 1;
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(OZ_CEIL_DIV(count, first_run), first_run),
                 oz_cl_buffer(records), oz_cl_uint(count), oz_cl_buffer(sides[side]));
    kernel = kernel_named(cl, "merge_runs");
    for (size_t run = first_run; run < count; run *= 2, side ^= 1)
        OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, count), oz_cl_buffer(sides[side]),
                     oz_cl_uint(count), oz_cl_uint((uint32_t)run), oz_cl_buffer(sides[side ^ 1]));
}

static void path_sums(oz_backend *backend, const oz_matrix *matrix, const oz_buffer *paths,
                      uint32_t count, oz_buffer *sums)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "sum_paths");
    OZ_CL_LAUNCH(cl, kernel, groups_of(kernel, count), OZ_CL_MATRIX(matrix), oz_cl_buffer(paths),
                 oz_cl_buffer(sums));
}

static void warm_cells(oz_backend *backend, const oz_matrix *matrix, oz_patch patch,
                       float threshold, oz_buffer *bits)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "mark_warm_cells");
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, (size_t)patch.rows * patch.words),
                 OZ_CL_MATRIX(matrix), oz_cl_uint(patch.row), oz_cl_uint(patch.rows),
                 oz_cl_uint(patch.word), oz_cl_uint(patch.words), oz_cl_float(threshold),
                 oz_cl_buffer(bits));
}

const oz_select_ops oz_cl_select_ops = {
    .tally = tally,
    .prefix_sum = prefix_sum,
    .compact = compact,
    .sort = sort,
    .path_sums = path_sums,
    .warm_cells = warm_cells,
};
