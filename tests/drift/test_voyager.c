/* Voyager 1 from Green Bank: its carrier, and a plateau of telemetry on each side. */
#include "drift/suites.h"
#include "search/scene.h"

enum {
    CARRIER = 1,
    LOWER = 2,
    UPPER = 4
};

static const struct {
    const char *name;
    unsigned signals;
} files[] = {{"listen/voyager/voyager_in_synthetic_noise.fil", CARRIER | LOWER | UPPER},
             {"listen/voyager/voyager_in_synthetic_noise.h5", CARRIER | LOWER | UPPER},
             {"listen/voyager/voyager_carrier.fil", CARRIER},
             {"listen/voyager/voyager_carrier.h5", CARRIER},
             {"listen/voyager/voyager_lower_sideband.fil", LOWER},
             {"listen/voyager/voyager_upper_sideband.fil", UPPER}};

static const double drift_hz_s = -0.378;

static void expect_carrier(const result *found)
{
    /* The published frequency is that of the middle of the first row. */
    const double start_hz = 8419.297028e6 - drift_hz_s * 18.2536 / 2;
    const ozma_hit *hit = only_hit(found, OZMA_TONE, start_hz, 1.5);
    ck_assert_double_eq_tol(hit->drift_hz_s, drift_hz_s, 0.003);
    ck_assert_double_eq_tol(hit->duration_s, 292.06, 0.01);
    ck_assert(hit->snr > 990 && hit->width_hz < 6 && !hit->flags);
}

static void expect_sideband(const result *found, double hz)
{
    const ozma_hit *hit = only_hit(found, OZMA_TONE, hz, 10);
    ck_assert_double_eq_tol(hit->drift_hz_s, drift_hz_s, 0.01);
    ck_assert(hit->width_hz > 400 && hit->width_hz < 600 && !hit->flags);
}

START_TEST(each_signal_is_one_hit)
{
    const size_t file = (size_t)_i / BACK_ENDS;
    const unsigned signals = files[file].signals;
    const char *path = test_data_path(files[file].name);
    scene s = make_scene(8, 0, 0);
    ozma_search_options_init(&s.options);
    if (!path || !choose_back_end(&s.device, _i % BACK_ENDS))
        return;
    const result found = search_file(&s, path, NULL);
    const size_t count = (size_t)__builtin_popcount(signals);
    assert_count(&found, count, count);
    if (signals & CARRIER)
        expect_carrier(&found);
    if (signals & LOWER)
        expect_sideband(&found, 8419.27454e6);
    if (signals & UPPER)
        expect_sideband(&found, 8419.31953e6);
}
END_TEST

START_TEST(a_far_wider_range_gives_the_same_three)
{
    const char *path = test_data_path(files[0].name);
    scene s = make_scene(8, 0, 0);
    s.options.fft_count = 0;
    s.options.max_drift_hz_s = 60;
    if (!path)
        return;
    const result found = search_file(&s, path, NULL);
    assert_count(&found, 3, 3);
    expect_carrier(&found);
}
END_TEST

Suite *drift_voyager_suite(void)
{
    Suite *suite = suite_create("drift-voyager");
    TCase *tcase = scene_case(suite, "all");
    for (int file = 0; file < (int)OZ_COUNT(files); file++)
        tcase_add_loop_test(tcase, each_signal_is_one_hit, BACK_ENDS * file,
                            BACK_ENDS * file + (file % 2 || file > 2 ? 1 : BACK_ENDS));
    tcase_add_test(tcase, a_far_wider_range_gives_the_same_three);
    return suite;
}
