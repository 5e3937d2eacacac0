/* Searches of samples that were put together here, at one row a second and one bin a hertz. */
#include <stdlib.h>
#include <string.h>

#include "detectors/suites.h"
#include "search/scene.h"

#define TRAINS (OZMA_PULSE | OZMA_TRIPLET)
#define PATTERNS (TRAINS | OZMA_GAUSSIAN | OZMA_AUTOCORR)
#define EVERYTHING (PATTERNS | OZMA_SPIKE | OZMA_TONE)

typedef struct {
    double hz, excess;
    double start_s, period_s, length_s;
    int count;
} train;

static void add_train(scene *s, train t)
{
    for (int i = 0; i < t.count; i++)
        add_line(s, t.hz, t.excess, t.start_s + i * t.period_s,
                 t.start_s + i * t.period_s + t.length_s);
}

static void check_train(const result *found, ozma_kind kind, train t, double slack_s)
{
    const ozma_hit *hit = only_hit(found, kind, t.hz, 0.35);
    ck_assert_double_eq_tol(hit->period_s, t.period_s, 2.0 / t.count);
    ck_assert_double_eq_tol(hit->time_s, t.start_s, slack_s);
    ck_assert_double_eq_tol(hit->duration_s, (t.count - 1) * t.period_s + t.length_s, 2 * slack_s);
}

static void add_crossing(scene *s, double hz, double excess, double peak_s, double beam_s)
{
    for (int row = (int)fmax(peak_s - 2 * beam_s, 0); row < peak_s + 2 * beam_s; row++)
        add_line(s, hz, excess * exp2(-4 * pow((row + 0.5 - peak_s) / beam_s, 2)), row, row + 1);
}

/* Adds each sample to the one `delay` later, times i^turns * gain. */
static void add_echo(scene *s, size_t delay, float gain, int turns, size_t from_row, size_t to_row)
{
    for (size_t n = to_row * s->length; n-- > from_row * s->length;) {
        const float *earlier = &s->values[2 * (n - delay)];
        s->values[2 * n] += gain * (turns ? -earlier[1] : earlier[0]);
        s->values[2 * n + 1] += gain * (turns ? earlier[0] : earlier[1]);
    }
}

START_TEST(a_train_too_weak_for_spikes_is_a_pulse)
{
    scene s = make_scene(64, 500, 1);
    const train weak = {-9.2, 3.5, 3, 7.31, 1.2, 68};
    add_train(&s, weak);
    s.options.find = OZMA_SPIKE | OZMA_TRIPLET;
    result found = search_scene(&s);
    assert_count(&found, 0, 0);
    s.options.find = OZMA_SPIKE | TRAINS;
    found = search_scene(&s);
    assert_count(&found, 1, 1);
    check_train(&found, OZMA_PULSE, weak, 4 * weak.period_s);
}
END_TEST

/* Each is also spikes, triplets, harmonics, a tone and splatter, in several segments. */
START_TEST(strong_trains_are_one_hit_each)
{
    scene s = make_scene(128, 700, 2);
    const train trains[] = {{20, 300, 41.5, 23.7, 2.5, 26}, {-31.4, 60, 205, 9.13, 1, 40}};
    add_train(&s, trains[0]);
    add_train(&s, trains[1]);
    add_line(&s, 45, 2, 0, 700);
    s.options.find = EVERYTHING & ~OZMA_AUTOCORR;
    s.options.beam_s = 200;
    if (!choose_back_end(&s.device, _i))
        return;
    result found = search_scene(&s);
    assert_count(&found, 3, 3);
    check_train(&found, OZMA_PULSE, trains[0], 1.5);
    check_train(&found, OZMA_PULSE, trains[1], 1.5);
    only_hit(&found, OZMA_TONE, 45, 0.5);
}
END_TEST

