#include <math.h>

#include "compute/level_support.h"

typedef struct {
    uint32_t rows, bins;
    oz_grouping grouping;
} level_shape;

#define TINY_SHAPES 4 /* the first ones suit an interpreter */

static const level_shape shapes[] = {
    {1, 1, {1, 1}},     {70, 3, {4, 3}},      {5, 65, {1, 8}},     {33, 300, {2, 1}},
    {2, 63, {3, 32}},   {31, 3640, {1, 32}},  {9, 1024, {1, 32}},  {4099, 1, {64, 1}},
    {4099, 65, {1, 1}}, {1025, 63, {100, 7}}, {130, 3640, {7, 5}}, {3, (1 << 20) + 1, {2, 31}}};

static const float rough_scale = 1.9F;
static const float clip = 4;
static const oz_gain_rule gain_rule = {.spread = 1.25F, .dip = 1.12F};

/* ---- Operations on rows of power ---- */

typedef struct {
    host_matrix matrix;
    oz_row_health *health;
    oz_grouping grouping;
} power_rows;

/* Some rows never varied, in runs that fill whole strata too. The counts add up to over 2^32. */
static oz_row_health *make_health(uint32_t rows, uint64_t *seed)
{
    oz_row_health *health = test_memory(rows * sizeof *health);
    for (uint32_t row = 0; row < rows; row++) {
        const bool silent =
            (row > rows / 2 && row <= rows / 2 + rows / 8) || (rows > 3 && level_once_in(seed, 7));
        health[row] = (oz_row_health){
            .clipped = (uint32_t)test_random(seed), .invalid = UINT32_MAX - row, .varied = !silent};
    }
    return health;
}

static float make_cell(const host_matrix *matrix, uint32_t row, uint32_t bin, uint64_t *seed)
{
    if (bin % 101 == 40)
        return 0;
    if (matrix->gains[row] == 0)
        return bin % 2 ? 0 : matrix->level[bin];
    double power = -log(test_uniform(seed));
    if (bin % 37 == 20)
        power = 1e3 * (1 + power); /* a line, above the clip in every row */
    else if (level_once_in(seed, 50))
        power *= 100;
    if (fabs(power / clip - 1) < 1e-5)
        power = 1;
    return (float)(power * matrix->gains[row] * matrix->level[bin]);
}

/* Single cells, a single bin, and a band so wide that it carries the running median. */
static void spoil(const host_matrix *matrix, uint64_t *seed)
{
    for (size_t i = 0; i < (size_t)matrix->rows * matrix->bins; i++) {
        const size_t bin = i % matrix->bins;
        if (bin == 30 || (bin >= 200 && bin < 220) || level_once_in(seed, 200))
            matrix->values[i] = level_once_in(seed, 2) ? NAN : INFINITY;
        else if (bin >= 250 && bin < 270)
            matrix->values[i] = 0;
    }
}

/* Even indices give each shape finite values, and odd ones spoil them. */
/* An odd index spoils them. */
static power_rows make_rows_of(const level_shape *shape, int index)
{
    uint64_t seed = (uint64_t)index + 1;
    const host_matrix matrix = {level_floats((size_t)shape->rows * shape->bins),
                                level_floats(shape->rows), level_floats(shape->bins), shape->rows,
                                shape->bins};
    for (uint32_t bin = 0; bin < matrix.bins; bin++)
        matrix.level[bin] = (float)(0.01 * exp(3 * sin(bin / 90.0)));
    for (uint32_t row = 0; row < matrix.rows; row++) {
        matrix.gains[row] = row % 11 == 2 ? 0 : (float)(0.5 + test_uniform(&seed));
        for (uint32_t bin = 0; bin < matrix.bins; bin++)
            matrix.values[(size_t)row * matrix.bins + bin] = make_cell(&matrix, row, bin, &seed);
    }
    if (index % 2)
        spoil(&matrix, &seed);
    return (power_rows){matrix, make_health(matrix.rows, &seed), shape->grouping};
}

