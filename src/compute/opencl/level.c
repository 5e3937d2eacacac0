#include "compute/opencl/level.h"

#include "compute/opencl/matrix.h"
#include "core/bytes.h"

_Static_assert(OZ_STRATA <= 32 && OZ_MAX_PARTS <= 32, "the kernels rank at most 32 values");

enum {
    STRIP_BINS = 128 - 2 * OZ_MEDIAN_REACH, /* of the rough level, for one group */
    ITEMS_PER_UNIT = 1024                   /* keep a GPU busy */
};

static oz_cl_kernel *kernel_named(oz_cl *cl, const char *name)
{
    oz_cl_program *program = oz_cl_get_program(
        cl, "matrix.cl ranks.cl level.cl level_gains.cl sections.cl level_fit.cl",
        "-DLEVEL_STRATA=%d -DLEVEL_MEDIAN_REACH=%d -DLEVEL_WIDE_STRIDE=%d -DLEVEL_FIT_BLOCK=%d "
        "-DLEVEL_FIT_REACH=%d -DLEVEL_MAX_WINDOWS=%d -DLEVEL_LEAST=as_float(%uu) "
        "-DLEVEL_CROWDED_GAIN=as_float(%uu) "
        "-DLEVEL_ROUGH_BLOCK=as_float(%uu) -DLEVEL_UNEVEN_PARTS=%d -DLEVEL_STRIP=%d",
        OZ_STRATA, OZ_MEDIAN_REACH, OZ_WIDE_STRIDE, OZ_FIT_BLOCK, OZ_FIT_REACH, OZ_MAX_WINDOWS,
        oz_bits_of_float(OZ_LEAST_LEVEL), oz_bits_of_float(OZ_CROWDED_GAIN),
        oz_bits_of_float(OZ_ROUGH_BLOCK), OZ_UNEVEN_PARTS, STRIP_BINS);
    return oz_cl_get_kernel(cl, program, name);
}

/* A short row has few bins, and small groups spread them over more of the device. */
static oz_cl_grid small_groups(const oz_cl_kernel *kernel, size_t count)
{
    return oz_cl_items_by(kernel, count, 64);
}

static void mend_teeth(oz_backend *backend, oz_buffer *values, uint32_t rows, uint32_t bins,
                       oz_comb comb)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "mend_teeth");
    OZ_CL_LAUNCH(cl, kernel, small_groups(kernel, (size_t)rows * comb.count), oz_cl_buffer(values),
                 oz_cl_uint(rows), oz_cl_uint(bins), oz_cl_struct(&comb, sizeof comb));
}

static void rough_level(oz_backend *backend, const oz_matrix *matrix, const oz_buffer *health,
                        float scale, oz_buffer *level, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    (void)scratch;
    oz_cl_kernel *kernel = kernel_named(cl, "rough_level");
    const size_t size = oz_cl_group_size(kernel, STRIP_BINS + 2 * OZ_MEDIAN_REACH);
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(OZ_CEIL_DIV(matrix->bins, STRIP_BINS), size),
                 oz_cl_buffer(matrix->values), oz_cl_uint(matrix->rows), oz_cl_uint(matrix->bins),
                 oz_cl_buffer(health), oz_cl_float(scale), oz_cl_buffer(level));
}

static void row_means(oz_backend *backend, const oz_matrix *matrix, oz_grouping grouping,
                      oz_buffer *means)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "row_means");
    const uint32_t count = OZ_CEIL_DIV(matrix->rows, grouping.group_rows) * grouping.parts;
    const size_t cells = (size_t)grouping.group_rows * (matrix->bins / grouping.parts);
    const size_t team = oz_cl_group_size(kernel, OZ_CLAMP(cells / 32, (size_t)1, (size_t)256));
    const size_t size = oz_cl_group_size(kernel, 256);
    OZ_CL_LAUNCH(cl, kernel, oz_cl_groups(OZ_CEIL_DIV(count, size / team), size),
                 OZ_CL_MATRIX(matrix), oz_cl_uint(grouping.group_rows), oz_cl_uint(grouping.parts),
                 oz_cl_uint(count), oz_cl_uint((uint32_t)team), oz_cl_local(size * sizeof(float)),
                 oz_cl_buffer(means));
}