START_TEST(a_line_that_is_on_half_of_the_time_is_a_pulse)
{
    scene s = make_scene(64, 1600, 12);
    const train keyed = {7, 100, 40, 150, 75, 10};
    add_train(&s, keyed);
    add_line(&s, -15, 100, 300, 800);
    s.options.find = OZMA_PULSE;
    const result found = search_scene(&s);
    assert_count(&found, 1, 1);
    ck_assert_double_eq_tol(only_hit(&found, OZMA_PULSE, 7, 0.1)->period_s, 150, 2);
    ck_assert_double_eq_tol(found.hits->time_s, 40, 16);
    ck_assert_double_eq_tol(found.hits->power, 90, 25);
}
END_TEST

START_TEST(a_drifting_line_is_no_gaussian_but_a_wide_source_is_one)
{
    scene s = make_scene(256, 400, 13);
    for (int row = 0; row < 400; row++) {
        const double excess = 1.6 * exp2(-4 * pow((row - 150) / 30.0, 2));
        add_line(&s, -100 + 0.048 * row, 50, row, row + 1);
        if (excess > 0.02)
            add_burst(&s, 20, 50, excess, row, row + 1);
    }
    s.options.find = OZMA_GAUSSIAN | TRAINS;
    s.options.beam_s = 30;
    const result found = search_scene(&s);
    assert_count(&found, 1, 1);
    const ozma_hit *hit = only_hit(&found, OZMA_GAUSSIAN, 35, 16);
    ck_assert_double_eq_tol(hit->width_hz, 31, 8);
    ck_assert_double_eq_tol(hit->time_s + hit->duration_s / 2, 150, 10);
}
END_TEST

START_TEST(a_burst_neither_makes_a_pulse_nor_hides_one)
{
    scene s = make_scene(64, 600, 3);
    const train weak = {10, 5, 2, 11.4, 1, 52};
    add_train(&s, weak);
    add_line(&s, 10, 3000, 301, 305);
    add_line(&s, -10, 3000, 200, 204);
    add_burst(&s, 20, 24, 30, 100, 130);
    uint64_t seed = 3;
    for (int i = 0; i < 14; i++) {
        const double start = 42 * i + 30 * test_uniform(&seed);
        add_line(&s, -20, 80, start, start + 2);
    }
    s.options.find = OZMA_PULSE;
    const result found = search_scene(&s);
    assert_count(&found, 1, 1);
    check_train(&found, OZMA_PULSE, weak, 3 * weak.period_s);
}
END_TEST

START_TEST(three_even_bursts_are_a_triplet)
{
    scene s = make_scene(64, 400, 4);
    const train even = {12, 40, 100, 37, 1, 3}, wide = {-20.3, 200, 251.4, 19.6, 3, 3};
    add_train(&s, even);
    add_train(&s, wide);
    static const int uneven[] = {50, 90, 137};
    for (size_t i = 0; i < 3; i++)
        add_line(&s, -5, 40, uneven[i], uneven[i] + 1);
    add_burst(&s, 24, 26, 50, 300, 325);
    s.options.find = TRAINS;
    result found = search_scene(&s);
    assert_count(&found, 2, 2);
    check_train(&found, OZMA_TRIPLET, even, 0.5);
    check_train(&found, OZMA_TRIPLET, wide, 1);

    s.options.find |= OZMA_SPIKE;
    found = search_scene(&s);
    only_hit(&found, OZMA_TRIPLET, even.hz, 4);
    ck_assert_uint_eq(hits_near(&found, -5, 1, &(const ozma_hit *){NULL}), 3);
}
END_TEST

START_TEST(a_triplet_has_the_power_of_its_bursts_where_they_are)
{
    scene s = make_scene(64, 200, 19);
    static const double rows[] = {50, 60, 71, 50, 61, 71};
    for (size_t i = 0; i < 6; i++)
        add_line(&s, i < 3 ? -16 : 16, 400, rows[i], rows[i] + 1);
    s.options.find = OZMA_TRIPLET;
    const result found = search_scene(&s);
    ck_assert_double_eq_tol(only_hit(&found, OZMA_TRIPLET, -16, 1)->power, 400, 60);
    ck_assert_double_eq_tol(only_hit(&found, OZMA_TRIPLET, 16, 1)->power, 400, 60);
}
END_TEST

