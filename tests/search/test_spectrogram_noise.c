/* A spectrogram's noise is measured, and then gives as many hits as were asked for. */
#include <string.h>

#include "search/sky.h"

typedef struct {
    ozma_kind kind;
    uint32_t rows, bins, coarse_channels;
    double shape;
    int back_end;
} trial;

static const trial trials[] = {
    {OZMA_SPIKE, 16, 65536, 4, 2},
    {OZMA_SPIKE, 16, 65536, 4, 102},
    {OZMA_SPIKE, 16, 65536, 4, 102, OPENCL},
    {OZMA_SPIKE, 2, 131072, 2, 102},
    {OZMA_SPIKE, 64, 16384, 16, 6144},
    {OZMA_SPIKE, 2000, 512, 64, 256},
    {OZMA_TONE, 16, 65536, 4, 2},
    {OZMA_TONE, 16, 65536, 4, 102},
    {OZMA_TONE, 2, 131072, 2, 102},
    {OZMA_TONE, 16, 65536, 16, 6144},
};

START_TEST(fifty_false_alarms_give_about_fifty_hits)
{
    const trial *t = &trials[_i];
    sky s = make_sky(t->rows, t->bins, t->shape, 300 + (uint64_t)_i);
    if (!choose_back_end(&s.search.device, t->back_end))
        return;
    s.falls = _i % 2;
    add_bandpass(&s, t->coarse_channels);
    s.search.options.find = t->kind;
    s.search.options.false_alarms = 50;
    s.search.options.max_drift_hz_s = 0;
    const result found = search_sky(&s);
    ck_assert_double_eq_tol(found.summary.resolutions[0].noise_shape / t->shape, 1, 0.04);
    assert_count(&found, 17, 150);
}
END_TEST

/* Green Bank's three products, with the default settings. */
START_TEST(bandpasses_and_middle_spikes_make_no_hit)
{
    static const struct {
        uint32_t rows, bins, coarse_channels;
        double shape, bin_hz, row_s;
    } products[] = {{16, 65536, 2, 102, 2.794, 18.25},
                    {279, 8192, 8, 6144, 2861, 1.074},
                    {9000, 512, 64, 256, 366211, 349.5e-6}};
    sky s = make_sky(products[_i].rows, products[_i].bins, products[_i].shape, 7);
    s.bin_hz = products[_i].bin_hz;
    s.row_s = products[_i].row_s;
    s.falls = true;
    *sky_cell(&s, 9, 322) += (float)(15 / sqrt(s.shape));
    add_bandpass(&s, products[_i].coarse_channels);
    s.search.options.false_alarms = 0.1;
    const result found = search_sky(&s);
    assert_count(&found, 1, 2);
    const ozma_hit *hit = only_hit(&found, OZMA_SPIKE, sky_hz(&s, 322), s.bin_hz / 2);
    ck_assert(hit->row == 9 && hit->bin == 322 && hit->fft == s.bins / s.coarse_channels);
}
END_TEST

/* The last has had its baseline subtracted, and keeps the skew of 4 spectra. */
START_TEST(noise_without_a_zero_makes_no_flood)
{
    static const struct {
        int bits;
        double shape, mean, deviation;
    } kinds[] = {{1, 256, 0.5, 1}, {2, 256, 1.5, 1}, {4, 256, 7.5, 2.5}, {8, 256, 128, 20},
                 {8, 1, 12, 12},   {32, 256, 0, 1},  {32, 4, 0, 1e9}};
    sky s = make_sky(1024, 832, kinds[_i].shape, 40 + (uint64_t)_i);
    s.bin_hz = 4e6;
    s.row_s = 512e-6;
    s.bits = kinds[_i].bits;
    add_sky_tone(&s, 500, 0, 20);
    rescale_sky(&s, kinds[_i].mean, kinds[_i].deviation);
    s.search.options.false_alarms = 0.1;
    const result found = search_sky(&s);
    assert_count(&found, 1, 2);
    const ozma_hit *hit = only_hit(&found, OZMA_TONE, sky_hz(&s, 500), s.bin_hz / 2);
    /* One bit keeps sqrt(2 / pi) of a weak signal's SNR, and less of this one's. */
    ck_assert_double_eq_tol(hit->snr, s.bits == 1 ? 15 : 19.5, 3.5);
}
END_TEST

