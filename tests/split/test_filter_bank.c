/* A tone must come out of the bank as the formula says, or not at all. */
#include <complex.h>
#include <stdlib.h>

#include "compute/cpu/cpu.h"
#include "compute/filter_bank.h"
#include "compute/thinning.h"
#include "core/window.h"
#include "support/support.h"

static const oz_bank_spec specs[] = {
    {4, 2, 4096, OZ_BANK_FLAT, false}, {3, 2, 1000, OZ_BANK_FLAT, false},
    {6, 4, 4096, OZ_BANK_FLAT, false}, {16, 4, 256, OZ_BANK_FLAT, false},
    {8, 4, 4096, 0.27, false},         {32, 16, 4096, 0.33, false},
    {50, 16, 4096, 0.3, false},        {21, 8, 4096, 0.3, false},
    {64, 16, 4096, 0.408, false},      {22, 8, 65536, 0.3, false},
    {143, 16, 4096, 0.3, false}};

static oz_backend *open_cpu(void)
{
    oz_backend *cpu = NULL;
    ck_assert_int_eq(oz_cpu_open(&(ozma_device_options){.threads = 1}, &cpu, NULL), OZMA_OK);
    return cpu;
}

/* What keeps the back end to each instruction set, from the widest down. */
static const char *const narrowings[] = {NULL, "OZMA_NO_AVX512", "OZMA_NO_AVX2"};

static oz_backend *open_narrowed(const char *variable)
{
    if (!variable || getenv(variable))
        return open_cpu();
    setenv(variable, "1", 1);
    oz_backend *cpu = open_cpu();
    unsetenv(variable);
    return cpu;
}

static double value_of(oz_bank_output output, size_t i)
{
    if (output.bits == 32)
        return ((const float *)output.values)[i];
    const int value = output.bits == 8 ? (int)((const int8_t *)output.values)[i]
                                       : ((const int16_t *)output.values)[i];
    return value * (double)output.scale;
}

/* The second block of a sub-band, for a tone in even noise up to this size. */
static oz_bank_output filter_tone(oz_filter_bank *bank, uint32_t band, double cycles, double noise)
{
    uint64_t seed = 1;
    oz_bank_restart(bank);
    for (size_t n = 0, blocks = 0; blocks < 2;) {
        float samples[2 * 37];
        const size_t count = OZ_MIN(oz_bank_room(bank), OZ_COUNT(samples) / 2);
        for (size_t i = 0; i < count; i++, n++) {
            const double angle = 2 * M_PI * cycles * (double)n;
            samples[2 * i] = (float)(cos(angle) + noise * (2 * test_uniform(&seed) - 1));
            samples[2 * i + 1] = (float)(sin(angle) + noise * (2 * test_uniform(&seed) - 1));
        }
        oz_bank_put(bank, 0, samples, count);
        blocks += oz_bank_advance(bank, count);
    }
    return oz_bank_take(bank, 0, band);
}

/* `offset` is in cycles an output, from the sub-band's 0 Hz. */
static double worst_error(oz_filter_bank *bank, const oz_bank_spec *spec, uint32_t band,
                          double offset, double amplitude)
{
    const double middle = round(((band + 0.5) / spec->bands - 0.5) * spec->grid) / spec->grid;
    const oz_bank_output output = filter_tone(bank, band, middle + offset / spec->decimation, 0);
    double worst = 0;
    for (size_t t = 0; t < OZ_BANK_BLOCK; t++) {
        const double angle = 2 * M_PI * offset * (double)(OZ_BANK_BLOCK + t);
        worst = fmax(worst, hypot(value_of(output, 2 * t) - amplitude * cos(angle),
                                  value_of(output, 2 * t + 1) - amplitude * sin(angle)));
    }
    return worst;
}

START_TEST(passes_its_flat_part_and_stops_what_would_alias)
{
    const oz_bank_spec *spec = &specs[(size_t)_i % OZ_COUNT(specs)];
    oz_backend *cpu = open_narrowed(narrowings[(size_t)_i / OZ_COUNT(specs)]);
    oz_filter_bank *bank = oz_bank_create(cpu, spec, 1);
    for (uint32_t band = 0; band < spec->bands; band += 2) {
        for (int step = -2; step <= 2; step++)
            ck_assert_double_lt(worst_error(bank, spec, band, step * (spec->flat / 2 - 0.001), 1),
                                1e-5);
        for (int step = 0; step < 6; step++) {
            const double offset =
                (step % 2 ? -1 : 1) * (1.002 - spec->flat + 0.003 * step * step * step);
            ck_assert_double_lt(worst_error(bank, spec, band, offset, 0), pow(10, -110 / 20.0));
        }
    }
    oz_bank_destroy(bank);
    cpu->memory->close(cpu);
}

