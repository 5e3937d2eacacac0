/* Lines beside each other, and beside bursts. */
#include "drift/tones.h"

START_TEST(a_strong_tone_hides_only_what_it_overlaps)
{
    const tone tones[] = {{2000, 0.5, 1000}, {2500, 0.5, 50}, {2030, 0.5, 14}, /* parallel */
                          {5000, -2, 3000},  {4800, 1.5, 16}, {4900, 0, 16},   /* crossing */
                          {7000, 0, 1000},   {7003, 0.3, 20}};
    sky s = quiet_sky(16, 8192, 21);
    if (!choose_back_end(&s.search.device, _i))
        return;
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

/* The strong ones cross everything that lies beside the weak one. */
START_TEST(a_tone_between_two_strong_ones_is_found)
{
    const tone tones[] = {{2100, -2.4, 3000}, {2200, 3.9, 20}, {2900, -2.4, 3000}};
    const sky s = quiet_sky(16, 8192, 29);
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

/* What a rectangular window spreads from a tone, on average, beyond the bins beside it. */
static void add_leak(const sky *s, tone t)
{
    const double slope = t.drift_hz_s * s->row_s / s->bin_hz;
    const uint32_t end_row = t.end_row ? t.end_row : s->rows;
    const double excess = t.snr * sqrt(fabs(slope) / ((end_row - t.first_row) * s->shape));
    for (uint32_t row = t.first_row; row < end_row; row++) {
        for (uint32_t bin = 0; bin < s->bins; bin++) {
            const double distance = fabs(bin - t.bin - slope * (row + 0.5));
            const double square = distance * distance - slope * slope / 4;
            *sky_cell(s, row, bin) +=
                (float)(excess / (2 * M_PI * M_PI * fmax(square, fabs(slope))));
        }
    }
}

/* Each is weaker than the worst leak of the one that it crosses. A real leak raises the level. */
START_TEST(a_tone_that_crosses_a_bright_one_is_no_leak)
{
    const double bright = _i ? 2e4 : 1e5;
    const tone tones[] = {{1000, 2.95, bright}, {1340, -2.2, 25},    {1900, -1.8, bright},
                          {1790, -0.4, 25},     {2500, 0.4, bright}, {2685, -3.1, 25}};
    const sky s = quiet_sky(16, 4096, 30);
    for (size_t i = 0; _i && i < OZ_COUNT(tones); i += 2)
        add_leak(&s, tones[i]);
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

START_TEST(the_leak_of_a_blinding_tone_makes_no_other_hit)
{
    const tone tones[] = {
        {8000.3, -3, 1e8}, {8000.3, -3, 2e7}, {8000.3, 0.4, 2e6}, {8000.3, -1.18, 5e5, 0, 4, 12}};
    const sky s = quiet_sky(16, 16384, 31);
    add_leak(&s, tones[_i]);
    expect_tones(&s, &tones[_i], 1, 0);
}
END_TEST

START_TEST(a_wider_range_loses_no_hit)
{
    const double drifts[] = {4, 60};
    const tone tones[] = {{8500, -0.38, 30}, {16374, -0.38, 250}, {24248, -0.38, 30}};
    sky s = quiet_sky(16, 32768, 22);
    s.search.options.max_drift_hz_s = drifts[_i];
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

START_TEST(the_least_drift_applies_before_picking)
{
    sky s = quiet_sky(16, 4096, 23);
    s.search.options.min_drift_hz_s = 0.1;
    add_tone(&s, (tone){2000, 0, 2000});
    expect_tones(&s, &(tone){2000, 0.5, 20}, 1, 0);
}
END_TEST

START_TEST(bright_samples_and_bursts_are_spikes)
{
    const sky s = quiet_sky(16, 16384, 24);
    *sky_cell(&s, 3, 1000) += 50;
    *sky_cell(&s, 9, 2000) += 1e6F;
    /* A line could be drawn through these two. */
    *sky_cell(&s, 2, 3000) += 20;
    *sky_cell(&s, 13, 3040) += 20;
    add_tone(&s, (tone){5000, 0, 300, 40, 6, 9});
    add_tone(&s, (tone){7000, 1, 300, 0, 10, 13});
    add_tone(&s, (tone){11000, 0, 2000, 2000, 4, 5});
    const result found = search_sky(&s);
    assert_count(&found, 7, 7);
    for (size_t i = 0; i < found.count; i++)
        ck_assert_int_eq(found.hits[i].kind, OZMA_SPIKE);
    ck_assert_uint_eq(only_hit(&found, OZMA_SPIKE, sky_hz(&s, 1000), s.bin_hz)->row, 3);
}
END_TEST

START_TEST(a_burst_across_its_path_does_not_hide_a_tone)
{
    const tone tones[] = {{1000, 1, 14}, {3000, -0.3, 14}};
    const sky s = quiet_sky(16, 8192, 25);
    add_tone(&s, (tone){1050, 0, 3000, 300, 7, 8});
    *sky_cell(&s, 4, 2991) += 1000;
    expect_tones(&s, tones, OZ_COUNT(tones), 2);
}
END_TEST

/* Together they sum to more than each, as a wide line would. */
START_TEST(the_teeth_of_a_comb_stay_apart)
{
    tone tones[30];
    const sky s = quiet_sky(16, 8192, 26);
    for (size_t i = 0; i < OZ_COUNT(tones); i++)
        tones[i] = (tone){3000.0 + 12 * (double)i, _i ? 0.2 : 0, 60};
    expect_tones(&s, tones, OZ_COUNT(tones), 0);
}
END_TEST

/* In each row it is a spike, and its power changes a hundredfold. */
START_TEST(a_fading_tone_absorbs_its_spikes)
{
    const sky s = quiet_sky(16, 4096, 27);
    for (uint32_t row = 0; row < s.rows; row++)
        add_tone(&s, (tone){2000, -1, 100 * pow(10, sin(row)), 0, row, row + 1});
    const result found = search_sky(&s);
    assert_count(&found, 1, 1);
    expect_tone(&found, &s, (tone){2000, -1});
}
END_TEST

START_TEST(a_curved_line_is_one_hit)
{
    const sky s = quiet_sky(16, 4096, 28);
    double bin = 2000;
    for (uint32_t row = 0; row < s.rows; row++) {
        const double drift = 0.7 + 0.04 * row;
        const double slope = drift * s.row_s / s.bin_hz;
        add_tone(&s, (tone){bin - slope * row, drift, _i ? 1000 : 15, 0, row, row + 1});
        bin += slope;
    }
    const result found = search_sky(&s);
    assert_count(&found, 1, 1);
    ck_assert_double_eq_tol(found.hits->drift_hz_s, 1, 0.15);
}
END_TEST

Suite *drift_neighbours_suite(void)
{
    Suite *suite = suite_create("drift-neighbours");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, a_strong_tone_hides_only_what_it_overlaps, 0, BACK_ENDS);
    tcase_add_test(tcase, a_tone_between_two_strong_ones_is_found);
    tcase_add_loop_test(tcase, a_tone_that_crosses_a_bright_one_is_no_leak, 0, 2);
    tcase_add_loop_test(tcase, the_leak_of_a_blinding_tone_makes_no_other_hit, 0, 4);
    tcase_add_loop_test(tcase, a_wider_range_loses_no_hit, 0, 2);
    tcase_add_test(tcase, the_least_drift_applies_before_picking);
    tcase_add_test(tcase, bright_samples_and_bursts_are_spikes);
    tcase_add_test(tcase, a_burst_across_its_path_does_not_hide_a_tone);
    tcase_add_loop_test(tcase, the_teeth_of_a_comb_stay_apart, 0, 2);
    tcase_add_test(tcase, a_fading_tone_absorbs_its_spikes);
    tcase_add_loop_test(tcase, a_curved_line_is_one_hit, 0, 2);
    return suite;
}
