#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "simulate/helpers.h"
#include "simulate/noise.h"
#include "simulate/vector.h"

static const double default_level = 0.125;

static double normal_tail(double x)
{
    return 0.5 * erfc(x / M_SQRT2);
}

/* Chi-square with `freedom` degrees, in deviations from its mean. */
static void assert_chi_square(double sum, double freedom)
{
    ck_assert_double_lt(fabs(sum - freedom), 4.5 * sqrt(2 * freedom));
}

START_TEST(fast_functions_agree_with_libm)
{
    uint64_t state = 1;
    double phasor_error = 0, logarithm_error = 0;
    for (uint32_t i = 0; i < 200000; i++) {
        uint32_t phase = i < 24 ? (i / 3 << 29) + i % 3 - 1 : (uint32_t)test_random(&state);
        oz_phasor got = oz_phasor_at(phase);
        double complex exact = cexp(2 * M_PI * I * ldexp(phase, -32));
        phasor_error = fmax(phasor_error, cabs(got.re + I * got.im - exact));
        float x = (float)exp2(-32 * pow(test_uniform(&state), 3) - 1e-6);
        logarithm_error = fmax(logarithm_error, fabs(oz_logarithm(x) / log((double)x) - 1));
    }
    ck_assert_double_lt(phasor_error, 2e-7);
    ck_assert_double_lt(logarithm_error, 3e-7);
}

/* Every code of a byte turns up as often as a rounded normal law about the type's zero says. */
START_TEST(bytes_follow_the_normal_law)
{
    enum {
        VALUES = 1 << 24
    };
    bool is_unsigned = _i;
    ozma_simulation_options options = options_for(is_unsigned ? "cu8" : "ci8", VALUES / 2);
    unsigned char *bytes = simulate_bytes(&options, 0, VALUES / 2);
    double seen[256] = {0};
    for (size_t i = 0; i < VALUES; i++)
        seen[is_unsigned ? bytes[i] : bytes[i] ^ 0x80]++;
    free(bytes);

    double deviation = 128 * default_level, sum = 0, chi_square = 0, cells = 0;
    for (int code = 0; code < 256; code++) {
        double x = code - (is_unsigned ? 127.5 : 128);
        double expected =
            VALUES * (normal_tail((x - 0.5) / deviation) - normal_tail((x + 0.5) / deviation));
        sum += x * seen[code];
        if (expected > 5) {
            chi_square += pow(seen[code] - expected, 2) / expected;
            cells++;
        }
    }
    assert_chi_square(chi_square, cells);
    ck_assert_double_lt(fabs(sum), 4 * deviation * sqrt(VALUES));
    ck_assert_double_eq(seen[0] + seen[255], 0);
}

/* Lags include those at which lanes, chunks, blocks and 32-bit counters would repeat. */
START_TEST(values_are_uncorrelated)
{
    enum {
        COUNT = 1 << 17
    };
    ozma_simulation_options options = options_for("cf32_le", UINT64_C(1) << 49);
    double complex *here = simulate_values(&options, 0, COUNT);
    for (int bit = 0; bit <= 48; bit++) {
        /* The last round compares two seeds. */
        options.seed += bit == 48;
        double complex *there = simulate_values(&options, bit < 48 ? UINT64_C(1) << bit : 0, COUNT);
        double complex plain = 0, mirrored = 0;
        double powers = 0;
        for (size_t i = 0; i < COUNT; i++) {
            double complex a = here[i] / (default_level * M_SQRT2);
            double complex b = there[i] / (default_level * M_SQRT2);
            plain += a * conj(b);
            mirrored += a * b;
            powers += (creal(a * conj(a)) - 1) * (creal(b * conj(b)) - 1);
        }
        free(there);
        ck_assert_double_lt(fmax(cabs(plain), cabs(mirrored)), 3.5 * sqrt(COUNT));
        ck_assert_double_lt(fabs(powers), 4.5 * sqrt(COUNT));
    }
    free(here);
}

/* A spur at a multiple of the chunk's frequency would show as a mean that depends on the place. */
START_TEST(no_place_in_a_chunk_is_special)
{
    enum {
        CHUNKS = 4096
    };
    static double sums[OZ_NOISE_CHUNK], squares[OZ_NOISE_CHUNK];
    for (uint64_t chunk = 0; chunk < CHUNKS; chunk++) {
        float values[OZ_NOISE_CHUNK];
        oz_noise_chunk(7, chunk, values);
        for (size_t i = 0; i < OZ_NOISE_CHUNK; i++) {
            sums[i] += values[i];
            squares[i] += values[i] * values[i] - 1;
        }
    }
    double of_means = 0, of_variances = 0;
    for (size_t i = 0; i < OZ_NOISE_CHUNK; i++) {
        of_means += sums[i] * sums[i] / CHUNKS;
        of_variances += squares[i] * squares[i] / (2 * CHUNKS);
    }
    assert_chi_square(of_means, OZ_NOISE_CHUNK);
    assert_chi_square(of_variances, OZ_NOISE_CHUNK);
}

