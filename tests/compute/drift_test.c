#include <math.h>
#include <string.h>

#include "compute/drift_reference.h"
#include "compute/level_support.h"

static const oz_correlation hann = {{0.444F, 0.028F}};
static const oz_changes all_new = {0};

/* With a level it has a dead row, hidden cells, NaN and very bright cells. */
static drift_matrix make_matrix(uint32_t rows, uint32_t bins, bool has_level)
{
    uint64_t seed = (uint64_t)rows * 7919 + bins;
    drift_matrix m = {level_floats((size_t)rows * bins), NULL, NULL, rows, bins};
    for (size_t i = 0; i < (size_t)rows * bins; i++)
        m.values[i] = (float)-log(test_uniform(&seed)) - (has_level ? 0.0F : 1.0F);
    if (!has_level)
        return m;
    m.gains = level_floats(rows);
    m.level = level_floats(bins);
    for (uint32_t bin = 0; bin < bins; bin++)
        m.level[bin] = (float)(1e10 * (0.5 + test_uniform(&seed)));
    for (uint32_t row = 0; row < rows; row++) {
        m.gains[row] = row == 2 ? 0 : (float)(0.5 + test_uniform(&seed));
        for (uint32_t bin = 0; bin < bins; bin++) {
            const float oddities[] = {-1, -0.0F, NAN, 300};
            const uint64_t pick = test_random(&seed) % 200;
            m.values[(size_t)row * bins + bin] *=
                (pick < 4 ? oddities[pick] : 1) * m.level[bin] * (row == 2 ? 1 : m.gains[row]);
        }
    }
    return m;
}

static oz_matrix upload(const drift_matrix *m)
{
    return (oz_matrix){level_upload(m->values, (size_t)m->rows * m->bins), m->rows, m->bins,
                       level_upload(m->gains, m->rows), level_upload(m->level, m->bins)};
}

static void expect_near(const char *name, size_t index, double found, double expected)
{
    if (!(fabs(found - expected) <= 1e-4 * (fabs(expected) + 1)))
        ck_abort_msg("%s %zu: %.9g, not %.9g", name, index, found, expected);
}

/* ---- The level ---- */

/* The first suits an interpreter. */
static const struct {
    oz_sections sections;
    uint32_t block_bins, is_cutout;
} bands[] = {{{331, 7, 250}, 3, 0},
             {{61, 61, 61}, 2, 1},
             {{1, 1, 1}, 2, 0},
             {{9001, 1500, 4096}, 16, 0},
             {{40003, 40003, 40003}, 64, 0}};

typedef struct {
    oz_sections sections;
    oz_broad_rule rule;
    float *means, *fine;
} level_input;

static void call_level(oz_backend *backend, const void *input, oz_buffer **out, oz_buffer *scratch)
{
    const level_input *in = input;
    backend->drift->broad_level(backend, level_upload(in->means, in->sections.bins),
                                level_upload(in->fine, in->sections.bins), in->sections, &in->rule,
                                out[0], scratch);
}

START_TEST(finds_a_broad_level)
{
    const uint32_t bins = bands[_i].sections.bins;
    const uint32_t width = bands[_i].block_bins;
    const float deviation = 0.01F / sqrtf((float)width);
    const level_input in = {
        bands[_i].sections,
        {width, bands[_i].is_cutout, 1.04F, 1.001F, deviation, deviation * deviation, 0.05F},
        level_floats(bins),
        level_floats(bins)};
    uint64_t seed = 3;
    for (uint32_t bin = 0; bin < bins; bin++) {
        const double ripple = bin > 0.8 * bins ? 0.03 * sin(bin / (2.0 * width)) : 0;
        const double level = 1e9 * (bin > 0.55 * bins ? 2 + ripple : 1);
        in.fine[bin] = (float)(level * (bin % 97 == 5 ? 7 : 1 + 0.002 * test_normal(&seed)));
        in.means[bin] =
            (float)(level * (level_once_in(&seed, 50) ? 9 : 1 + 0.01 * test_normal(&seed)));
    }
    level_job job = {call_level, &in, oz_broad_scratch(bins), {bins * sizeof(float)}};
    if (!level_run(&job))
        return;
    double *expected = test_memory(bins * sizeof *expected);
    bool *tied = test_memory(bins);
    for (uint32_t i = 0; i < oz_section_count(in.sections); i++) {
        const oz_bin_run run = oz_section_at(in.sections, i);
        reference_broad_level(in.means + run.first, in.fine + run.first, run.end - run.first,
                              &in.rule, expected + run.first, tied + run.first);
    }
    level_expect("level", job.outputs[0], expected, bins, tied);
}
END_TEST

/* ---- Trees ---- */