static power_rows make_rows(int index)
{
    return make_rows_of(&shapes[index / 2], index);
}

static oz_matrix upload_matrix(const host_matrix *host)
{
    return (oz_matrix){level_upload(host->values, (size_t)host->rows * host->bins), host->rows,
                       host->bins, level_upload(host->gains, host->rows),
                       level_upload(host->level, host->bins)};
}

static void call_rough_level(oz_backend *backend, const void *input, oz_buffer **outputs,
                             oz_buffer *scratch)
{
    const power_rows *rows = input;
    const oz_matrix matrix = upload_matrix(&rows->matrix);
    const oz_buffer *health = test_upload(rows->health, matrix.rows * sizeof *rows->health);
    backend->level->rough_level(backend, &matrix, health, rough_scale, outputs[0], scratch);
}

static void check_rough_level(const power_rows *rows)
{
    const host_matrix *matrix = &rows->matrix;
    level_job job = {.call = call_rough_level,
                     .input = rows,
                     .scratch_bytes = oz_level_scratch(matrix->rows, matrix->bins),
                     .output_bytes = {matrix->bins * sizeof(float)}};
    if (level_run(&job))
        level_expect("level", job.outputs[0],
                     reference_rough_level(matrix, rows->health, rough_scale), matrix->bins, NULL);
}

START_TEST(finds_a_rough_level)
{
    const power_rows rows = make_rows(_i);
    check_rough_level(&rows);
}

static void call_row_means(oz_backend *backend, const void *input, oz_buffer **outputs,
                           oz_buffer *scratch)
{
    (void)scratch;
    const power_rows *rows = input;
    const oz_matrix matrix = upload_matrix(&rows->matrix);
    backend->level->row_means(backend, &matrix, rows->grouping, outputs[0]);
}

static void check_row_means(const power_rows *rows)
{
    const oz_grouping grouping = rows->grouping;
    const size_t count =
        (size_t)OZ_CEIL_DIV(rows->matrix.rows, grouping.group_rows) * grouping.parts;
    level_job job = {
        .call = call_row_means, .input = rows, .output_bytes = {count * sizeof(float)}};
    if (level_run(&job))
        level_expect("means", job.outputs[0], reference_row_means(&rows->matrix, grouping), count,
                     NULL);
}

START_TEST(averages_parts_of_groups)
{
    const power_rows rows = make_rows(_i);
    check_row_means(&rows);
}

START_TEST(averages_whole_rows_without_a_level)
{
    power_rows rows = make_rows(2 * _i);
    rows.matrix.gains = rows.matrix.level = NULL;
    rows.grouping = (oz_grouping){1, 1};
    check_row_means(&rows);
}

static void call_quiet_means(oz_backend *backend, const void *input, oz_buffer **outputs,
                             oz_buffer *scratch)
{
    const oz_matrix matrix = upload_matrix(input);
    backend->level->quiet_means(backend, &matrix, clip, &(oz_profile){outputs[0], outputs[1]},
                                scratch);
}

static void check_quiet_means(const host_matrix *matrix)
{
    const size_t bytes = matrix->bins * sizeof(float);
    level_job job = {.call = call_quiet_means,
                     .input = matrix,
                     .scratch_bytes = oz_level_scratch(matrix->rows, matrix->bins),
                     .output_bytes = {bytes, bytes}};
    if (!level_run(&job))
        return;
    const expected_profile expected = reference_quiet_means(matrix, clip);
    level_expect("counts", job.outputs[1], expected.counts, matrix->bins, NULL);
    level_expect("means", job.outputs[0], expected.means, matrix->bins, NULL);
}

START_TEST(averages_quiet_cells)
{
    const power_rows rows = make_rows(_i);
    check_quiet_means(&rows.matrix);
}

/* Each work-item of a GPU then takes several chunks. */
START_TEST(averages_quiet_cells_of_a_band_that_fills_the_device)
{
    const oz_backend *backend = test_open();
    if (!backend)
        return;
    const level_shape shape = {70, 1024 * backend->info.compute_units, {1, 1}};
    const power_rows rows = make_rows_of(&shape, 1);
    check_quiet_means(&rows.matrix);
}