START_TEST(there_is_no_cap_of_thirty)
{
    scene s = make_scene(512, 200, 5);
    for (int i = 0; i < 45; i++)
        add_train(&s, (train){-230 + 10 * i, 40, 5 + i, 20 + i % 7, 1, 3});
    s.options.find = OZMA_TRIPLET;
    const result found = search_scene(&s);
    assert_count(&found, 45, 45);
}
END_TEST

START_TEST(only_the_beams_shape_is_a_gaussian)
{
    scene s = make_scene(128, 900, 6);
    add_crossing(&s, 17, 2.5, 400, 60);
    add_crossing(&s, -40.3, 200, 130, 66);
    add_line(&s, 30, 10, 200, 260);
    add_line(&s, 40, 10, 450, 900);
    add_line(&s, 50, 10, 0, 900);
    add_line(&s, -10, 2000, 700, 702);
    add_crossing(&s, -20, 50, 500, 12);
    s.options.find = OZMA_GAUSSIAN;
    s.options.beam_s = 60;
    result found = search_scene(&s);
    assert_count(&found, 2, 2);
    const ozma_hit *weak = only_hit(&found, OZMA_GAUSSIAN, 17, 0.35);
    ck_assert_double_eq_tol(weak->time_s + weak->duration_s / 2, 400, 12);
    ck_assert(isnan(weak->period_s));

    s.options.find = OZMA_GAUSSIAN | OZMA_SPIKE | OZMA_TONE;
    found = search_scene(&s);
    const ozma_hit *strong = only_hit(&found, OZMA_GAUSSIAN, -40.3, 5);
    ck_assert_double_eq_tol(strong->freq_hz, -40.3, 0.1);
    ck_assert_double_eq_tol(strong->time_s, 97, 5);
    ck_assert_double_eq_tol(strong->duration_s, 66, 7);
    only_hit(&found, OZMA_TONE, 50, 1);
}
END_TEST

START_TEST(an_echo_is_found_at_its_delay)
{
    scene s = make_scene(4096, 24, 7);
    add_echo(&s, 613, 0.3F, 0, 5, 9);
    add_echo(&s, 200, 0.5F, 1, 15, 18);
    add_line(&s, 300.4, 1e5, 0, 24);
    add_line(&s, -1000, 1e3, 0, 24);
    add_burst(&s, 500, 700, 30, 11, 12);
    s.options.find = OZMA_AUTOCORR;
    if (!choose_back_end(&s.device, _i))
        return;
    const result found = search_scene(&s);
    assert_count(&found, 2, 2);
    for (size_t i = 0; i < 2; i++) {
        const ozma_hit *hit = &found.hits[i];
        const bool is_first = hit->time_s < 10;
        ck_assert_int_eq(hit->kind, OZMA_AUTOCORR);
        ck_assert_double_eq_tol(hit->period_s * 4096, is_first ? 613 : 200, 0.51);
        ck_assert_double_eq(hit->time_s, is_first ? 5 : 15);
        ck_assert_double_eq(hit->duration_s, is_first ? 4 : 3);
    }
}
END_TEST

/* Random signs, each for `symbol` samples, on a carrier. */
static void add_keying(scene *s, double hz, float amplitude, size_t symbol, size_t from_row,
                       size_t to_row)
{
    uint64_t seed = 5;
    for (size_t n = from_row * s->length; n < to_row * s->length; n++) {
        if (n % symbol == 0 && test_uniform(&seed) < 0.5)
            amplitude = -amplitude;
        s->values[2 * n] += amplitude * (float)cos(2 * M_PI * hz * (double)n / s->length);
        s->values[2 * n + 1] += amplitude * (float)sin(2 * M_PI * hz * (double)n / s->length);
    }
}