START_TEST(sums_pairs_of_columns)
{
    const uint32_t shapes[][2] = {{5, 131}, {1, 1}, {3, 2}, {70, 515}, {4, 12289}};
    const drift_matrix m = make_matrix(shapes[_i / 2][0], shapes[_i / 2][1], _i % 2);
    const size_t columns = (m.bins + 1) / 2;
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_matrix matrix = upload(&m);
    oz_buffer *coarse = test_blank(m.rows * columns * sizeof(float));
    const oz_storey storey = {m.rows, m.rows > 4 ? 16 : 4, -3, 29, -5, m.bins + 20, 5, 2, 1};
    const size_t sums = (size_t)OZ_CEIL_DIV(m.rows, storey.radix) * storey.paths * storey.starts;
    backend->drift->tree(backend, &matrix, &storey, &all_new, test_blank(sums * sizeof(float)),
                         coarse);
    const float *found = test_download(coarse, m.rows * columns * sizeof(float));
    for (size_t i = 0; i < m.rows * columns; i++) {
        const uint32_t row = (uint32_t)(i / columns);
        const int64_t bin = 2 * (int64_t)(i % columns);
        expect_near("column", i, found[i],
                    reference_excess(&m, row, bin) + reference_excess(&m, row, bin + 1));
    }
}
END_TEST

/* Inputs, radix, first path, paths, first column, starts, margin, box and clip. Those with one set
 * are also searched for peaks. */
static const struct {
    oz_storey storey;
    uint32_t bins;
    bool has_level;
} storeys[] = {{{13, 16, -19, 30, -9, 70, 9, 2, 4}, 50, true},
               {{6, 4, -3, 6, -2, 67, 5, 0, 0}, 60, false},
               {{1, 4, -1, 2, 0, 1, 0, 1, 4}, 1, true},
               {{3, 4, -12, 24, -8, 1301, 8, 2, 4}, 1285, true},
               {{16, 16, -48, 96, -47, 2200, 47, 2, 3}, 2105, false},
               {{37, 16, -120, 130, -20, 300, 20, 1, 5}, 257, true},
               {{16, 16, 17, 37, -300, 1100, 330, 0, 0}, 800, false}};

static drift_matrix input_of(int index)
{
    const oz_storey *storey = &storeys[index].storey;
    return make_matrix(storey->inputs * (storey->box ? 1 : oz_shear_count(storey)),
                       storeys[index].bins, storeys[index].has_level);
}

START_TEST(sums_along_paths)
{
    const oz_storey *storey = &storeys[_i].storey;
    const drift_matrix m = input_of(_i);
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const size_t count =
        (size_t)OZ_CEIL_DIV(storey->inputs, storey->radix) * storey->paths * storey->starts;
    const oz_matrix matrix = upload(&m);
    oz_buffer *sums = test_blank(count * sizeof(float));
    backend->drift->tree(backend, &matrix, storey, &all_new, sums, NULL);
    const float *found = test_download(sums, count * sizeof(float));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i / storey->starts;
        expect_near("sum", i, found[i],
                    reference_tree_sum(&m, storey, row / storey->paths,
                                       storey->first_path + (int32_t)(row % storey->paths),
                                       i % storey->starts));
    }
}
END_TEST

/* The cell must name a path that is its best, to the precision that packing leaves. */
static void expect_peak(const drift_matrix *m, const oz_storey *storey, uint32_t cell, int32_t peak)
{
    const int32_t shear = oz_first_shear(storey) + (int32_t)(cell / oz_cells_across(storey));
    const uint32_t first = cell % oz_cells_across(storey) << storey->cell_bits;
    double best = 0;
    double named = -1;
    for (uint32_t i = 0; i < storey->radix << storey->cell_bits; i++) {
        const uint32_t rest = i % storey->radix;
        const uint32_t place = i / storey->radix;
        const int32_t path = shear * (int32_t)storey->radix + (int32_t)rest;
        if ((uint32_t)(path - storey->first_path) >= storey->paths ||
            first + place >= storey->starts)
            continue;
        const double score = reference_tree_sum(m, storey, 0, path, first + place) / storey->bar;
        best = fmax(best, score);
        named = (uint32_t)(peak & OZ_PEAK_MASK) == (rest << OZ_PLACE_BITS | place) ? score : named;
    }
    const double found = (oz_float_bits){.bits = peak}.value;
    if (peak ? best < 0.9999 || fabs(found / best - 1) > 3e-4 || named / best < 1 - 3e-4
             : best > 1.0001)
        ck_abort_msg("cell %u holds %g for a path of %g, and its best is %g", cell, found, named,
                     best);
}

