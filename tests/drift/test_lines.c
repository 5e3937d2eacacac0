/* Lone lines in spectrograms: every drift, width and length, and the ends of the range and band. */
#include "drift/tones.h"

static const double bin_a_row_hz_s = 0.153064;

START_TEST(smeared_tones_keep_their_snr)
{
    const double drifts[] = {0, 0.05, -0.1, 0.15, -0.3, 0.5, -1, 2, -3.7, 4, -4};
    tone tones[OZ_COUNT(drifts)];
    sky s = quiet_sky(16, 16384, 1);
    if (!choose_back_end(&s.search.device, _i))
        return;
    for (size_t i = 0; i < OZ_COUNT(drifts); i++)
        tones[i] = (tone){1000.0 + 1400.3 * (double)i, drifts[i], 50};
    const result found = expect_tones(&s, tones, OZ_COUNT(tones), 0);
    for (size_t i = 0; i < OZ_COUNT(tones); i++) {
        const ozma_hit *hit = expect_tone(&found, &s, tones[i]);
        /* A tone that moves about one bin a row is shared between two. */
        const bool is_shared = drifts[i] != 0 && fabs(drifts[i]) < 0.6;
        ck_assert_double_eq_tol(hit->snr, is_shared ? 46 : 50, is_shared ? 8 : 4);
        ck_assert_double_eq_tol(hit->drift_hz_s, drifts[i], 0.01 + 0.005 * fabs(drifts[i]));
        ck_assert_double_le(fabs(hit->drift_hz_s), 4.000001);
        ck_assert_double_lt(hit->width_hz, 2 * s.bin_hz);
    }
    ck_assert(expect_tone(&found, &s, tones[0])->drift_hz_s == 0);
}
END_TEST

START_TEST(drifts_are_right_for_any_number_of_rows)
{
    const uint32_t rows[] = {2, 3, 4, 5, 12, 16, 17, 20, 65, 200};
    const tone tones[] = {{1000, bin_a_row_hz_s, 200}, {3500, -1, 60}, {4000, 0, 30}};
    sky s = quiet_sky(rows[_i], 4096, 2);
    s.search.options.max_drift_hz_s = 1;
    const result found = expect_tones(&s, tones, OZ_COUNT(tones), 0);
    /* Counting rows in place of the steps between them would be off by one part in `rows`. */
    ck_assert_double_eq_tol(expect_tone(&found, &s, tones[0])->drift_hz_s, bin_a_row_hz_s,
                            0.4 * bin_a_row_hz_s / s.rows);
}
END_TEST

START_TEST(a_sloping_bandpass_costs_nothing)
{
    const tone tones[] = {{300, 0.7, 14},  {5000, -3, 14},    {8192 - 20, 0.4, 14},
                          {16400, -2, 14}, {20000, 0.03, 14}, {32700, -0.2, 14}};
    sky s = quiet_sky(16, 32768, 3);
    for (size_t i = 0; i < OZ_COUNT(tones); i++)
        add_tone(&s, tones[i]);
    const result flat = search_sky(&s);
    add_bandpass(&s, 2);
    for (size_t i = 0; i < (size_t)s.rows * s.bins; i++)
        s.cells[i] *= (float)(0.9 + 0.2 * (double)(i % 16384) / 16384);
    const result found = search_sky(&s);
    assert_count(&found, OZ_COUNT(tones), OZ_COUNT(tones));
    for (size_t i = 0; i < OZ_COUNT(tones); i++)
        ck_assert_double_eq_tol(expect_tone(&found, &s, tones[i])->snr,
                                expect_tone(&flat, &s, tones[i])->snr, 1.5);
}
END_TEST

/* The first two would be one line, and strong enough, if paths wrapped round. */
START_TEST(paths_end_at_the_edges_of_the_band)
{
    sky s = quiet_sky(16, 8192, 4);
    const double drift = 10 * bin_a_row_hz_s;
    s.search.options.snr = 20;
    add_tone(&s, (tone){8192 - 80, drift, 24});
    add_tone(&s, (tone){-80, drift, 24});
    const result halves = search_sky(&s);
    assert_count(&halves, 0, 0);

    s.search.options.snr = 10;
    const result found = search_sky(&s);
    assert_count(&found, 2, 2);
    expect_tone(&found, &s, (tone){8192 - 80, drift, .end_row = 8});
    expect_tone(&found, &s, (tone){-80, drift, .first_row = 8, .end_row = 16});
}
END_TEST