START_TEST(counts_a_cell_at_the_clip_as_quiet)
{
    float values[] = {clip, 1, 2 * clip};
    float ones[] = {1, 1, 1};
    check_quiet_means(&(host_matrix){values, ones, ones, 3, 1});
}

START_TEST(has_a_level_when_every_row_is_dead)
{
    const power_rows rows = make_rows(5);
    for (uint32_t row = 0; row < rows.matrix.rows; row++) {
        rows.matrix.gains[row] = 0;
        rows.health[row].varied = 0;
    }
    check_rough_level(&rows);
    check_quiet_means(&rows.matrix);
}

/* ---- Gains ---- */

typedef struct {
    uint32_t rows;
    oz_grouping grouping;
    float *means;
    oz_row_health *health;
} part_means;

#define TINY_GAIN_SHAPES 4

static const struct {
    uint32_t rows;
    oz_grouping grouping;
} gain_shapes[] = {{1, {1, 1}},     {3, {2, 32}},    {65, {1, 3}},   {601, {2, 8}},
                   {2, {1, 4}},     {63, {64, 31}},  {4099, {1, 1}}, {4099, {1, 32}},
                   {5000, {3, 13}}, {70001, {16, 8}}};

/* A gain for the whole band, with some parts far above it, some below, and now and then a fault. */
static void make_group(float *means, uint32_t parts, uint64_t *seed)
{
    static const double gains[] = {1, 1, 1, 1, 1.07, 0.85, 0.6, 0.1, 1.4, 1.7, 30};
    static const float faults[] = {NAN, INFINITY, 0};
    const double gain = gains[test_random(seed) % OZ_COUNT(gains)];
    const uint64_t rarity = UINT64_C(2) << test_random(seed) % 6;
    const bool silent = level_once_in(seed, 15);
    for (uint32_t part = 0; part < parts; part++) {
        double mean = gain * (1 + 0.03 * test_normal(seed));
        if (level_once_in(seed, rarity))
            mean *= 1 + 3 * test_uniform(seed);
        else if (level_once_in(seed, 12))
            mean *= test_uniform(seed);
        means[part] = silent && part % 2 == 0 ? 0 : (float)mean;
    }
    if (level_once_in(seed, 10)) {
        const float fault = faults[test_random(seed) % OZ_COUNT(faults)];
        means[test_random(seed) % parts] = fault;
    }
}

static size_t count_parts(const part_means *parts)
{
    return (size_t)OZ_CEIL_DIV(parts->rows, parts->grouping.group_rows) * parts->grouping.parts;
}

static void call_row_gains(oz_backend *backend, const void *input, oz_buffer **outputs,
                           oz_buffer *scratch)
{
    const part_means *parts = input;
    backend->level->row_gains(backend, level_upload(parts->means, count_parts(parts)),
                              test_upload(parts->health, parts->rows * sizeof *parts->health),
                              parts->rows, parts->grouping, gain_rule,
                              &(oz_gains){outputs[0], outputs[1], outputs[2]}, outputs[3], scratch);
}