START_TEST(takes_more_bits_as_a_carrier_rises_above_the_noise)
{
    oz_backend *cpu = open_cpu();
    oz_filter_bank *bank = oz_bank_create(cpu, specs, 1);
    ck_assert_uint_eq(filter_tone(bank, 2, 0.13, 10).bits, 8);
    ck_assert_uint_eq(filter_tone(bank, 2, 0.13, 1e-2).bits, 16);
    ck_assert_uint_eq(filter_tone(bank, 2, 0.13, 1e-5).bits, 32);
    oz_bank_destroy(bank);
    cpu->memory->close(cpu);
}

START_TEST(rounds_to_the_nearest_byte)
{
    oz_backend *cpu = open_narrowed(narrowings[_i]);
    oz_bank_spec fine = specs[0];
    fine.is_fine = true;
    oz_filter_bank *banks[] = {oz_bank_create(cpu, specs, 1), oz_bank_create(cpu, &fine, 1)};
    const oz_bank_output bytes = filter_tone(banks[0], 2, 0.13, 10);
    const oz_bank_output words = filter_tone(banks[1], 2, 0.13, 10);
    ck_assert_uint_eq(bytes.bits, 8);
    ck_assert_uint_eq(words.bits, 16);
    for (size_t i = 0; i < 2 * OZ_BANK_BLOCK; i++)
        ck_assert_double_eq_tol(value_of(bytes, i), value_of(words, i), 0.503 * bytes.scale);
    oz_bank_destroy(banks[0]);
    oz_bank_destroy(banks[1]);
    cpu->memory->close(cpu);
}

START_TEST(thinning_gives_every_third_bin)
{
    enum {
        LENGTH = 90,
        KEPT = 30
    };
    const oz_transform_spec spec = {.type.is_complex = true, .channels = 1, .length = LENGTH};
    float samples[2 * LENGTH];
    uint64_t seed = 2;
    for (size_t i = 0; i < OZ_COUNT(samples); i++)
        samples[i] = (float)test_uniform(&seed) - 0.5F;
    oz_backend *cpu = open_cpu();
    oz_thinning *thinning = oz_thinning_create(cpu, &spec, KEPT);
    oz_buffer *row = cpu->memory->allocate(cpu, KEPT * sizeof(float));
    oz_thinning_put(thinning, 0, samples, 0, 19);
    oz_thinning_put(thinning, 0, &samples[38], 19, LENGTH - 19);
    oz_thinning_add_powers(thinning, 0, row, 0, true);
    for (int bin = 0; bin < KEPT; bin++) {
        double complex sum = 0;
        for (size_t n = 0; n < LENGTH; n++)
            sum += ((double)samples[2 * n] + (double)samples[2 * n + 1] * I) *
                   oz_window_value(spec.window, (uint32_t)n, LENGTH) *
                   cexp(-2 * M_PI * (3 * bin - LENGTH / 2.0) * (double)n / LENGTH * I);
        ck_assert_double_eq_tol(((float *)oz_cpu_data(row))[bin], pow(cabs(sum), 2), 1e-4);
    }
    cpu->memory->release(cpu, row);
    oz_thinning_destroy(thinning);
    cpu->memory->close(cpu);
}

void oz_test_suites(SRunner *runner)
{
    Suite *suite = suite_create("filter bank");
    TCase *tcase = test_case(suite, "response");
    tcase_add_loop_test(tcase, passes_its_flat_part_and_stops_what_would_alias, 0,
                        OZ_COUNT(specs) * OZ_COUNT(narrowings));
    tcase_add_test(tcase, takes_more_bits_as_a_carrier_rises_above_the_noise);
    tcase_add_loop_test(tcase, rounds_to_the_nearest_byte, 0, OZ_COUNT(narrowings));
    tcase_add_test(tcase, thinning_gives_every_third_bin);
    srunner_add_suite(runner, suite);
}
