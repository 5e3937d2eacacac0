/* Triplets and Gaussians on each back end, against the plain definitions. */
#include <math.h>
#include <string.h>

#include "detectors/field.h"
#include "detectors/plain.h"
#include "detectors/suites.h"

enum {
    MOST_FINDINGS = 8000
};

typedef struct {
    const field *f;
    size_t count, most; /* the visitor stops at `most` */
    uint32_t numbers[MOST_FINDINGS];
    oz_triplet triplets[MOST_FINDINGS];
    oz_gaussian gaussians[MOST_FINDINGS];
} findings;

static findings *new_findings(const field *f, size_t most)
{
    findings *found = test_memory(sizeof *found);
    found->f = f;
    found->most = most;
    return found;
}

static bool note_sighting(findings *found, const oz_sighting *sighting)
{
    found->numbers[found->count++] = field_check_sighting(found->f, sighting);
    return found->count < found->most;
}

static bool note_triplet(void *context, const oz_sighting *sighting, const oz_triplet *triplet)
{
    findings *found = context;
    found->triplets[found->count] = *triplet;
    return note_sighting(found, sighting);
}

static bool note_gaussian(void *context, const oz_sighting *sighting, const oz_gaussian *gaussian)
{
    findings *found = context;
    found->gaussians[found->count] = *gaussian;
    return note_sighting(found, sighting);
}

static bool is_near(double a, double b)
{
    return fabs(a - b) <= 1e-5 * (1 + fabs(b));
}

static oz_marks new_marks(const field *f)
{
    const size_t bytes = oz_segment_count(&f->series) * sizeof(float);
    return (oz_marks){test_upload(test_memory(bytes), bytes), test_upload(test_memory(4), 4)};
}

static size_t count_marks(const field *f, oz_marks marks)
{
    const float *values = test_download(marks.values, oz_segment_count(&f->series) * sizeof(float));
    size_t count = 0;
    for (uint32_t i = 0; i < oz_segment_count(&f->series); i++)
        count += values[i] > 0;
    ck_assert_uint_eq(*(const uint32_t *)test_download(marks.any, 4), count > 0);
    return count;
}

/* ---- Condensing ---- */

static void check_condensing(oz_backend *backend, uint32_t bins, uint32_t sum_rows, float scale)
{
    field f = field_of_noise((field_shape){1, bins - 3, 11, 1, 1, true}, bins);
    float *penalties = test_memory(bins * sizeof *penalties);
    for (uint32_t bin = 0; bin < bins; bin++)
        penalties[bin] = bin == 0 ? 2 : bin + 2 >= bins ? INFINITY : 1;
    field_upload(&f);
    const uint32_t rows = f.series.matrix.rows, points = OZ_CEIL_DIV(2 * rows, sum_rows);
    const size_t bytes = (size_t)points * bins * sizeof(float);
    oz_buffer *sums = test_blank(bytes);
    oz_condensing twice = {f.series.matrix,
                           test_upload(penalties, bins * sizeof *penalties),
                           sum_rows,
                           0,
                           2.5F,
                           scale};
    for (; twice.first_row < 2 * rows; twice.first_row += rows)
        backend->series->condense(backend, &twice, sums);

    const float *found = test_download(sums, bytes);
    for (size_t cell = 0; cell < (size_t)points * bins; cell++) {
        const size_t bin = cell % bins, first = cell / bins * sum_rows;
        double sum = 0;
        for (size_t at = first; at < OZ_MIN(first + sum_rows, 2 * (size_t)rows); at++) {
            const double gain = f.gains[at % rows], level = f.level[bin];
            if (gain == 0 || penalties[bin] > 1)
                sum += scale == 0;
            else
                sum += fmin(f.values[at % rows * bins + bin] / gain / level, 2.5) *
                       (scale > 0 ? scale * level : 1);
        }
        if (!is_near(found[cell], sum))
            ck_abort_msg("cell %zu has %g, not %g", cell, found[cell], sum);
    }
}

