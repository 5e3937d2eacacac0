/* Pulses on each back end, against the plain definition. */
#include <math.h>
#include <string.h>

#include "compute/series/folds.h"
#include "detectors/field.h"
#include "detectors/plain.h"
#include "detectors/suites.h"

enum {
    MOST_SEGMENTS = 512
};

/* Any function will do that grows with both. Noise stays under this one. */
static double threshold_of(const void *context, uint32_t sums, uint32_t width)
{
    (void)context;
    return sums + 6 * sqrt(sums) + 14 + log(width);
}

typedef struct {
    field_shape shape;
    uint32_t levels;
    uint32_t spans; /* the most of each range, to keep long segments quick */
} fold_case;

typedef struct {
    field f;
    oz_period_range ranges[4];
    oz_folds_spec spec;
    oz_folds *folds;
    oz_finder *finder;
    double *z, *scores, *excesses;
    double least_score;
    bool raises;
    size_t count;
    uint32_t numbers[MOST_SEGMENTS];
    oz_pulse pulses[MOST_SEGMENTS];
} trial;

/* Every other segment gets a train at one of the periods, or at a half or a quarter of that. */
static void add_trains(trial *t, uint64_t seed)
{
    const uint32_t points = t->spec.points;
    for (uint32_t number = 0; number < oz_segment_count(&t->f.series); number += 2) {
        const oz_period_range *range = &t->ranges[number / 2 % 3];
        const double period = range->longest / (range->terms - 1.0) / (1 << number / 6 % 3);
        const double phase = period * test_uniform(&seed);
        for (uint32_t i = 0; period >= 1 && phase + i * period < points; i++)
            field_add(&t->f, number, (uint32_t)(phase + i * period), 30);
    }
}

static trial *begin_trial(oz_backend *backend, const fold_case *c, bool has_trains)
{
    trial *t = test_memory(sizeof *t);
    const uint32_t points = c->shape.points;
    t->f = field_of_noise(c->shape, points);
    /* None is twice another: such folds add the same points, and rounding would pick the winner. */
    static const uint32_t terms[] = {3, 4, 5, 7};
    for (size_t i = 0; i < OZ_COUNT(terms); i++) {
        const uint32_t n = terms[i], longest = (n - 1) * points / n;
        const uint32_t spans = OZ_MIN(c->spans, longest - (n - 1) * points / (n + 1));
        t->ranges[i] = (oz_period_range){n, longest, longest + 1 - spans};
    }
    t->spec = (oz_folds_spec){points, c->levels, t->ranges, 4, threshold_of, NULL};
    if (has_trains)
        add_trains(t, points);
    field_upload(&t->f);
    const uint64_t before = backend->statistics.device_bytes;
    t->folds = oz_folds_create(backend, &t->spec);
    ck_assert_msg(t->folds, "%s", backend->error.message);
    ck_assert_uint_eq(backend->statistics.device_bytes - before, oz_folds_bytes(&t->spec));
    t->finder = field_finder(backend, &t->f, true);
    t->z = test_memory(points * sizeof(double));
    t->scores = test_memory(points * sizeof(double));
    t->excesses = test_memory(points * sizeof(double));
    return t;
}

static void end_trial(trial *t)
{
    oz_finder_destroy(t->finder);
    oz_folds_destroy(t->folds);
}

static bool note_pulse(void *context, const oz_sighting *sighting, const oz_pulse *pulse)
{
    trial *t = context;
    oz_fold_profile(&pulse->best, sighting->points, t->z);
    if (t->z[pulse->best.phase] != pulse->best.peak)
        ck_abort_msg("the profile has another peak");
    uint32_t *places = (uint32_t *)t->scores;
    oz_fold_places(&pulse->best, places);
    double sum = 0;
    for (uint32_t i = 0; i < pulse->best.sums; i++)
        sum += sighting->points[places[i]];
    if (!(fabs(sum / pulse->best.peak - 1) < 1e-12))
        ck_abort_msg("the places have another sum");
    t->numbers[t->count] = field_check_sighting(&t->f, sighting);
    t->pulses[t->count++] = *pulse;
    if (t->raises)
        t->least_score = fmax(t->least_score, pulse->best.score);
    return true;
}