static const int32_t *find_peaks(oz_backend *backend, const drift_matrix *m,
                                 const oz_storey *storey, const oz_changes *changes)
{
    const size_t bytes =
        (storey->first_cell + oz_shear_count(storey) * oz_cells_across(storey)) * sizeof(int32_t);
    const oz_matrix matrix = upload(m);
    oz_buffer *cells = test_blank(bytes);
    backend->memory->clear(backend, cells, bytes);
    backend->drift->tree(backend, &matrix, storey, changes, cells, NULL);
    return (const int32_t *)test_download(cells, bytes) + storey->first_cell;
}

START_TEST(keeps_the_best_path_of_each_cell)
{
    const int single_sets[] = {0, 3, 4, 6};
    oz_storey storey = storeys[single_sets[_i]].storey;
    storey.bar = (_i ? 3.2F : 1.5F) * sqrtf((float)(storey.inputs * OZ_MAX(storey.box, 1U)));
    storey.first_cell = 3;
    storey.cell_bits = _i % 2 ? 6 : 5;
    const drift_matrix m = input_of(single_sets[_i]);
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const int32_t *peaks = find_peaks(backend, &m, &storey, &all_new);
    uint32_t raised = 0;
    for (uint32_t cell = 0; cell < oz_shear_count(&storey) * oz_cells_across(&storey); cell++) {
        expect_peak(&m, &storey, cell, peaks[cell]);
        raised += peaks[cell] != 0;
    }
    ck_assert(raised > 0 && !peaks[-1]);
}
END_TEST

START_TEST(looks_only_where_the_tile_has_changed)
{
    const oz_storey storey = {16, 16, 0, 16, -100, 6000, 100, 1, 9, 1, 0, 5};
    const drift_matrix m = make_matrix(16, 5900, false);
    uint32_t counts[48] = {0};
    for (size_t zone = 25; zone < OZ_COUNT(counts); zone++)
        counts[zone] = 1; /* zone 24 is the columns from 3072 to 3200 */
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_changes changes = {test_upload(counts, sizeof counts), OZ_COUNT(counts) - 1, 1, 120};
    const int32_t *peaks = find_peaks(backend, &m, &storey, &changes);
    for (uint32_t cell = (100 + 3072 - 120) / 32; cell <= (100 + 3200 + 120) / 32; cell++)
        expect_peak(&m, &storey, cell, peaks[cell]);
    ck_assert(!peaks[20] && !peaks[170]);
}
END_TEST

/* ---- Ridges ---- */

/* In 64ths of a bin, which floats hold exactly. Some lie partly or wholly outside. */
static oz_ridge *make_ridges(const drift_matrix *m, uint32_t count)
{
    uint64_t seed = count;
    oz_ridge *ridges = test_memory(count * sizeof *ridges);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i % 2 ? 0 : (uint32_t)(test_random(&seed) % m->rows);
        ridges[i] = (oz_ridge){.bin = (int32_t)(test_random(&seed) % (m->bins + 40)) - 20,
                               .low = (float)(test_random(&seed) % 256) / 64 - 2,
                               .width = 1 + (float)(test_random(&seed) % (i % 5 ? 200 : 6000)) / 64,
                               .slope = (float)(test_random(&seed) % 512) / 64 - 4,
                               .row = row,
                               .rows = m->rows - row};
    }
    return ridges;
}

static const uint32_t ridge_shapes[][3] = {{5, 90, 6}, {1, 1, 33}, {16, 700, 100}, {131, 300, 33}};

static void expect_sum(const drift_matrix *m, size_t index, const oz_ridge *ridge,
                       oz_ridge_sum found)
{
    const oz_ridge_sum expected = reference_ridge_sum(m, ridge, hann);
    expect_near("power of ridge", index, found.excess + found.cells,
                expected.excess + expected.cells);
    expect_near("cells of ridge", index, found.cells, expected.cells);
    expect_near("variance of ridge", index, found.variance, expected.variance);
}

START_TEST(sums_along_ridges)
{
    const drift_matrix m = make_matrix(ridge_shapes[_i][0], ridge_shapes[_i][1], true);
    const uint32_t count = ridge_shapes[_i][2];
    const oz_ridge *ridges = make_ridges(&m, count);
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_matrix matrix = upload(&m);
    oz_buffer *sums = test_blank(count * sizeof(oz_ridge_sum));
    backend->drift->ridge_sums(backend, &matrix, hann, test_upload(ridges, count * sizeof *ridges),
                               count, sums);
    const oz_ridge_sum *found = test_download(sums, count * sizeof *found);
    for (size_t i = 0; i < count; i++)
        expect_sum(&m, i, &ridges[i], found[i]);
}
END_TEST