/* Gains that jump from row to row, strong lines and a blank band do not mislead the measure. */
START_TEST(signals_do_not_spoil_the_measure)
{
    sky s = make_sky(16, 8192, 102, 5);
    for (uint32_t bin = 100; bin < 7000; bin += 200)
        add_sky_tone(&s, bin, bin % 3, 1000);
    for (uint32_t row = 0; row < s.rows; row++) {
        for (uint32_t bin = 0; bin < s.bins; bin++)
            *sky_cell(&s, row, bin) *= bin > 7100 ? 0 : 1 + 0.1F * (float)(row % 2);
    }
    s.search.options.find = OZMA_SPIKE;
    ck_assert_double_eq_tol(search_sky(&s).summary.resolutions[0].noise_shape, 102, 4);
}
END_TEST

/* Sums of two neighbours have twice the shape, and correlate by a half. */
START_TEST(correlated_bins_keep_the_false_alarms)
{
    sky s = make_sky(16, 65536, 8, 6);
    for (size_t i = 0; i + 1 < (size_t)s.rows * s.bins; i++)
        s.cells[i] += s.cells[i + 1];
    s.search.options.false_alarms = 50;
    s.search.options.max_drift_hz_s = 0;
    const result found = search_sky(&s);
    ck_assert_double_eq_tol(found.summary.resolutions[0].noise_shape, 16, 0.6);
    ck_assert_int_eq(found.summary.window, OZMA_WINDOW_HANN);
    assert_count(&found, 17, 150);
}
END_TEST

START_TEST(equal_rows_are_said_to_show_no_noise)
{
    sky s = make_sky(4, 1024, 102, 8);
    ck_assert_str_eq(search_sky(&s).warnings, "");
    for (size_t i = s.bins; i < (size_t)s.rows * s.bins; i++)
        s.cells[i] = s.cells[i - s.bins];
    const result found = search_sky(&s);
    ck_assert_ptr_nonnull(strstr(found.warnings, "sky.fil: shows no noise"));
    ck_assert_double_eq(found.summary.resolutions[0].noise_shape, 1);
}
END_TEST

START_TEST(real_files_give_no_flood)
{
    static const char *const names[] = {"listen/fil/parkes_1bit.fil", "listen/fil/parkes_2bit.fil",
                                        "listen/fil/parkes_8bit_1.fil"};
    const char *path = test_data_path(names[_i]);
    if (!path)
        return;
    sky s = make_sky(0, 0, 1, 0);
    s.search.options.false_alarms = 0.1;
    const result found = search_written_sky(&s, path);
    /* Mobile telephones fill the band below 1 GHz. */
    ck_assert_uint_le(found.count - hits_near(&found, 850e6, 150e6, NULL), 2);
    ck_assert_uint_ge(hits_near(&found, 842e6, 2e6, NULL), 1);
    ck_assert_uint_eq(found.summary.resolutions[0].rows, 4096);
    ck_assert(found.summary.silent_s == 0);
}
END_TEST

/* 102 is nominal, and 480 cells beside the carrier give 90. */
START_TEST(voyager_cutouts_show_their_noise)
{
    static const char *const names[] = {"listen/voyager/voyager_carrier.fil",
                                        "listen/voyager/voyager_lower_sideband.fil",
                                        "listen/voyager/voyager_upper_sideband.fil"};
    const char *path = test_data_path(names[_i]);
    if (!path)
        return;
    const sky s = make_sky(0, 0, 1, 0);
    ck_assert_double_eq_tol(search_written_sky(&s, path).summary.resolutions[0].noise_shape, 90,
                            20);
}
END_TEST

Suite *spectrogram_noise_suite(void)
{
    Suite *suite = suite_create("spectrogram-noise");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, fifty_false_alarms_give_about_fifty_hits, 0, OZ_COUNT(trials));
    tcase_add_loop_test(tcase, bandpasses_and_middle_spikes_make_no_hit, 0, 3);
    tcase_add_loop_test(tcase, noise_without_a_zero_makes_no_flood, 0, 7);
    tcase_add_test(tcase, signals_do_not_spoil_the_measure);
    tcase_add_test(tcase, correlated_bins_keep_the_false_alarms);
    tcase_add_test(tcase, equal_rows_are_said_to_show_no_noise);
    tcase_add_loop_test(tcase, real_files_give_no_flood, 0, 3);
    tcase_add_loop_test(tcase, voyager_cutouts_show_their_noise, 0, 3);
    return suite;
}