static bool is_same_fold(const oz_fold *a, const oz_fold *b)
{
    return a->span == b->span && a->terms == b->terms && a->level == b->level &&
           a->sums == b->sums && a->width == b->width && a->phase == b->phase &&
           a->period == b->period && a->threshold == b->threshold &&
           fabs(a->peak / b->peak - 1) < 1e-6 && fabs(a->score - b->score) < 1e-5;
}

/* Returns how many segments are above their thresholds. */
static size_t check_pulses(trial *t, double least_score, bool raises)
{
    t->least_score = least_score;
    t->raises = raises;
    t->count = 0;
    const ozma_status status =
        oz_find_pulses(t->finder, &t->f.series, t->folds, &t->least_score, note_pulse, t);
    ck_assert_msg(status == OZMA_OK, "%s", t->folds->backend->error.message);
    size_t count = 0, above = 0;
    for (uint32_t number = 0; number < oz_segment_count(&t->f.series); number++) {
        field_segment(&t->f, number, t->z);
        const oz_pulse plain = plain_pulse(t->z, &t->spec, t->scores, t->excesses);
        if (!plain.is_above && (plain.best.score <= 0 || plain.best.score < least_score))
            continue;
        const oz_pulse *found = &t->pulses[count];
        if (t->numbers[count++] != number || !is_same_fold(&found->best, &plain.best) ||
            found->is_above != plain.is_above ||
            (plain.is_above && !is_same_fold(&found->strongest, &plain.strongest)))
            ck_abort_msg("of %u points, segment %u differs", t->spec.points, number);
        above += plain.is_above;
        least_score = raises ? fmax(least_score, plain.best.score) : least_score;
    }
    ck_assert_uint_eq(t->count, count);
    return above;
}

/* Every value of every level must have been seen, and hardly any other. */
static void check_bounds(oz_backend *backend, trial *t, bool by_excess)
{
    oz_series one = t->f.series;
    one.planes = one.bins = one.segments = 1;
    oz_fold_screen screen = t->folds->screen;
    screen.by_period = true;
    screen.by_excess = by_excess;
    const size_t bytes = screen.count * sizeof(float);
    const oz_marks marks = {test_upload(test_memory(bytes), bytes), test_upload(test_memory(4), 4)};
    oz_buffer *scratch = test_blank(backend->series->fold_scratch(backend, one.points));
    backend->series->screen_folds(backend, &one, &screen, marks, scratch);
    test_check_tail(scratch);
    const float *bounds = test_download(marks.values, bytes);
    field_segment(&t->f, 0, t->z);
    plain_pulse(t->z, &t->spec, t->scores, t->excesses);
    uint32_t tight = 0;
    for (uint32_t i = 0; i < screen.count; i++) {
        const double value = fmax(by_excess ? 1 + t->excesses[i] : t->scores[i], 0);
        if (!(bounds[i] >= value))
            ck_abort_msg("of %u points, period %u: %g under %g", one.points, i, bounds[i], value);
        tight += bounds[i] < value + 0.01;
    }
    ck_assert_uint_ge(tight, one.points > 100 ? screen.count / 2 : 0);
}

static const fold_case cases[] = {
    {{1, 1, 3, 1, 1, false}, 1, 99},      {{2, 70, 29, 3, 1, false}, 1, 99},
    {{1, 37, 58, 2, 2, true}, 6, 99},     {{2, 9, 234, 2, 1, false}, 4, 99},
    {{1, 33, 256, 1, 1, false}, 5, 99},   {{1, 11, 935, 1, 1, false}, 6, 40},
    {{1, 5, 2048, 2, 1, false}, 8, 13},   {{1, 5, 3741, 1, 1, false}, 8, 9},
    {{2, 2, 8192, 1, 1, false}, 10, 5},   {{1, 2, 14964, 2, 1, true}, 10, 5},
    {{1, 67, 12300, 1, 1, false}, 10, 1}, {{1, 2, 65536, 1, 1, false}, 13, 2},
};

START_TEST(pulses_are_the_plain_ones)
{
    oz_backend *backend = test_open();
    for (size_t i = 0; backend && i < OZ_COUNT(cases); i++) {
        trial *t = begin_trial(backend, &cases[i], true);
        const size_t above = check_pulses(t, 0.3, cases[i].shape.bins > 60);
        ck_assert(above > 0 || cases[i].shape.points < 200);
        check_bounds(backend, t, true);
        end_trial(t);
    }
}
END_TEST

