#include <string.h>

#include "search/scene.h"

START_TEST(ranges_and_masks_leave_signals_out)
{
    scene s = make_scene(1024, 200, 1);
    if (!choose_back_end(&s.device, _i))
        return;
    s.info.center_hz = 5e6;
    const double lines[] = {-400, -100, 100.4, 200, 400};
    for (size_t i = 0; i < OZ_COUNT(lines); i++)
        add_line(&s, lines[i], 1000, 0, 200);
    add_line(&s, 50, 500, 10, 11);
    add_line(&s, 60, 500, 100, 101);
    add_line(&s, 70, 500, 190, 191);
    add_line(&s, -120, 500, 100, 101);
    const ozma_band mask[] = {{5e6 - 130, 5e6 - 90}, {5e6 + 100.4, 5e6 + 100.4}, {1, 2}};
    s.options.mask = mask;
    s.options.mask_count = OZ_COUNT(mask);
    s.options.fmin_hz = 5e6 - 300;
    s.options.fmax_hz = 5e6 + 399;
    s.options.from_s = 20;
    s.options.to_s = 180;
    const result found = search_scene(&s);
    assert_count(&found, 2, 2);
    const ozma_hit *tone = only_hit(&found, OZMA_TONE, 5e6 + 200, 0.1);
    ck_assert(tone->time_s == 20 && tone->duration_s == 160);
    ck_assert_double_eq(only_hit(&found, OZMA_SPIKE, 5e6 + 60, 0.2)->time_s, 100);
    ck_assert(found.summary.low_hz == 5e6 - 300 && found.summary.high_hz == 5e6 + 399);
    ck_assert(found.summary.from_s == 20 && found.summary.to_s == 180);
}
END_TEST

static void assert_refused(const scene *s, ozma_status status, const char *cause)
{
    const result found = try_samples(s, s->values, 8 * 1024);
    ck_assert_int_eq(found.status, status);
    ck_assert_msg(strstr(found.error.message, cause), "'%s' lacks '%s'", found.error.message,
                  cause);
}

#define ASSERT_REFUSED(change, status, cause) \
    do {                                      \
        scene s = valid;                      \
        s.change;                             \
        assert_refused(&s, status, cause);    \
    } while (0)

START_TEST(wrong_settings_name_their_cause)
{
    const scene valid = make_scene(1024, 2, 2);
    ASSERT_REFUSED(options.fft[0] = 7, OZMA_ERROR_USAGE, "--fft must");
    ASSERT_REFUSED(options.fft[0] = (1 << 24) + 1, OZMA_ERROR_USAGE, "--fft must");
    ASSERT_REFUSED(options.fft[0] = 4096, OZMA_ERROR_USAGE, "scene: 2048 samples are too few");
    ASSERT_REFUSED(options.average = UINT32_MAX, OZMA_ERROR_USAGE, "--average");
    ASSERT_REFUSED(options.average = 1 << 22, OZMA_ERROR_USAGE, "2^31");
    ASSERT_REFUSED(options.find = 0, OZMA_ERROR_USAGE, "--find");
    ASSERT_REFUSED(options.max_drift_hz_s = -4, OZMA_ERROR_USAGE, "--max-drift");
    ASSERT_REFUSED(options.false_alarms = 0, OZMA_ERROR_USAGE, "--false-alarms");
    ASSERT_REFUSED(options.max_hits = 0, OZMA_ERROR_USAGE, "--max-hits");
    ASSERT_REFUSED(options.from_s = 2, OZMA_ERROR_USAGE, "scene: --from");
    ASSERT_REFUSED(options.fmin_hz = 1e9, OZMA_ERROR_USAGE, "-512 to 512 Hz");
    ASSERT_REFUSED(info.rate_hz = NAN, OZMA_ERROR_USAGE, "--rate");
    ASSERT_REFUSED(info.samples = 0, OZMA_ERROR_INPUT, "scene: holds no samples");
    ASSERT_REFUSED(info.channels = 2, OZMA_ERROR_INPUT, "scene: ended before one row");
}
END_TEST

START_TEST(default_lengths_suit_the_recording)
{
    const struct {
        double rate_hz;
        uint64_t samples;
        uint32_t lengths[2];
    } cases[] = {{48e3, 1 << 20, {4096}},
                 {48e3, 10000, {256}},
                 {2.4e6, OZMA_UNKNOWN_LENGTH, {4096, 1 << 17}},
                 {2.4e6, 1 << 19, {4096}},
                 {100e6, UINT64_C(1) << 33, {4096, 1 << 18}}};
    ozma_device *device = NULL;
    ozma_search *search = NULL;
    ozma_search *second = NULL;
    scene s = make_scene(8, 0, 0);
    ck_assert_int_eq(ozma_device_open(&s.device, &device, NULL), OZMA_OK);
    for (size_t i = 0; i < OZ_COUNT(cases); i++) {
        s.info.rate_hz = cases[i].rate_hz;
        s.info.samples = cases[i].samples;
        ck_assert_int_eq(ozma_search_create(device, &s.info, NULL, &search, NULL), OZMA_OK);
        ck_assert_int_eq(ozma_search_create(device, &s.info, NULL, &second, NULL),
                         OZMA_ERROR_USAGE);
        for (size_t j = 0; j < 2; j++)
            ck_assert_uint_eq(ozma_search_summary(search)->resolutions[j].fft, cases[i].lengths[j]);
        ozma_search_destroy(search);
    }
    ozma_device_close(device);
}
END_TEST

Suite *settings_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, ranges_and_masks_leave_signals_out, 0, BACK_ENDS);
    tcase_add_test(tcase, wrong_settings_name_their_cause);
    tcase_add_test(tcase, default_lengths_suit_the_recording);
    return suite;
}