START_TEST(climbs_to_a_line)
{
    const oz_ridge lines[] = {
        {20, 0.3F, 4.5F, 1.2F, 0, 4}, {300, 0, 41, -13.7F, 0, 19}, {900, 0, 5000, 300, 0, 2}};
    const oz_ridge line = lines[_i];
    drift_matrix m =
        make_matrix(line.rows, (uint32_t)line.bin + 2 * (uint32_t)line.width + 10, true);
    for (size_t i = 0; i < (size_t)m.rows * m.bins; i++) {
        const uint32_t row = (uint32_t)(i / m.bins);
        const double share = reference_share(&line, row, (int64_t)(i % m.bins));
        m.values[i] = (float)(m.gains[row] * m.level[i % m.bins] * (1 + 5 * share));
    }
    oz_climb climbs[] = {{line, 1e4F, 1e3F}, {line, 0.5F * line.width, 0.9F * fabsf(line.slope)}};
    for (size_t i = 0; i < OZ_COUNT(climbs); i++) {
        climbs[i].ridge.width *= 0.5F;
        climbs[i].ridge.slope *= 0.875F;
    }
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_matrix matrix = upload(&m);
    oz_buffer *buffer = test_upload(climbs, sizeof climbs);
    backend->drift->climb(backend, &matrix, hann, buffer, OZ_COUNT(climbs));
    const oz_climb *found = test_download(buffer, sizeof climbs);
    for (size_t i = 0; i < OZ_COUNT(climbs); i++)
        expect_sum(&m, i, &found[i].ridge, found[i].sum);
    const double error = 0.6 + line.width / 500;
    ck_assert_double_eq_tol(found->ridge.low, line.low, error);
    ck_assert_double_eq_tol(found->ridge.width, line.width, error);
    ck_assert_double_eq_tol(found->ridge.slope, line.slope, error / line.rows);
    ck_assert(found[1].ridge.width == climbs[1].most_width);
    ck_assert(fabsf(found[1].ridge.slope) <= climbs[1].most_slope);
}
END_TEST

static bool is_touched(const oz_ridge *ridges, uint32_t count, uint32_t row, uint32_t bin)
{
    bool touched = false;
    for (uint32_t i = 0; i < count; i++)
        touched |= reference_share(&ridges[i], row, bin) > 0;
    return touched;
}

START_TEST(hides_erases_and_shows_cells)
{
    const drift_matrix m = make_matrix(ridge_shapes[_i / 3][0], ridge_shapes[_i / 3][1], true);
    const uint32_t count = ridge_shapes[_i / 3][2];
    const oz_mark mark = (oz_mark)(_i % 3);
    const oz_ridge *ridges = make_ridges(&m, count);
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_matrix matrix = upload(&m);
    backend->drift->mark(backend, &matrix, test_upload(ridges, count * sizeof *ridges), count, mark,
                         (oz_buffer *)matrix.values);
    const oz_float_bits *found = test_download(matrix.values, sizeof(float) * m.rows * m.bins);
    for (uint32_t i = 0; i < m.rows * m.bins; i++) {
        float value = m.values[i];
        if (is_touched(ridges, count, i / m.bins, i % m.bins)) {
            if (mark == OZ_ERASE && !signbit(value))
                value = m.gains[i / m.bins] * m.level[i % m.bins];
            value = mark == OZ_SHOW ? fabsf(value) : -fabsf(value);
        }
        if (found[i].bits != (oz_float_bits){value}.bits)
            ck_abort_msg("cell %u: %g, not %g", i, found[i].value, value);
    }
}
END_TEST

Suite *drift_suite(void)
{
    Suite *suite = suite_create("drift");
    for (test_device device = 0; device < TEST_ALL_DEVICES; device++) {
        TCase *tcase = test_device_case(suite, device);
        const bool tiny = device >= TEST_OCLGRIND;
        tcase_add_loop_test(tcase, finds_a_broad_level, 0, tiny ? 1 : OZ_COUNT(bands));
        tcase_add_loop_test(tcase, sums_pairs_of_columns, tiny, tiny ? 2 : 10);
        tcase_add_loop_test(tcase, sums_along_paths, tiny, tiny ? 2 : OZ_COUNT(storeys));
        tcase_add_loop_test(tcase, keeps_the_best_path_of_each_cell, 0, tiny ? 1 : 4);
        tcase_add_loop_test(tcase, looks_only_where_the_tile_has_changed, 0, tiny ? 0 : 1);
        tcase_add_loop_test(tcase, sums_along_ridges, 0, tiny ? 1 : OZ_COUNT(ridge_shapes));
        tcase_add_loop_test(tcase, climbs_to_a_line, 0, tiny ? 1 : 3);
        tcase_add_loop_test(tcase, hides_erases_and_shows_cells, tiny, tiny ? 2 : 9);
    }
    return suite;
}