START_TEST(random_keying_is_no_echo_and_hides_none)
{
    scene s = make_scene(8192, 96, 14);
    add_keying(&s, 750, 1, 13, 0, 96);
    s.options.find = OZMA_AUTOCORR;
    result found = search_scene(&s);
    assert_count(&found, 0, 0);
    add_echo(&s, 1500, 0.6F, 0, 40, 44);
    found = search_scene(&s);
    assert_count(&found, 1, 1);
    ck_assert_double_eq_tol(found.hits->period_s * 8192, 1500, 4);
}
END_TEST

START_TEST(a_long_burst_of_noise_is_no_pulse)
{
    scene s = make_scene(512, 1200, 15);
    add_burst(&s, -100, 100, 10, 350, 650);
    s.options.find = OZMA_PULSE;
    const result found = search_scene(&s);
    assert_count(&found, 0, 0);
}
END_TEST

START_TEST(a_wide_burst_is_one_hit_but_hides_no_brighter_train)
{
    scene s = make_scene(512, 320, 16);
    add_burst(&s, -60, 60, 10, 100, 180);
    s.options.find = TRAINS | OZMA_GAUSSIAN;
    s.options.beam_s = 40;
    result found = search_scene(&s);
    assert_count(&found, 0, 1);
    scene outshone = make_scene(512, 320, 17);
    add_burst(&outshone, -60, 60, 10, 100, 180);
    add_train(&outshone, (train){-30, 400, 102, 6.3, 1, 12});
    add_train(&outshone, (train){30, 300, 104, 5.1, 1, 14});
    outshone.options.find = OZMA_PULSE;
    found = search_scene(&outshone);
    only_hit(&found, OZMA_PULSE, -30, 1);
    only_hit(&found, OZMA_PULSE, 30, 1);
}
END_TEST

/* Found with twice the excess that the limit says, and not with two fifths of it. */
START_TEST(the_stated_limit_of_triplets_holds)
{
    scene s = make_scene(64, 1600, 18);
    s.options.find = OZMA_TRIPLET;
    s.options.average = 16;
    const ozma_resolution limits = search_scene(&s).summary.resolutions[0];
    ck_assert(isnan(limits.pulse_power) && isnan(limits.autocorr_power));
    add_train(&s, (train){12, 2 * (limits.triplet_power - 1), 480, 160, 16, 3});
    add_train(&s, (train){-12, 0.4 * (limits.triplet_power - 1), 480, 160, 16, 3});
    const result found = search_scene(&s);
    assert_count(&found, 1, 1);
    only_hit(&found, OZMA_TRIPLET, 12, 0.5);
}
END_TEST

START_TEST(two_tones_in_one_bin_are_no_pulse)
{
    scene s = make_scene(64, 1024, 8);
    add_line(&s, 10.1, 20, 0, 1024);
    add_line(&s, 10.93, 20, 0, 1024);
    s.options.fft[s.options.fft_count++] = 1024;
    s.options.find = OZMA_PULSE | OZMA_TONE;
    const result found = search_scene(&s);
    assert_count(&found, 1, 2);
    for (size_t i = 0; i < found.count; i++)
        ck_assert_int_eq(found.hits[i].kind, OZMA_TONE);
}
END_TEST

START_TEST(masks_and_silence_make_no_pattern)
{
    scene s = make_scene(256, 300, 9);
    add_train(&s, (train){20, 100, 3, 9.5, 1, 30});
    for (int row = 10; row < 300; row += 20)
        scale_samples(&s, 0, row, row + 8);
    const ozma_band mask = {-40, 60};
    s.options.mask = &mask;
    s.options.mask_count = 1;
    s.options.find = PATTERNS;
    const result found = search_scene(&s);
    assert_count(&found, 0, 0);
}
END_TEST

