/* Noise gives as many hits as were asked for, and floods keep their strongest. */
#include "search/scene.h"

typedef struct {
    ozma_kind kind;
    uint32_t fft, average, rows;
    bool shaped;
    int back_end;
    ozma_window window;
} trial;

static const trial trials[] = {
    {OZMA_SPIKE, 4096, 1, 1000, false},
    {OZMA_SPIKE, 4096, 1, 1000, true},
    {OZMA_SPIKE, 1024, 1, 2000, true, OPENCL},
    {OZMA_SPIKE, 4096, 1, 1000, true, NATIVE, OZMA_WINDOW_RECT},
    {OZMA_SPIKE, 1024, 16, 500, false},
    {OZMA_SPIKE, 1024, 16, 500, true},
    {OZMA_SPIKE, 65536, 1, 16, true},
    {OZMA_SPIKE, 65536, 1, 2, true},
    {OZMA_SPIKE, 16, 1, 100000, false},
    {OZMA_TONE, 4096, 1, 1000, false},
    {OZMA_TONE, 4096, 1, 1000, true},
    {OZMA_TONE, 1024, 1, 2000, true, OPENCL},
    {OZMA_TONE, 4096, 1, 1000, true, NATIVE, OZMA_WINDOW_BLACKMAN_HARRIS},
    {OZMA_TONE, 1024, 1, 16384, false},
    {OZMA_TONE, 1024, 1, 65536, true},
    {OZMA_TONE, 65536, 1, 16, true},
    {OZMA_TONE, 262144, 1, 64, true},
    {OZMA_SPIKE | OZMA_TONE, 3640, 4, 1000, true},
};

/* Complex bytes. If `shaped`, the band falls by 10 dB to its edges and has 8 ripples of 30%. Under
 * the sanitizers this loop would take longer than the search. */
__attribute__((no_sanitize("address", "undefined"))) static void
fill_noise(int8_t *values, size_t count, bool shaped, uint64_t seed)
{
    enum {
        DEVIATION = 20,
        KEPT = 32 /* earlier values; I and Q alternate */
    };
    static float normals[1 << 16];
    for (size_t i = 0; i < OZ_COUNT(normals); i += 2) {
        normals[i] = (float)(DEVIATION * test_normal(&seed));
        normals[i + 1] = -normals[i];
    }
    const float fall = shaped ? 0.52F : 0;
    const float ripple = shaped ? 0.153F : 0;
    float white[KEPT] = {0};
    float fallen[KEPT] = {0};
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++, bits >>= 16) {
        if (i % 4 == 0)
            bits = test_random(&seed);
        white[i % KEPT] = normals[bits & 0xffff];
        fallen[i % KEPT] = white[i % KEPT] + fall * white[(i - 2) % KEPT];
        const int code = (int)(fallen[i % KEPT] + ripple * fallen[(i - 16) % KEPT] + 512.5F) - 512;
        values[i] = (int8_t)OZ_CLAMP(code, -127, 127);
    }
}

static result search_noise(const trial *t, double false_alarms, uint64_t seed)
{
    scene s = make_scene(t->fft, 0, 0);
    s.info.type.scalar = OZMA_I8;
    s.info.samples = (uint64_t)t->fft * t->average * t->rows;
    int8_t *samples = scene_memory(2 * s.info.samples);
    fill_noise(samples, 2 * s.info.samples, t->shaped, seed);
    s.options.find = t->kind;
    s.options.average = t->average;
    s.options.window = t->window;
    s.options.false_alarms = false_alarms;
    choose_back_end(&s.device, t->back_end);
    const result found = try_samples(&s, samples, 2 * s.info.samples);
    ck_assert_msg(!found.status, "%s", found.error.message);
    return found;
}

START_TEST(fifty_false_alarms_give_25_to_100_hits)
{
    if (!choose_back_end(&(ozma_device_options){0}, trials[_i].back_end))
        return;
    const result found = search_noise(&trials[_i], 50, 100 + _i);
    assert_count(&found, 25, 100);
}
END_TEST