START_TEST(rows_are_condensed_across_calls)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    check_condensing(backend, 4, 1, 0);
    check_condensing(backend, 4099, 4, 0);
    check_condensing(backend, 37, 100, 3000);
}
END_TEST

/* ---- Triplets ---- */

/* Returns how many there are, up to `most`. */
static size_t check_triplets(oz_finder *finder, const field *f, double threshold, size_t most)
{
    findings *found = new_findings(f, most), *plain = new_findings(f, most);
    ck_assert_int_eq(oz_find_triplets(finder, &f->series, threshold, note_triplet, found), OZMA_OK);
    double *z = test_memory(f->series.points * sizeof *z);
    for (uint32_t number = 0; number < oz_segment_count(&f->series); number++) {
        field_segment(f, number, z);
        size_t more = plain_triplets(z, f->series.points, threshold, plain->triplets + plain->count,
                                     most - plain->count);
        for (; more > 0 && plain->count < most; more--)
            plain->numbers[plain->count++] = number;
    }
    ck_assert_uint_eq(found->count, plain->count);
    for (size_t i = 0; i < found->count; i++) {
        const oz_triplet *a = &found->triplets[i], *b = &plain->triplets[i];
        if (found->numbers[i] != plain->numbers[i] || a->first != b->first ||
            a->middle != b->middle || a->last != b->last || !is_near(a->peak, b->peak))
            ck_abort_msg("triplet %zu differs, in segment %u", i, plain->numbers[i]);
    }
    return found->count;
}

static size_t check_triplets_of(oz_backend *backend, field_shape shape, double threshold)
{
    field f = field_of_noise(shape, shape.points);
    field_upload(&f);
    oz_finder *finder = field_finder(backend, &f, false);
    const size_t count = check_triplets(finder, &f, threshold, MOST_FINDINGS);
    oz_finder_destroy(finder);
    return count;
}

START_TEST(triplets_in_noise_are_the_plain_ones)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    ck_assert_uint_eq(check_triplets_of(backend, (field_shape){1, 1, 1, 1, 1, false}, 1), 0);
    ck_assert_uint_gt(check_triplets_of(backend, (field_shape){2, 300, 29, 3, 1, false}, 2.5), 20);
    ck_assert_uint_gt(check_triplets_of(backend, (field_shape){3, 13, 117, 2, 3, true}, 2.2), 20);
    ck_assert_uint_gt(check_triplets_of(backend, (field_shape){1, 9, 33, 1, 70, false}, 1.1), 20);
    ck_assert_uint_gt(check_triplets_of(backend, (field_shape){1, 7, 20001, 1, 1, false}, 6), 20);
}
END_TEST

START_TEST(a_burst_is_no_triplet_but_a_wide_middle_is_two)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    field f = field_of_noise((field_shape){1, 5, 300, 1, 1, false}, 1);
    static const uint32_t highs[][5] = {
        {10, 11, 12, 13, 14}, {0, 149, 150, 299, 299}, {7, 8, 9, 11, 11}, {20, 40, 63, 63, 63}};
    for (uint32_t number = 0; number < OZ_COUNT(highs); number++)
        for (size_t i = 0; i < 5; i++)
            field_add(&f, number, highs[number][i], 60);
    for (uint32_t point = 0; point < 300; point++)
        f.values[point * f.series.matrix.bins + 5] = 0;
    field_upload(&f);
    const oz_marks marks = new_marks(&f);
    backend->series->screen_triplets(backend, &f.series, 15, marks);
    ck_assert_uint_eq(count_marks(&f, marks), 1);
    oz_finder *finder = field_finder(backend, &f, false);
    ck_assert_uint_eq(check_triplets(finder, &f, 15, MOST_FINDINGS), 2);
    oz_finder_destroy(finder);
}
END_TEST