/* Its spans are short, so its segments are put together from many tiles. */
START_TEST(a_stream_reports_patterns_as_it_goes)
{
    scene s = make_scene(64, 700, 10);
    const train triplet = {12, 60, 100, 17, 1, 3};
    add_train(&s, triplet);
    add_train(&s, (train){-20, 30, 2, 6.2, 1, 112});
    add_crossing(&s, 25, 40, 333, 64);
    const size_t bytes = s.info.samples * 2 * sizeof(float);
    s.info.samples = OZMA_UNKNOWN_LENGTH;
    s.options.find = TRAINS | OZMA_GAUSSIAN;
    s.options.beam_s = 64;
    s.piece_bytes = 5000;
    const result found = try_samples(&s, s.values, bytes);
    ck_assert_msg(found.status == OZMA_OK, "%s", found.error.message);
    check_train(&found, OZMA_TRIPLET, triplet, 0.5);
    ck_assert_double_lt(found.delivered_s[only_hit(&found, OZMA_TRIPLET, 12, 1) - found.hits], 250);
    const ozma_hit *crossing = only_hit(&found, OZMA_GAUSSIAN, 25, 1);
    ck_assert_double_eq_tol(crossing->time_s + crossing->duration_s / 2, 333, 4);
    const size_t reports = hits_near(&found, -20, 1, &(const ozma_hit *){NULL});
    ck_assert(reports >= 7 && reports <= 14);
    assert_count(&found, reports + 2, reports + 2);
}
END_TEST

static const struct {
    ozma_kind kind;
    uint32_t length, rows, average;
    double beam_s;
} noises[] = {
    {OZMA_PULSE, 1024, 200, 1, NAN},    {OZMA_PULSE, 512, 512, 8, 256},
    {OZMA_TRIPLET, 2048, 256, 1, NAN},  {OZMA_TRIPLET, 512, 1024, 4, 200},
    {OZMA_GAUSSIAN, 2048, 256, 1, 6},   {OZMA_GAUSSIAN, 1024, 512, 1, 40},
    {OZMA_AUTOCORR, 1024, 512, 1, NAN},
};

START_TEST(noise_gives_about_the_false_alarms_asked_for)
{
    scene s = make_scene(noises[_i].length, noises[_i].rows, 100 + _i);
    s.options.find = noises[_i].kind;
    s.options.average = noises[_i].average;
    s.options.beam_s = noises[_i].beam_s;
    s.options.false_alarms = 40;
    result found = search_scene(&s);
    assert_count(&found, 15, 80);
    s.options.false_alarms = 0.01;
    found = search_scene(&s);
    assert_count(&found, 0, 0);
}
END_TEST

/* One segment in hundreds has a false alarm here, as in a real search. */
START_TEST(rare_false_pulses_keep_to_their_number)
{
    const double asked = 128;
    const unsigned scenes = 4;
    size_t count = 0;
    for (unsigned i = 0; i < scenes; i++) {
        scene s = make_scene(1024, 4096, 107 + i);
        s.options.find = OZMA_PULSE;
        s.options.beam_s = 512;
        s.options.false_alarms = asked / scenes;
        count += search_scene(&s).count;
    }
    ck_assert_double_eq_tol((double)count, asked, 2.5 * sqrt(asked));
}
END_TEST

static const struct {
    unsigned find;
    uint32_t length, rows;
    double beam_s;
    const char *words;
} refusals[] = {
    {OZMA_PULSE, 64, 11, NAN, "need 12 rows"},
    {OZMA_TRIPLET, 64, 5, 100, "need 12 rows"},
    {OZMA_GAUSSIAN, 64, 100, 1, "from 1.5 rows"},
    {OZMA_GAUSSIAN, 64, 100, 1e300, "third of the recording"},
    {OZMA_GAUSSIAN, 64, 100, -1, "above 0"},
    {OZMA_TONE, 64, 100, 10, "leaves them out"},
    {OZMA_AUTOCORR, 300, 20, NAN, "power of two"},
    {OZMA_AUTOCORR, 128, 20, NAN, "256 bins"},
};