/* They enter during a slice of time, at whose start they are well outside the band. */
START_TEST(tones_that_enter_a_long_span_are_found)
{
    const double slope = 7;
    sky s = quiet_sky(256, 4096, 15);
    s.row_s = 1;
    const double drift = slope * s.bin_hz;
    s.search.options.max_drift_hz_s = 1.1 * drift;
    const tone tones[] = {{-slope * 102.6, drift, 30, 0, 102},
                          {4095 + slope * 62.6, -drift, 30, 0, 62}};
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

START_TEST(wide_lines_report_their_width)
{
    const tone tones[] = {{2000, 0, 30, 8},    {5000, 0.5, 30, 20},  {9000, -2, 40, 64},
                          {14000, 0, 20, 200}, {20000, 1, 100, 400}, {26000, -0.3, 3000, 30}};
    const sky s = quiet_sky(16, 32768, 5);
    const result found = expect_tones(&s, tones, OZ_COUNT(tones), 0);
    for (size_t i = 0; i < OZ_COUNT(tones); i++) {
        const ozma_hit *hit = expect_tone(&found, &s, tones[i]);
        ck_assert_double_eq_tol(hit->width_hz / s.bin_hz / tones[i].width, 1, 0.15);
        ck_assert_double_eq_tol(hit->snr / tones[i].snr, 1, 0.2);
    }
}
END_TEST

/* Its skirts bend the level around it, as a bandpass would. */
START_TEST(a_bright_plateau_with_skirts_is_found)
{
    const tone plateau = {9000, 0, 1e5, 500};
    const sky s = quiet_sky(16, 16384, 14);
    for (uint32_t cell = 0; cell < s.rows * s.bins; cell++)
        s.cells[cell] += (float)(10 / (fmax(fabs(cell % s.bins - plateau.bin) - 250, 0) + 10));
    const result found = expect_tones(&s, &plateau, 1, 0);
    ck_assert_double_eq_tol(found.hits->width_hz / s.bin_hz, 500, 40);
}
END_TEST

START_TEST(tones_that_start_or_stop_are_trimmed)
{
    const tone tones[] = {
        {1000, 1, 40, 0, 6, 16}, {3000, -0.4, 400, 0, 0, 9}, {5000, 3, 60, 0, 4, 11}};
    const sky s = quiet_sky(16, 8192, 6);
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

START_TEST(very_bright_fast_tones_are_one_hit_each)
{
    const tone tones[] = {{2000, 8, 1e5}, {9000, -16, 1e7}, {12000, 0.2, 1e6}};
    sky s = quiet_sky(16, 16384, 7);
    s.search.options.max_drift_hz_s = 30;
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

/* It lights up more paths than the tile has cells. */
START_TEST(a_bright_tone_in_a_tiny_file_is_one_hit)
{
    sky s = quiet_sky(3, 9, 13);
    s.search.options.max_drift_hz_s = 100;
    const result found = expect_tones(&s, &(tone){4, 0, 2000}, 1, 0);
    ck_assert(!found.summary.left_out_is_minimum);
}
END_TEST

START_TEST(the_range_of_drifts_is_kept_to)
{
    const tone inside[] = {{3000, -1.2, 30}, {4000, 2, 30}};
    const tone outside[] = {{1000, 0, 300}, {2000, 0.6, 300}, {6000, 3, 30}};
    sky s = quiet_sky(16, 8192, 8);
    s.search.options.min_drift_hz_s = 1;
    s.search.options.max_drift_hz_s = 2;
    for (size_t i = 0; i < OZ_COUNT(outside); i++)
        add_tone(&s, outside[i]);
    expect_tones(&s, inside, OZ_COUNT(inside), 0);
}
END_TEST

START_TEST(masks_hide_lines_until_they_leave)
{
    sky s = quiet_sky(16, 8192, 9);
    const ozma_band mask = {sky_hz(&s, 1000), sky_hz(&s, 2000)};
    s.search.options.mask = &mask;
    s.search.options.mask_count = 1;
    add_tone(&s, (tone){1200, 2, 500});
    add_tone(&s, (tone){1950, 10 * bin_a_row_hz_s, 40});
    add_tone(&s, (tone){1130, -10 * bin_a_row_hz_s, 40});
    const result found = search_sky(&s);
    assert_count(&found, 2, 2);
    expect_tone(&found, &s, (tone){1950, 10 * bin_a_row_hz_s, .first_row = 5, .end_row = 16});
    expect_tone(&found, &s, (tone){1130, -10 * bin_a_row_hz_s, .first_row = 13, .end_row = 16});
}
END_TEST

START_TEST(a_nan_on_the_path_costs_only_its_cell)
{
    const tone line = {2000, bin_a_row_hz_s, 20};
    const sky s = quiet_sky(16, 4096, 10);
    add_tone(&s, line);
    const result sound = search_sky(&s);
    *sky_cell(&s, 5, 2005) = NAN;
    *sky_cell(&s, 9, 100) = INFINITY;
    const result found = search_sky(&s);
    assert_count(&found, 1, 1);
    ck_assert_double_eq_tol(expect_tone(&found, &s, line)->snr, expect_tone(&sound, &s, line)->snr,
                            1.5);
}
END_TEST

START_TEST(many_coarse_channels_in_rising_order)
{
    sky s = make_sky(16, 256 * 512, 8, 11);
    s.bin_hz = 1.907;
    s.row_s = 2.097;
    const tone line = {128 * 512 + 4, -0.8, 200};
    add_tone(&s, line);
    add_bandpass(&s, 256);
    const result found = search_sky(&s);
    assert_count(&found, 1, 1);
    expect_tone(&found, &s, line);
}
END_TEST

/* Three spans of time, and a seam in the middle of the band that one tone crosses in each. */
START_TEST(a_line_through_spans_and_parts_is_one_hit)
{
    enum {
        ROWS = 520,
        SEAM = 20480
    };
    sky s = make_sky(ROWS, 2 * SEAM, 8, 12);
    s.row_s = 1;
    s.search.options.max_drift_hz_s = 1;
    const tone tones[] = {{SEAM - 20, 0.9, 40},
                          {SEAM + 80, -0.9, 40},
                          {SEAM - 90, 0.6, 40},
                          {5000, -0.5, 300, 0, 100, 350},
                          {9000, 0.02, 60}};
    const result found = expect_tones(&s, tones, OZ_COUNT(tones), 0);
    for (size_t i = 0; i < OZ_COUNT(tones); i++) {
        const ozma_hit *hit = expect_tone(&found, &s, tones[i]);
        ck_assert_double_eq_tol(hit->drift_hz_s, tones[i].drift_hz_s, 0.008);
        ck_assert_double_eq_tol(hit->snr / tones[i].snr, 0.9, 0.15);
    }
    ck_assert_uint_gt(found.summary.bytes_to_device,
                      (uint64_t)ROWS * (s.bins + 2048) * sizeof(float));
}
END_TEST

Suite *drift_lines_suite(void)
{
    Suite *suite = suite_create("drift-lines");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, smeared_tones_keep_their_snr, 0, BACK_ENDS);
    tcase_add_loop_test(tcase, drifts_are_right_for_any_number_of_rows, 0, 10);
    tcase_add_test(tcase, a_sloping_bandpass_costs_nothing);
    tcase_add_test(tcase, paths_end_at_the_edges_of_the_band);
    tcase_add_test(tcase, tones_that_enter_a_long_span_are_found);
    tcase_add_test(tcase, wide_lines_report_their_width);
    tcase_add_test(tcase, a_bright_plateau_with_skirts_is_found);
    tcase_add_test(tcase, tones_that_start_or_stop_are_trimmed);
    tcase_add_test(tcase, very_bright_fast_tones_are_one_hit_each);
    tcase_add_test(tcase, a_bright_tone_in_a_tiny_file_is_one_hit);
    tcase_add_test(tcase, the_range_of_drifts_is_kept_to);
    tcase_add_test(tcase, masks_hide_lines_until_they_leave);
    tcase_add_test(tcase, a_nan_on_the_path_costs_only_its_cell);
    tcase_add_test(tcase, many_coarse_channels_in_rising_order);
    tcase_add_test(tcase, a_line_through_spans_and_parts_is_one_hit);
    return suite;
}