START_TEST(by_default_next_to_nothing_returns_from_noise)
{
    const trial t = {OZMA_SPIKE | OZMA_TONE, 1024, 1, 6000, true, _i};
    if (!choose_back_end(&(ozma_device_options){0}, _i))
        return;
    const result found = search_noise(&t, 0.1, 1);
    assert_count(&found, 0, 1);
    ck_assert_uint_lt(found.summary.bytes_from_device, 2 * 1024 * 6000 / 1000);
    /* The highest of n exponential powers is near ln n = 15.6, and the threshold near t = ln (20 n)
     * = 18.6, plus t^2 / 2 m = 0.33 for a gain from m = 527 independent bins. */
    ck_assert_double_eq_tol(found.summary.resolutions[0].strongest_power, 16.6, 3);
    ck_assert_double_eq_tol(found.summary.resolutions[0].spike_power, 18.93, 0.3);
    ck_assert_str_eq(found.warnings, "");
}
END_TEST

START_TEST(snr_is_the_least_that_is_reported)
{
    scene s = make_scene(4096, 400, 2);
    for (int i = 0; i < 40; i++)
        add_line(&s, -2000 + 100 * i, 0.5 + 0.05 * i, 0, 400);
    s.options.snr = 30;
    const result found = search_scene(&s);
    assert_count(&found, 17, 23); /* those with an excess above 30 / sqrt(400) */
    for (size_t i = 0; i < found.count; i++)
        ck_assert_double_ge(found.hits[i].snr, 30);
    ck_assert_double_eq_tol(found.summary.resolutions[0].spike_power, 31, 1e-5);
}
END_TEST

START_TEST(max_hits_keeps_the_strongest_and_counts_the_rest)
{
    scene s = make_scene(4096, 300, 3);
    s.options.false_alarms = 3000;
    s.options.fmin_hz = 10; /* clear of flags, which change the order */
    s.options.fmax_hz = 2000;
    result all = search_scene(&s);
    assert_count(&all, 1000, 6000);
    s.options.max_hits = 25;
    const result kept = search_scene(&s);
    ck_assert_uint_eq(kept.summary.hits_left_out, all.count - 25);
    ck_assert(!kept.summary.left_out_is_minimum);
    for (size_t i = 1; i < all.count; i++)
        ck_assert_double_le(all.hits[i - 1].log10_p, all.hits[i].log10_p);
    all.count = 25;
    assert_same_hits(&all, &kept);
}
END_TEST

START_TEST(a_flood_loses_none_of_the_strongest)
{
    scene s = make_scene(4096, 256, 4);
    if (!choose_back_end(&s.device, _i))
        return;
    for (int i = 0; i < 10; i++)
        add_line(&s, -1800 + 390 * i, 100, 5 + 27 * i, 6 + 27 * i);
    s.options.find = OZMA_SPIKE;
    s.options.snr = 0.1; /* every tenth cell is a peak above this */
    s.options.max_hits = 10;
    const result found = search_scene(&s);
    assert_count(&found, 10, 10);
    for (int i = 0; i < 10; i++)
        ck_assert_double_eq(only_hit(&found, OZMA_SPIKE, -1800 + 390 * i, 0.5)->time_s, 5 + 27 * i);
    ck_assert(found.summary.left_out_is_minimum && found.summary.hits_left_out > 20000);
}
END_TEST

Suite *noise_suite(void)
{
    Suite *suite = suite_create("noise");
    TCase *tcase = scene_case(suite, "all");
    tcase_add_loop_test(tcase, fifty_false_alarms_give_25_to_100_hits, 0, OZ_COUNT(trials));
    tcase_add_loop_test(tcase, by_default_next_to_nothing_returns_from_noise, 0, BACK_ENDS);
    tcase_add_test(tcase, snr_is_the_least_that_is_reported);
    tcase_add_test(tcase, max_hits_keeps_the_strongest_and_counts_the_rest);
    tcase_add_loop_test(tcase, a_flood_loses_none_of_the_strongest, 0, BACK_ENDS);
    return suite;
}