START_TEST(what_cannot_be_sought_is_refused)
{
    scene s = make_scene(refusals[_i].length, refusals[_i].rows, 1);
    s.options.find = refusals[_i].find;
    s.options.beam_s = refusals[_i].beam_s;
    const result found = try_samples(&s, s.values, s.info.samples * 2 * sizeof(float));
    ck_assert_int_eq(found.status, OZMA_ERROR_USAGE);
    ck_assert_msg(strstr(found.error.message, refusals[_i].words), "%s", found.error.message);
}
END_TEST

START_TEST(the_memory_that_is_asked_for_is_enough)
{
    scene s = make_scene(1024, 600, 11);
    add_train(&s, (train){20, 100, 3, 9.5, 1, 60});
    s.options.find = PATTERNS;
    const result roomy = search_scene(&s);
    s.device.memory_bytes = OZ_MIB;
    const result refused = try_samples(&s, s.values, s.info.samples * 2 * sizeof(float));
    const char *needs = strstr(refused.error.message, "needs ");
    ck_assert(refused.status == OZMA_ERROR_MEMORY && needs);
    s.device.memory_bytes = strtoull(needs + strlen("needs "), NULL, 10) * OZ_MIB;
    s.piece_bytes = 77777;
    const result tight = search_scene(&s);
    ck_assert_uint_le(tight.summary.peak_device_bytes, s.device.memory_bytes);
    assert_same_hits(&roomy, &tight);
}
END_TEST

Suite *patterns_suite(void)
{
    Suite *suite = suite_create("patterns");
    TCase *tcase = scene_case(suite, "signals");
    tcase_add_test(tcase, a_train_too_weak_for_spikes_is_a_pulse);
    tcase_add_loop_test(tcase, strong_trains_are_one_hit_each, 0, BACK_ENDS);
    tcase_add_test(tcase, a_line_that_is_on_half_of_the_time_is_a_pulse);
    tcase_add_test(tcase, a_drifting_line_is_no_gaussian_but_a_wide_source_is_one);
    tcase_add_test(tcase, a_burst_neither_makes_a_pulse_nor_hides_one);
    tcase_add_test(tcase, three_even_bursts_are_a_triplet);
    tcase_add_test(tcase, a_triplet_has_the_power_of_its_bursts_where_they_are);
    tcase_add_test(tcase, there_is_no_cap_of_thirty);
    tcase_add_test(tcase, only_the_beams_shape_is_a_gaussian);
    tcase_add_loop_test(tcase, an_echo_is_found_at_its_delay, 0, BACK_ENDS);
    tcase_add_test(tcase, random_keying_is_no_echo_and_hides_none);
    tcase_add_test(tcase, a_long_burst_of_noise_is_no_pulse);
    tcase_add_test(tcase, a_wide_burst_is_one_hit_but_hides_no_brighter_train);
    tcase_add_test(tcase, the_stated_limit_of_triplets_holds);
    tcase_add_test(tcase, two_tones_in_one_bin_are_no_pulse);
    tcase_add_test(tcase, masks_and_silence_make_no_pattern);
    tcase_add_test(tcase, a_stream_reports_patterns_as_it_goes);
    tcase_add_test(tcase, the_memory_that_is_asked_for_is_enough);
    tcase_add_loop_test(tcase, what_cannot_be_sought_is_refused, 0, OZ_COUNT(refusals));
    tcase = scene_case(suite, "noise");
    tcase_add_loop_test(tcase, noise_gives_about_the_false_alarms_asked_for, 0, OZ_COUNT(noises));
    tcase_add_test(tcase, rare_false_pulses_keep_to_their_number);
    return suite;
}