START_TEST(judges_the_gains_of_rows)
{
    uint64_t seed = (uint64_t)_i + 1;
    const uint32_t rows = gain_shapes[_i].rows;
    const oz_grouping grouping = gain_shapes[_i].grouping;
    part_means parts = {rows, grouping, NULL, make_health(rows, &seed)};
    parts.means = level_floats(count_parts(&parts));
    for (size_t first = 0; first < count_parts(&parts); first += grouping.parts)
        make_group(parts.means + first, grouping.parts, &seed);
    const size_t bytes = rows * sizeof(float);
    level_job job = {.call = call_row_gains,
                     .input = &parts,
                     .scratch_bytes = oz_level_scratch(rows, grouping.parts),
                     .output_bytes = {bytes, bytes, bytes, sizeof(oz_row_totals)}};
    if (!level_run(&job))
        return;

    const expected_gains expected =
        reference_row_gains(parts.means, parts.health, rows, grouping, gain_rule);
    if (rows > 600 && grouping.parts > 1) {
        ck_assert_uint_eq(expected.reached, GROUP_EVERY_BRANCH);
        ck_assert_uint_gt(expected.totals.clipped, UINT32_MAX);
    }
    level_expect("own", job.outputs[0], expected.own, rows, NULL);
    level_expect("quiet", job.outputs[1], expected.quiet, rows, NULL);
    level_expect("steady", job.outputs[2], expected.steady, rows, NULL);
    const oz_row_totals *totals = job.outputs[3];
    ck_assert_uint_eq(totals->clipped, expected.totals.clipped);
    ck_assert_uint_eq(totals->invalid, expected.totals.invalid);
    ck_assert_uint_eq(totals->dead_rows, expected.totals.dead_rows);
    ck_assert_uint_eq(totals->unsteady_rows, expected.totals.unsteady_rows);
}

/* ---- Middle spikes ---- */

typedef struct {
    uint32_t rows, bins;
    oz_comb comb;
    float *values;
} spiked_rows;

static void call_mend_teeth(oz_backend *backend, const void *data, oz_buffer **outputs,
                            oz_buffer *scratch)
{
    (void)scratch;
    const spiked_rows *input = data;
    backend->memory->write(backend, outputs[0], 0, input->values,
                           (size_t)input->rows * input->bins * sizeof(float));
    backend->level->mend_teeth(backend, outputs[0], input->rows, input->bins, input->comb);
}

START_TEST(mends_teeth_and_nothing_else)
{
    static const spiked_rows cases[] = {
        {1, 5, {2, 5, 1, 0}, NULL}, {3, 47, {4, 8, 6, 0}, NULL}, {67, 300, {5, 96, 4, 3}, NULL}};
    spiked_rows input = cases[_i];
    const size_t cells = (size_t)input.rows * input.bins;
    uint64_t seed = cells;
    input.values = level_floats(cells);
    for (size_t i = 0; i < cells; i++)
        input.values[i] = (float)(1e10 * exp(test_normal(&seed)));
    level_job job = {
        .call = call_mend_teeth, .input = &input, .output_bytes = {cells * sizeof(float)}};
    if (!level_run(&job))
        return;
    const host_matrix matrix = {.values = input.values, .rows = input.rows, .bins = input.bins};
    level_expect("values", job.outputs[0], reference_mend_teeth(&matrix, input.comb), cells, NULL);
}

Suite *level_suite(void)
{
    Suite *suite = suite_create("level");
    for (test_device device = 0; device < TEST_ALL_DEVICES; device++) {
        TCase *tcase = test_device_case(suite, device);
        const bool tiny = device >= TEST_OCLGRIND;
        const int shape_count = tiny ? TINY_SHAPES : OZ_COUNT(shapes);
        tcase_add_loop_test(tcase, finds_a_rough_level, 0, 2 * shape_count);
        tcase_add_loop_test(tcase, averages_parts_of_groups, 0, 2 * shape_count);
        tcase_add_loop_test(tcase, averages_whole_rows_without_a_level, 0, shape_count);
        tcase_add_loop_test(tcase, averages_quiet_cells, 0, 2 * shape_count);
        if (!tiny)
            tcase_add_test(tcase, averages_quiet_cells_of_a_band_that_fills_the_device);
        tcase_add_loop_test(tcase, mends_teeth_and_nothing_else, 0, 3);
        tcase_add_test(tcase, counts_a_cell_at_the_clip_as_quiet);
        tcase_add_test(tcase, has_a_level_when_every_row_is_dead);
        tcase_add_loop_test(tcase, judges_the_gains_of_rows, 0,
                            tiny ? TINY_GAIN_SHAPES : OZ_COUNT(gain_shapes));
    }
    return suite;
}
