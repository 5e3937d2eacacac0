#include <complex.h>
#include <math.h>

#include "core/numbers.h"
#include "export/resampler.h"
#include "support/support.h"

enum {
    OUTPUTS = 24
};

/* One stage and several, with whole and broken steps. */
static const double ratios[] = {1, 1.0417, 2, 3.99, 4, 7.3, 31.9, 77.7, 1024};

/* How far the outputs lie from `gain` times the tone, whose frequency is in cycles an output. */
static double worst_error(double ratio, double frequency, double gain, size_t piece)
{
    oz_resampler *resampler = oz_resampler_create(ratio, 2);
    ck_assert_ptr_nonnull(resampler);
    const double complex step = cexp(2 * M_PI * I * frequency / ratio);
    double complex input = cpow(step, -(double)oz_resampler_lead(resampler));
    double worst = 0;
    for (size_t made = 0; made < OUTPUTS;) {
        float *reals = oz_resampler_input(resampler, 0);
        float *imaginaries = oz_resampler_input(resampler, 1);
        for (size_t n = 0; n < piece; n++, input *= step) {
            reals[n] = (float)creal(input);
            imaginaries[n] = (float)cimag(input);
        }
        const float *frames = NULL;
        const size_t count = oz_resample(resampler, piece, &frames);
        for (size_t n = 0; n < count; n++, made++) {
            double complex expected = gain * cexp(2 * M_PI * I * frequency * (double)made);
            double error = cabs(frames[2 * n] + frames[2 * n + 1] * I - expected);
            worst = error <= worst ? worst : error;
        }
    }
    oz_resampler_destroy(resampler);
    return worst;
}

START_TEST(passes_its_band_without_delay)
{
    for (int i = -4; i <= 4; i++) {
        size_t piece = i % 2 ? OZ_RESAMPLER_PIECE : 37;
        ck_assert_double_lt(worst_error(ratios[_i], OZ_RESAMPLER_PASSBAND * i / 4, 1, piece), 1e-4);
    }
}

/* Close to the edge, and then wherever a stage may fold a tone into the band. */
START_TEST(stops_what_would_alias)
{
    const double ratio = ratios[_i];
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        double frequency = 0.5 + 0.003 * i;
        if (i >= 12)
            frequency = 0.5 * pow(ratio, test_uniform(&seed));
        if (i >= 32)
            frequency = fmax(ratio / fmin(floor(ratio / 2), 16) - 0.5 + 0.01 * (i - 32), 0.5);
        double error = frequency <= ratio / 2 ? worst_error(ratio, frequency, 0, 100) : 0;
        ck_assert_msg(error < 1e-5, "%g at %g cycles an output", error, frequency);
    }
}

void oz_test_suites(SRunner *runner)
{
    Suite *suite = suite_create("resampler");
    TCase *tcase = test_case(suite, "response");
    tcase_add_loop_test(tcase, passes_its_band_without_delay, 0, OZ_COUNT(ratios));
    tcase_add_loop_test(tcase, stops_what_would_alias, 1, OZ_COUNT(ratios));
    srunner_add_suite(runner, suite);
}