static double bandpass_gain(ozma_bandpass bandpass, double x)
{
    return pow(10, -bandpass.fall_db / 10 * pow(sin(M_PI * x / 2), 2)) *
           (1 + bandpass.ripple * cos(M_PI * bandpass.cycles * x));
}

static double mean_gain(ozma_bandpass bandpass)
{
    double mean = 0;
    for (int i = 0; i < 8192; i++)
        mean += bandpass_gain(bandpass, i / 4096.0 - 1) / 8192;
    return mean;
}

START_TEST(noise_takes_the_shape_of_the_bandpass)
{
    enum {
        COUNT = 1 << 20,
        LENGTH = 256
    };
    bool is_complex = _i;
    ozma_simulation_options options = options_for(is_complex ? "cf32_le" : "rf32_le", COUNT);
    options.bandpass = (ozma_bandpass){10, 0.3, 5};
    double complex *values = simulate_values(&options, 0, COUNT);
    double mean_square = (is_complex ? 2 : 1) * default_level * default_level;
    for (int step = -5; step <= 5; step++) {
        double x = 0.19 * step;
        double got = power_density(values, COUNT, LENGTH, is_complex ? x / 2 : (x + 1) / 4);
        double gain = bandpass_gain(options.bandpass, x) / mean_gain(options.bandpass);
        ck_assert_double_eq_tol(got / (mean_square * gain), 1, 4 * sqrt((double)LENGTH / COUNT));
    }
    free(values);
}

/* A tone that drowns the noise probes the gain exactly, here at the limits of each setting. */
START_TEST(the_bandpass_is_exact)
{
    static const ozma_bandpass cases[] = {{60, 0, 0}, {0, 0.9, 1}, {10, 0.3, 8}, {40, 0.9, 256}};
    ozma_simulation_options options = options_for("cf32_le", 100);
    options.bandpass = cases[_i];
    options.level_db = 0;
    ozma_signal tone;
    options.signals = &tone;
    options.signal_count = 1;
    for (int step = -7; step <= 7; step++) {
        ozma_signal_init(&tone, OZMA_TONE, step / 7.0 * options.rate_hz / 2, 180);
        double complex *value = simulate_values(&options, 0, 1);
        double gain = bandpass_gain(options.bandpass, step / 7.0) / mean_gain(options.bandpass);
        ck_assert_double_eq_tol(creal(*value) / sqrt(gain * 2e18 / options.rate_hz), 1, 1e-3);
        free(value);
    }
}

START_TEST(every_type_holds_the_nearest_value)
{
    enum {
        COUNT = 3001
    };
    static const char *const scalars[] = {"i8",     "u8",     "i16_le", "i16_be", "u16_le",
                                          "u16_be", "i32_le", "i32_be", "u32_le", "u32_be",
                                          "f32_le", "f32_be", "f64_le", "f64_be"};
    char name[16];
    snprintf(name, sizeof name, "%c%s", "rc"[_i % 2], scalars[_i / 2]);
    ozma_simulation_options options = options_for(name, COUNT);
    ozma_simulation_options exact = options_for(_i % 2 ? "cf64_le" : "rf64_le", COUNT);
    options.level_db = exact.level_db = -6; /* so that some values clip */
    double complex *got = simulate_values(&options, 0, COUNT);
    double complex *wanted = simulate_values(&exact, 0, COUNT);

    double step = ldexp(1, 1 - atoi(name + 2));
    double high = name[1] == 'f' ? INFINITY : 1 - (name[1] == 'u' ? step / 2 : step);
    double low = name[1] == 'i' ? -1 : -high, worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        worst = fmax(worst, fabs(creal(got[i]) - fmin(fmax(creal(wanted[i]), low), high)));
        worst = fmax(worst, fabs(cimag(got[i]) - fmin(fmax(cimag(wanted[i]), low), high)));
    }
    ck_assert_double_le(worst, step / 2 + 3e-7);
    free(got);
    free(wanted);
}

Suite *noise_suite(void)
{
    Suite *suite = suite_create("noise");
    TCase *tcase = test_case(suite, "noise");
    tcase_add_test(tcase, fast_functions_agree_with_libm);
    tcase_add_loop_test(tcase, bytes_follow_the_normal_law, 0, 2);
    tcase_add_test(tcase, values_are_uncorrelated);
    tcase_add_test(tcase, no_place_in_a_chunk_is_special);
    tcase_add_loop_test(tcase, noise_takes_the_shape_of_the_bandpass, 0, 2);
    tcase_add_loop_test(tcase, the_bandpass_is_exact, 0, 4);
    tcase_add_loop_test(tcase, every_type_holds_the_nearest_value, 0, 28);
    return suite;
}