START_TEST(a_flood_keeps_its_order_and_leaves_nothing_behind)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    /* More marks than a page holds, and more high points than a tile lists. */
    field many = field_of_noise((field_shape){1, 4200, 9, 1, 1, false}, 2);
    for (uint32_t number = 0; number < 4200; number++)
        for (uint32_t point = 0; point < 9; point += 3)
            field_add(&many, number, point + number % 3, 100);
    field dense = field_of_noise((field_shape){1, 2, 4000, 1, 1, false}, 3);
    field_upload(&many);
    field_upload(&dense);
    oz_finder *finder = oz_finder_create(backend, (oz_finder_limits){4200, 4000, 0});
    ck_assert_uint_eq(check_triplets(finder, &many, 2, 30), 30);
    ck_assert_uint_eq(check_triplets(finder, &dense, 1, 30), 30);
    ck_assert_uint_eq(check_triplets(finder, &many, 2, 4150), 4150);
    const uint64_t before = backend->statistics.bytes_from_device;
    ck_assert_uint_eq(check_triplets(finder, &many, 4, 30), 0);
    ck_assert_uint_le(backend->statistics.bytes_from_device - before, sizeof(uint32_t));
    oz_finder_destroy(finder);
}
END_TEST

START_TEST(a_series_beyond_the_limits_is_refused)
{
    oz_backend *backend = test_open();
    field f = field_of_noise((field_shape){1, 5, 30, 1, 1, false}, 1);
    field_upload(&f);
    oz_finder *finder = oz_finder_create(backend, (oz_finder_limits){4, 30, 0});
    ck_assert_int_eq(oz_find_triplets(finder, &f.series, 2, note_triplet, NULL), OZMA_ERROR_MEMORY);
    ck_assert(strstr(backend->error.message, "5 segments"));
    backend->error.status = OZMA_OK;
    oz_finder_destroy(finder);
}
END_TEST

/* ---- Gaussians ---- */

typedef struct {
    field_shape shape;
    double width, height; /* of what is added to every third segment, at heights up to this */
    oz_gaussian_rule rule;
} gaussian_case;

static const gaussian_case gaussian_cases[] = {
    {{1, 9, 33, 2, 2, true}, 2.2, 6, {NULL, 2, 0, 33, 2, 2, 0.8, 1.6, 1.7}},
    {{2, 301, 64, 1, 1, false}, 3.44, 12, {NULL, 3, 3, 58, 1, 3, 1.07, 1.42, 2.2}},
    {{1, 60, 64, 1, 1, false}, 1.2, 1e4, {NULL, 1, 1, 62, 1, 3, 1.07, 30, 0}},
    {{1, 7, 64, 1, 100, false}, 6, 1, {NULL, 6, 6, 52, 100, 0, 0, INFINITY, 0}},
    {{1, 3, 3, 1, 1, false}, 0.4, 9, {NULL, 0, 0, 3, 1, 0, 0.1, 50, 0.1}},
    {{1, 19, 1024, 1, 1, false}, 30, 9, {NULL, 30, 480, 64, 1, 3, 1, 1.1, 1.2}},
};

