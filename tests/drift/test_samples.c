/* Chirps in samples, with all that a transform adds: a window's lobes, leaks and splatter. */
#include <complex.h>

#include "drift/suites.h"
#include "search/scene.h"

typedef struct {
    double hz, drift_hz_s;
    double excess; /* in its bin, were it steady */
} chirp;

static void add_chirp(scene *s, chirp c)
{
    const double amplitude = sqrt(1.5 * c.excess / s->length);
    for (size_t n = 0; n < s->info.samples; n++) {
        const double seconds = (double)n / s->length;
        const double complex value =
            amplitude * cexp(2 * M_PI * I * (c.hz + c.drift_hz_s * seconds / 2) * seconds);
        s->values[2 * n] += (float)creal(value);
        s->values[2 * n + 1] += (float)cimag(value);
    }
}

static const ozma_hit *expect_chirp(const result *found, chirp c, double seconds)
{
    const ozma_hit *hit = only_hit(found, OZMA_TONE, c.hz, 1.5 + fabs(c.drift_hz_s) / 2);
    ck_assert_double_eq_tol(hit->drift_hz_s, c.drift_hz_s, (2 + fabs(c.drift_hz_s)) / seconds);
    ck_assert_double_eq_tol(hit->duration_s, seconds, 0.07 * seconds);
    return hit;
}

START_TEST(chirps_of_any_strength_are_one_hit_each)
{
    const chirp chirps[] = {
        {-1500, 0.3, 4}, {-900, -5, 20}, {300, 2, 1e5}, {340, 2, 8}, {1400, 0, 3}};
    scene s = make_scene(4096, 40, 41);
    if (!choose_back_end(&s.device, _i))
        return;
    s.options.max_drift_hz_s = 6;
    for (size_t i = 0; i < OZ_COUNT(chirps); i++)
        add_chirp(&s, chirps[i]);
    const result found = search_scene(&s);
    assert_count(&found, OZ_COUNT(chirps), OZ_COUNT(chirps));
    for (size_t i = 0; i < OZ_COUNT(chirps); i++)
        expect_chirp(&found, chirps[i], 40);
}
END_TEST

START_TEST(leaks_and_other_lengths_belong_to_the_chirp)
{
    const chirp strong = {-300, 1.3, 1e4};
    scene s = make_scene(2048, 32, 42);
    s.options.max_drift_hz_s = 2;
    if (_i) {
        s.options.fft[s.options.fft_count++] = 512;
        s.options.fft[s.options.fft_count++] = 64;
    } else {
        s.options.window = OZMA_WINDOW_RECT;
    }
    add_chirp(&s, strong);
    const result found = search_scene(&s);
    assert_count(&found, 1, 1);
    expect_chirp(&found, strong, 32);
}
END_TEST

/* Its spans have 16 rows. */
START_TEST(a_stream_follows_a_chirp_from_span_to_span)
{
    const chirp line = {-200, 1.7, 15};
    scene s = make_scene(1024, 55, 43);
    s.options.max_drift_hz_s = 3;
    add_chirp(&s, line);
    const size_t bytes = s.info.samples * 2 * sizeof(float);
    s.info.samples = OZMA_UNKNOWN_LENGTH;
    const result found = try_samples(&s, s.values, bytes);
    assert_count(&found, 1, 1);
    expect_chirp(&found, line, 55);
}
END_TEST

START_TEST(false_alarms_hold_under_a_window)
{
    scene s = make_scene(4096, _i ? 300 : 32, 44);
    s.options.find = OZMA_TONE;
    s.options.false_alarms = 30;
    s.options.min_drift_hz_s = 1e-6;
    s.options.max_drift_hz_s = _i ? 0.1 : 8;
    const result found = search_scene(&s);
    assert_count(&found, 10, 90);
}
END_TEST

Suite *drift_samples_suite(void)
{
    Suite *suite = suite_create("drift-samples");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, chirps_of_any_strength_are_one_hit_each, 0, BACK_ENDS);
    tcase_add_loop_test(tcase, leaks_and_other_lengths_belong_to_the_chirp, 0, 2);
    tcase_add_test(tcase, a_stream_follows_a_chirp_from_span_to_span);
    tcase_add_loop_test(tcase, false_alarms_hold_under_a_window, 0, 2);
    return suite;
}
