#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "simulate/helpers.h"

static ozma_signal make_signal(ozma_kind kind, double offset_hz, double strength_db, double start_s,
                               double duration_s)
{
    ozma_signal signal;
    ozma_signal_init(&signal, kind, offset_hz, strength_db);
    signal.start_s = start_s;
    signal.duration_s = duration_s;
    signal.width_hz = kind == OZMA_SPIKE ? 6000 : NAN;
    return signal;
}

/* The same seed gives the same noise with and without a signal. Here its deviation is 1. */
static double complex *signal_alone(ozma_simulation_options options, ozma_signal signal,
                                    uint64_t first, size_t count)
{
    options.level_db = 0;
    double complex *noise = simulate_values(&options, first, count);
    options.signals = &signal;
    options.signal_count = 1;
    double complex *values = simulate_values(&options, first, count);
    for (size_t i = 0; i < count; i++)
        values[i] -= noise[i];
    free(noise);
    return values;
}

/* Of noise with a deviation of 1 in each component. */
static double noise_per_hz(const ozma_simulation_options *options)
{
    return options->type.is_complex ? 2 / options->rate_hz : 1 / (options->rate_hz / 2);
}

/* With whole numbers for frequency and rate, integer arithmetic gives the phase exactly. */
START_TEST(a_tone_keeps_its_phase)
{
    enum {
        COUNT = 2000,
        RATE = 2400001
    };
    static const int64_t offsets[] = {1000003, -777777, 1, 345678};
    const int64_t firsts[] = {0, 10000000000, 300000000000};
    bool is_complex = _i < 3;
    ozma_simulation_options options = options_for(is_complex ? "cf32_le" : "rf32_le", 1e12);
    options.rate_hz = RATE;
    double amplitude = sqrt((is_complex ? 1 : 2) * 1e8 * noise_per_hz(&options));
    ozma_signal tone = make_signal(OZMA_TONE, (double)offsets[_i], 80, 0, NAN);
    for (size_t run = 0; run < 3; run++) {
        double complex *values = signal_alone(options, tone, firsts[run], COUNT);
        double worst = 0;
        for (int64_t i = 0; i < COUNT; i++) {
            int64_t turns = (firsts[run] + i) % RATE * offsets[_i] % RATE;
            double complex exact = cexp(2 * M_PI * I * (double)turns / RATE);
            worst = fmax(worst, cabs(values[i] / amplitude - (is_complex ? exact : creal(exact))));
        }
        ck_assert_double_lt(worst, 5e-7);
        free(values);
    }
}

/* At a rate of 2^20 and a drift of d / 2^20, the drift adds d n^2 / 2^61 turns after n samples. */
START_TEST(a_drifting_tone_keeps_its_phase)
{
    enum {
        COUNT = 2000,
        RATE = 1 << 20,
        OFFSET = 1001
    };
    const int64_t drift = _i ? 393217 : -412345;
    const uint64_t firsts[] = {3 * RATE, 10000000001, 999999990000};
    ozma_simulation_options options = options_for("cf32_le", 1e12);
    options.rate_hz = RATE;
    double amplitude = sqrt(1e8 * noise_per_hz(&options));
    ozma_signal tone = make_signal(OZMA_TONE, OFFSET, 80, 3, NAN);
    tone.drift_hz_s = (double)drift / RATE;
    for (size_t run = 0; run < 3; run++) {
        double complex *values = signal_alone(options, tone, firsts[run], COUNT);
        double worst = 0;
        for (uint64_t i = 0; i < COUNT; i++) {
            uint64_t n = firsts[run] + i, age = n - 3 * RATE;
            uint64_t phase = (n * OFFSET << 44) + ((uint64_t)drift * age * age << 3);
            double complex exact = cexp(2 * M_PI * I * ldexp((double)phase, -64));
            worst = fmax(worst, cabs(values[i] / amplitude - exact));
        }
        ck_assert_double_lt(worst, 5e-7);
        free(values);
    }
}

START_TEST(a_signal_starts_and_ends_on_its_samples)
{
    ozma_simulation_options options = options_for("cf32_le", 96000);
    ozma_signal signal = make_signal(_i ? OZMA_SPIKE : OZMA_TONE, 1234, 40, 0.5, 0.75);
    double complex *values = signal_alone(options, signal, 0, 96000);
    size_t wrong = 0;
    for (size_t i = 0; i < 96000; i++)
        wrong += (values[i] != 0) != (i >= 24000 && i < 60000);
    ck_assert_uint_eq(wrong, 0);
    free(values);
}

START_TEST(a_burst_is_flat_in_its_band_and_absent_outside)
{
    enum {
        COUNT = 1 << 20,
        LENGTH = 256
    };
    ozma_simulation_options options = options_for(_i ? "cf32_le" : "rf32_le", COUNT);
    ozma_signal burst = make_signal(OZMA_SPIKE, 11000, 10, 0, NAN);
    burst.width_hz = 6100;
    double complex *values = signal_alone(options, burst, 0, COUNT);
    double noise = _i ? 2 : 1;
    for (int hz = 8600; hz <= 13400; hz += 1200)
        ck_assert_double_eq_tol(power_density(values, COUNT, LENGTH, hz / 48000.0) / noise, 10,
                                10 * 4 * sqrt((double)LENGTH / COUNT));
    for (int hz = 1000; hz < 24000; hz += 5000)
        if (hz != 11000)
            ck_assert_double_lt(power_density(values, COUNT, LENGTH, hz / 48000.0) / noise, 1e-5);
    free(values);
}