static void check_gaussians(oz_backend *backend, const gaussian_case *c)
{
    const uint32_t points = c->shape.points;
    double *values = test_memory(points * sizeof *values), *z = test_memory(points * sizeof *z);
    for (uint32_t d = 0; d < points; d++)
        values[d] = exp(-0.693 * d * d / (c->width * c->width));
    uint64_t seed = points;
    field f = field_of_noise(c->shape, seed);
    for (uint32_t number = 0; number < oz_segment_count(&f.series); number += 3) {
        const uint32_t centre = c->rule.first_centre + test_random(&seed) % c->rule.centres;
        const double height = c->height * test_uniform(&seed);
        for (uint32_t i = 0; i < points; i++)
            field_add(&f, number, i, height * values[i > centre ? i - centre : centre - i]);
    }
    field_upload(&f);

    oz_gaussian_rule rule = c->rule;
    oz_shape *shape = oz_shape_create(backend, values, points);
    rule.shape = shape;
    oz_finder *finder = field_finder(backend, &f, false);
    findings *found = new_findings(&f, MOST_FINDINGS);
    ck_assert_int_eq(oz_find_gaussians(finder, &f.series, &rule, note_gaussian, found), OZMA_OK);
    oz_finder_destroy(finder);

    size_t count = 0, segments = 0;
    for (uint32_t number = 0; number < oz_segment_count(&f.series); number++) {
        const size_t before = count;
        field_segment(&f, number, z);
        for (uint32_t centre = rule.first_centre; centre < rule.first_centre + rule.centres;
             centre++) {
            oz_gaussian plain;
            if (!plain_gaussian(z, points, values, &rule, centre, &plain))
                continue;
            const oz_gaussian *fit = &found->gaussians[count];
            if (found->numbers[count++] != number || fit->centre != centre ||
                !is_near(fit->amplitude, plain.amplitude) ||
                !is_near(fit->baseline, plain.baseline) || !is_near(fit->misfit, plain.misfit) ||
                !is_near(fit->flat_misfit, plain.flat_misfit) ||
                !is_near(oz_fit_gaussian(&rule, z, centre).misfit, plain.misfit))
                ck_abort_msg("of %u points, segment %u differs at %u", points, number, centre);
        }
        segments += count > before;
    }
    oz_shape_destroy(shape);
    ck_assert_uint_eq(found->count, count);
    ck_assert_msg(count > 0, "nothing passes among %u bins", c->shape.bins);

    /* The screen is hardly more generous than the rule. */
    const oz_gaussian_test test = {rule.reach,       rule.first_centre,     rule.centres,
                                   rule.weight,      rule.least_point,      rule.least_height,
                                   rule.most_misfit, rule.least_flat_misfit};
    float *floats = test_memory(points * sizeof *floats);
    for (uint32_t d = 0; d < points; d++)
        floats[d] = (float)values[d];
    const oz_marks marks = new_marks(&f);
    backend->series->screen_gaussians(backend, &f.series, &test,
                                      test_upload(floats, points * sizeof *floats), marks);
    ck_assert_uint_le(count_marks(&f, marks), segments + segments / 10 + 1);
}

START_TEST(gaussians_are_the_plain_ones)
{
    oz_backend *backend = test_open();
    for (size_t i = 0; backend && i < OZ_COUNT(gaussian_cases); i++)
        check_gaussians(backend, &gaussian_cases[i]);
}
END_TEST

START_TEST(the_kernels_keep_to_their_memory)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    ck_assert_uint_gt(check_triplets_of(backend, (field_shape){1, 9, 40, 1, 2, true}, 1.9), 0);
    check_gaussians(backend, &gaussian_cases[0]);
    check_condensing(backend, 9, 4, 0);
}
END_TEST

Suite *series_suite(void)
{
    Suite *suite = suite_create("series");
    for (test_device device = 0; device < TEST_OPENCL_SMALL; device++) {
        TCase *tcase = test_device_case(suite, device);
        tcase_add_test(tcase, rows_are_condensed_across_calls);
        tcase_add_test(tcase, triplets_in_noise_are_the_plain_ones);
        tcase_add_test(tcase, a_burst_is_no_triplet_but_a_wide_middle_is_two);
        tcase_add_test(tcase, gaussians_are_the_plain_ones);
        if (device == TEST_NATIVE || device == TEST_OPENCL)
            tcase_add_test(tcase, a_flood_keeps_its_order_and_leaves_nothing_behind);
        if (device == TEST_NATIVE)
            tcase_add_test(tcase, a_series_beyond_the_limits_is_refused);
    }
    tcase_add_test(test_device_case(suite, TEST_OPENCL_SMALL), gaussians_are_the_plain_ones);
    tcase_add_test(test_device_case(suite, TEST_OCLGRIND_SMALL), the_kernels_keep_to_their_memory);
    return suite;
}