static void row_gains(oz_backend *backend, const oz_buffer *means, const oz_buffer *health,
                      uint32_t rows, oz_grouping grouping, oz_gain_rule rule, const oz_gains *gains,
                      oz_buffer *totals, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *judge = kernel_named(cl, "judge_groups");
    oz_cl_kernel *set = kernel_named(cl, "set_row_gains");
    const uint32_t groups = OZ_CEIL_DIV(rows, grouping.group_rows);
    OZ_CL_LAUNCH(cl, judge, small_groups(judge, groups), oz_cl_buffer(means),
                 oz_cl_uint(grouping.parts), oz_cl_uint(groups), oz_cl_float(rule.spread),
                 oz_cl_buffer(scratch), oz_cl_buffer(totals));
    OZ_CL_LAUNCH(cl, set, small_groups(set, rows), oz_cl_buffer(scratch), oz_cl_uint(groups),
                 oz_cl_uint(grouping.group_rows), oz_cl_float(rule.dip), oz_cl_buffer(health),
                 oz_cl_uint(rows), oz_cl_buffer(gains->own), oz_cl_buffer(gains->quiet),
                 oz_cl_buffer(gains->steady), oz_cl_buffer(totals));
}

static void quiet_means(oz_backend *backend, const oz_matrix *matrix, float clip,
                        const oz_profile *profile, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *sum = kernel_named(cl, "sum_quiet_chunks");
    oz_cl_kernel *join = kernel_named(cl, "join_quiet_chunks");
    const uint32_t chunk_rows = oz_chunk_rows(matrix->rows);
    const uint32_t chunks = OZ_CEIL_DIV(matrix->rows, chunk_rows);
    const uint32_t shares =
        matrix->bins / ITEMS_PER_UNIT < backend->info.compute_units ? chunks : 1;
    OZ_CL_LAUNCH(cl, sum, oz_cl_items(sum, (size_t)shares * matrix->bins), OZ_CL_MATRIX(matrix),
                 oz_cl_float(clip), oz_cl_uint(chunk_rows), oz_cl_uint(shares),
                 oz_cl_buffer(scratch), oz_cl_buffer(profile->means),
                 oz_cl_buffer(profile->counts));
    if (shares > 1)
        OZ_CL_LAUNCH(cl, join, small_groups(join, matrix->bins), oz_cl_buffer(scratch),
                     oz_cl_uint(chunks), oz_cl_uint(matrix->bins), oz_cl_buffer(matrix->level),
                     oz_cl_buffer(profile->means), oz_cl_buffer(profile->counts));
}

static void fit_level(oz_backend *backend, const oz_profile *profile, oz_sections sections,
                      const oz_buffer *penalties, const oz_fit_rule *rule, const oz_fit *fit,
                      oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *clean = kernel_named(cl, "clean_means");
    oz_cl_kernel *blocks = kernel_named(cl, "fit_level");
    OZ_CL_LAUNCH(cl, clean, small_groups(clean, sections.bins), oz_cl_buffer(profile->means),
                 oz_cl_struct(&sections, sizeof sections), oz_cl_float(rule->median_scale),
                 oz_cl_float(rule->clean_low), oz_cl_float(rule->clean_high),
                 oz_cl_buffer(scratch));
    const size_t block_count =
        (size_t)oz_section_count(sections) * OZ_CEIL_DIV(sections.section_bins, OZ_FIT_BLOCK);
    OZ_CL_LAUNCH(cl, blocks, oz_cl_groups(block_count, oz_cl_group_size(blocks, OZ_FIT_BLOCK)),
                 oz_cl_buffer(profile->means), oz_cl_buffer(profile->counts),
                 oz_cl_struct(&sections, sizeof sections), oz_cl_buffer(penalties),
                 oz_cl_struct(rule, sizeof *rule), oz_cl_buffer(scratch), oz_cl_buffer(fit->level),
                 oz_cl_buffer(fit->ratios), oz_cl_buffer(fit->tone_bars),
                 oz_cl_buffer(fit->cell_level), oz_cl_buffer(fit->cell_bars));
}

static void accumulate(oz_backend *backend, const oz_profile *total, const oz_profile *part,
                       uint32_t bins)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "accumulate");
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, bins), oz_cl_buffer(total->means),
                 oz_cl_buffer(total->counts), oz_cl_buffer(part->means), oz_cl_buffer(part->counts),
                 oz_cl_uint(bins));
}

const oz_level_ops oz_cl_level_ops = {.mend_teeth = mend_teeth,
                                      .rough_level = rough_level,
                                      .row_means = row_means,
                                      .row_gains = row_gains,
                                      .quiet_means = quiet_means,
                                      .fit_level = fit_level,
                                      .accumulate = accumulate};