static void add_everything(ozma_simulation_options *options, ozma_signal signals[4])
{
    signals[0] = make_signal(OZMA_SPIKE, 9000, 20, 1, 1.5);
    signals[1] = make_signal(OZMA_TONE, 12000, 60, 0, NAN);
    signals[2] = make_signal(OZMA_TONE, 4000, 63, 0.5, 2);
    signals[3] = make_signal(OZMA_SPIKE, 15000, 25, 0, 2);
    signals[2].drift_hz_s = -1234.5;
    signals[3].drift_hz_s = 777;
    options->signals = signals;
    options->signal_count = 4;
    options->bandpass = (ozma_bandpass){10, 0.3, 50};
}

START_TEST(pieces_and_threads_do_not_change_the_bytes)
{
    enum {
        COUNT = 150001
    };
    ozma_signal signals[4];
    ozma_simulation_options options = options_for(_i ? "cf32_le" : "rf64_be", COUNT);
    add_everything(&options, signals);
    options.threads = 1;
    unsigned char *whole = simulate_bytes(&options, 0, COUNT);

    size_t size = ozma_sample_bytes(options.type);
    unsigned char *pieces = malloc(COUNT * size);
    options.threads = 5;
    ozma_simulation *simulation = create_simulation(&options);
    for (size_t end = COUNT, length = 1; end > 0; end -= length) {
        length = 3 * length + 2 < end ? 3 * length + 2 : end;
        ozma_simulation_fill(simulation, end - length, length, pieces + (end - length) * size);
    }
    ck_assert(memcmp(whole, pieces, COUNT * size) == 0);
    ozma_simulation_destroy(simulation);
    free(whole);
    free(pieces);
}

START_TEST(strong_signals_do_not_clip)
{
    enum {
        COUNT = 150000
    };
    ozma_signal signals[4];
    ozma_simulation_options options = options_for("ci16_le", COUNT);
    add_everything(&options, signals);
    if (_i == 1) { /* a lone tone that dwarfs the noise comes closest to full scale */
        signals[0] = make_signal(OZMA_TONE, 0, 100, 0, NAN);
        options.signal_count = 1;
    }
    double complex *values = simulate_values(&options, 0, COUNT);
    double peak = 0;
    for (size_t i = 0; i < COUNT; i++)
        peak = fmax(peak, fmax(fabs(creal(values[i])), fabs(cimag(values[i]))));
    ck_assert_double_lt(peak, 0.99);
    ck_assert_double_gt(peak, 0.25);
    free(values);
}

static void count_warning(void *context, const char *message)
{
    *(int *)context += strstr(message, "wider type") != NULL;
}

START_TEST(noise_under_one_step_draws_a_warning)
{
    int warnings = 0;
    ozma_signal tone = make_signal(OZMA_TONE, 100, 90, 0, NAN);
    ozma_simulation_options options = options_for(_i ? "ci8" : "ci16_le", 10);
    options.signals = &tone;
    options.signal_count = 1;
    options.warnings = (ozma_warnings){count_warning, &warnings};
    ozma_simulation_destroy(create_simulation(&options));
    ck_assert_int_eq(warnings, _i);
}

static const struct {
    ozma_signal signal;
    const char *complaint;
} bad_signals[] = {
    {{OZMA_TONE, 24001, NAN, 0, NAN, 0, 0, NAN}, "does not fit the band"},
    {{OZMA_TONE, NAN, NAN, 0, NAN, 0, 0, NAN}, "does not fit the band"},
    {{OZMA_SPIKE, -23000, 2001, 0, 1, 0, 0, NAN}, "does not fit the band"},
    {{OZMA_SPIKE, 0, NAN, 0, 1, 0, 0, NAN}, "width"},
    {{OZMA_TONE, 0, NAN, 1, NAN, 0, 0, NAN}, "outside the recording"},
    {{OZMA_TONE, 0, NAN, -1, NAN, 0, 0, NAN}, "outside the recording"},
    {{OZMA_TONE, 0, NAN, 0, 1e-6, 0, 0, NAN}, "under one sample"},
    {{OZMA_TONE, 0, NAN, 0, NAN, NAN, 0, NAN}, "strength"},
    {{0, 0, NAN, 0, NAN, 0, 0, NAN}, "no known kind"},
};

START_TEST(a_bad_signal_is_refused)
{
    ozma_simulation_options options = options_for("ci8", 48000);
    options.signals = &bad_signals[_i].signal;
    options.signal_count = 1;
    ozma_simulation *simulation;
    ozma_error error;
    ck_assert_int_eq(ozma_simulation_create(&options, &simulation, &error), OZMA_ERROR_USAGE);
    ck_assert_ptr_null(simulation);
    ck_assert_msg(strstr(error.message, bad_signals[_i].complaint), "%s", error.message);
}

Suite *signal_suite(void)
{
    Suite *suite = suite_create("signals");
    TCase *tcase = test_case(suite, "signals");
    tcase_add_loop_test(tcase, a_tone_keeps_its_phase, 0, 4);
    tcase_add_loop_test(tcase, a_drifting_tone_keeps_its_phase, 0, 2);
    tcase_add_loop_test(tcase, a_signal_starts_and_ends_on_its_samples, 0, 2);
    tcase_add_loop_test(tcase, a_burst_is_flat_in_its_band_and_absent_outside, 0, 2);
    tcase_add_loop_test(tcase, pieces_and_threads_do_not_change_the_bytes, 0, 2);
    tcase_add_loop_test(tcase, strong_signals_do_not_clip, 0, 2);
    tcase_add_loop_test(tcase, noise_under_one_step_draws_a_warning, 0, 2);
    tcase_add_loop_test(tcase, a_bad_signal_is_refused, 0,
                        sizeof bad_signals / sizeof *bad_signals);
    return suite;
}