START_TEST(every_period_of_noise_is_bounded)
{
    oz_backend *backend = test_open();
    static const fold_case whole[] = {{{1, 20, 117, 1, 1, false}, 3, 999},
                                      {{1, 2, 1001, 1, 1, false}, 9, 999},
                                      {{1, 1, 12501, 1, 1, false}, 11, 30}};
    for (size_t i = 0; backend && i < OZ_COUNT(whole); i++) {
        trial *t = begin_trial(backend, &whole[i], false);
        check_bounds(backend, t, false);
        check_pulses(t, 0, true);
        ck_assert_uint_gt(t->count, 0);
        const uint64_t before = backend->statistics.bytes_from_device;
        ck_assert_uint_eq(check_pulses(t, 1, false), 0);
        ck_assert_uint_le(backend->statistics.bytes_from_device - before, sizeof(uint32_t));
        end_trial(t);
    }
}
END_TEST

/* A lone point gives equal folds at all periods of the same width. */
START_TEST(the_first_of_equal_folds_wins)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    trial *t = begin_trial(backend, &(fold_case){{1, 2, 600, 1, 1, false}, 6, 999}, false);
    for (size_t point = 0; point < 600; point++)
        for (size_t bin = 1; bin <= 2; bin++)
            t->f.values[point * t->f.series.matrix.bins + bin] = point == 7 && bin == 2;
    field_upload(&t->f);
    t->spec.range_count = 1;
    t->ranges[0].shortest = 302;
    oz_folds_destroy(t->folds);
    t->folds = oz_folds_create(backend, &t->spec);
    ck_assert_uint_eq(check_pulses(t, 0.5, false), 1);
    ck_assert_uint_eq(t->pulses[0].strongest.span, 303);
    end_trial(t);
}
END_TEST

START_TEST(offsets_are_rounded_exactly)
{
    for (uint32_t terms = 3; terms <= OZ_MAX_FOLD_TERMS; terms++) {
        for (uint32_t span = 0; span <= OZ_MAX_FOLD_POINTS; span++) {
            const oz_fold_period period = oz_period_of(span, terms);
            bool is_right = oz_fold_width(period) == span / (terms - 1);
            for (uint32_t r = 0; r < terms; r++)
                is_right &=
                    oz_fold_offset(period, r) == (2 * r * span + terms - 1) / (2 * terms - 2);
            if (!is_right)
                ck_abort_msg("%u terms over %u points", terms, span);
        }
    }
}
END_TEST

START_TEST(periods_that_do_not_fit_are_refused)
{
    oz_backend *backend = test_open();
    const oz_period_range range = {3, 68, 60};
    ck_assert(!oz_folds_create(backend, &(oz_folds_spec){100, 1, &range, 1, threshold_of, NULL}));
    ck_assert(strstr(backend->error.message, "100 points"));
    backend->error.status = OZMA_OK;
}
END_TEST

START_TEST(the_kernels_keep_to_their_memory)
{
    oz_backend *backend = test_open();
    static const fold_case small[] = {{{1, 5, 260, 1, 1, false}, 8, 3},
                                      {{1, 2, 299, 1, 1, false}, 8, 1},
                                      {{1, 1, 4100, 1, 1, false}, 9, 1}};
    for (size_t i = 0; backend && i < OZ_COUNT(small); i++) {
        trial *t = begin_trial(backend, &small[i], i < 2);
        check_pulses(t, 0.9, false);
        end_trial(t);
    }
}
END_TEST

Suite *folds_suite(void)
{
    Suite *suite = suite_create("folds");
    for (test_device device = 0; device < TEST_DEVICES; device++) {
        TCase *tcase = test_device_case(suite, device);
        tcase_add_test(tcase, pulses_are_the_plain_ones);
        tcase_add_test(tcase, every_period_of_noise_is_bounded);
        tcase_add_test(tcase, the_first_of_equal_folds_wins);
        if (device == TEST_NATIVE)
            tcase_add_test(tcase, periods_that_do_not_fit_are_refused);
    }
    tcase_add_test(test_device_case(suite, TEST_OCLGRIND_SMALL), the_kernels_keep_to_their_memory);
    tcase_add_test(test_case(suite, "periods"), offsets_are_rounded_exactly);
    return suite;
}
