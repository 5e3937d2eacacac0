/* Holds the sweep's operations against plain loops. All values are exact in floats. */
#include "compute/sweep.h"

#include <math.h>

#include "compute/harness.h"

typedef struct {
    uint32_t rates, rows, bins, margin;
    bool is_circular;
} stack_case;

static const stack_case cases[] = {
    {1, 1, 1, 0, true},   {2, 3, 3, 7, true},     {3, 2, 37, 5, false},
    {3, 5, 130, 9, true}, {2, 7, 3640, 40, true}, {2, 7, 3640, 40, false},
};

enum {
    TINY_CASES = 4,
    FIRST_ROW = 3,
    BRIGHT = 12
};

typedef struct {
    stack_case size;
    float *values, *gains, *level, *penalties;
    int32_t *shifts;
} host_stack;

static int32_t random_offset(uint64_t *seed, uint32_t reach)
{
    return (int32_t)(test_random(seed) % (2 * reach + 1)) - (int32_t)reach;
}

static host_stack random_stack(stack_case size)
{
    uint64_t seed = size.bins;
    const size_t lines = (size_t)size.rates * size.rows;
    host_stack stack = {size,
                        test_memory(lines * size.bins * sizeof(float)),
                        test_memory((FIRST_ROW + size.rows) * sizeof(float)),
                        test_memory(size.bins * sizeof(float)),
                        test_memory(size.bins * sizeof(float)),
                        test_memory(lines * sizeof(int32_t))};
    for (size_t i = 0; i < lines * size.bins; i++) {
        /* Powers of two keep clear of the edge between company and none. */
        const bool is_bright = test_random(&seed) % 12 == 0;
        stack.values[i] = is_bright ? (float)(16 << test_random(&seed) % 6)
                                    : (float)(test_random(&seed) % 16) / 16;
    }
    stack.values[lines * size.bins / 2] = INFINITY;
    for (uint32_t row = 0; row < size.rows; row++)
        stack.gains[FIRST_ROW + row] = row == 4 ? 0 : (float)(1 << row % 2);
    for (uint32_t bin = 0; bin < size.bins; bin++) {
        stack.level[bin] = (float)(1 << test_random(&seed) % 3) / 2;
        stack.penalties[bin] = bin % 29 == 7 ? INFINITY : bin % 29 == 20 ? 2 : 1;
    }
    for (size_t line = 0; line < lines; line++)
        stack.shifts[line] = random_offset(&seed, size.margin + size.margin / 2);
    return stack;
}

static double plain_power(const host_stack *stack, int rate, int row, int bin)
{
    const int bins = (int)stack->size.bins;
    const int line = rate * (int)stack->size.rows + row;
    const int home = bin + stack->shifts[line];
    const double gain = stack->gains[FIRST_ROW + row];
    if (home < 0 || home >= bins || stack->penalties[home] > 1 || gain == 0)
        return 1;
    if (!stack->size.is_circular && (bin < 0 || bin >= bins))
        return 1;
    const double value = stack->values[line * bins + (bin + 100 * bins) % bins];
    return fmin(value / gain / stack->level[home], OZ_HIGHEST_POWER);
}

static double plain_cell(const host_stack *stack, int rate, int row, int bin)
{
    const double power = plain_power(stack, rate, row, bin);
    double company = NAN;
    for (int other = row - 2; other <= row + 2; other += 4) {
        for (int near = bin - 2; other >= 0 && other < (int)stack->size.rows && near <= bin + 2;
             near++)
            company = fmax(company, plain_power(stack, rate, other, near));
    }
    return power > BRIGHT && 3 * (company - 1) <= power - 1 ? 1 : power;
}

static void check_flatten(oz_backend *backend, stack_case size)
{
    const host_stack stack = random_stack(size);
    const oz_stack_shape shape = {size.rates, size.rows, size.bins + 2 * size.margin};
    const size_t lines = (size_t)size.rates * size.rows;
    const oz_dechirped from = {
        .values = test_upload(stack.values, lines * size.bins * sizeof(float)),
        .shifts = test_upload(stack.shifts, lines * sizeof(int32_t)),
        .bins = size.bins,
        .is_circular = size.is_circular,
        .gains = test_upload(stack.gains, (FIRST_ROW + size.rows) * sizeof(float)),
        .first_row = FIRST_ROW,
        .level = test_upload(stack.level, size.bins * sizeof(float)),
        .penalties = test_upload(stack.penalties, size.bins * sizeof(float)),
        .bright = BRIGHT};
    const size_t cells = lines * shape.columns;
    oz_buffer *result = test_blank(cells * sizeof(float));
    backend->sweep->flatten(backend, &from, shape, result);
    const float *powers = test_download(result, cells * sizeof(float));
    for (size_t i = 0; i < cells; i++) {
        const int line = (int)(i / shape.columns);
        const int bin = (int)(i % shape.columns) - (int)size.margin;
        const double expected =
            plain_cell(&stack, line / (int)size.rows, line % (int)size.rows, bin);
        if (!(fabs(powers[i] - expected) <= 1e-6 * expected))
            ck_abort_msg("line %d, bin %d: %g, not %g", line, bin, powers[i], expected);
    }
}

static void check_best_paths(oz_backend *backend, stack_case size)
{
    const oz_stack_shape shape = {size.rates, size.rows, size.bins};
    const uint32_t reach = size.margin;
    const uint32_t paths = 2 * shape.rows - 1;
    const float bar = 2.5F * (float)shape.rows;
    const size_t items = (size_t)shape.rates * shape.columns;
    uint64_t seed = items;
    float *powers = test_memory(items * shape.rows * sizeof(float));
    for (size_t i = 0; i < items * shape.rows; i++)
        powers[i] = (float)(1 + test_random(&seed) % 8) / 2;
    int32_t *offsets = test_memory((size_t)paths * shape.rows * sizeof(int32_t));
    for (size_t i = 0; i < (size_t)paths * shape.rows; i++)
        offsets[i] = random_offset(&seed, reach);

    oz_buffer *results[] = {test_blank(items * sizeof(float)), test_blank(items * sizeof(float))};
    backend->sweep->best_paths(backend, test_upload(powers, items * shape.rows * sizeof(float)),
                               shape,
                               test_upload(offsets, (size_t)paths * shape.rows * sizeof(int32_t)),
                               paths, reach, bar, results[0], results[1]);
    const float *heights = test_download(results[0], items * sizeof(float));
    const float *choices = test_download(results[1], items * sizeof(float));
    for (size_t i = 0; i < items; i++) {
        const size_t column = i % shape.columns;
        const float *start = powers + (i - column) * shape.rows + column;
        double best = 0;
        double choice = 0;
        for (size_t p = 0; column >= reach && column + reach < shape.columns && p < paths; p++) {
            double sum = 0;
            for (size_t row = 0; row < shape.rows; row++)
                sum += (start + row * shape.columns)[offsets[p * shape.rows + row]];
            choice = sum > best ? (double)p : choice;
            best = fmax(best, sum);
        }
        if (heights[i] != fmax(best - bar, 0) || choices[i] != choice)
            ck_abort_msg("item %zu: path %g, %g high, not path %g of sum %g", i, choices[i],
                         heights[i], choice, best);
    }
}

static void check_cases(size_t count)
{
    oz_backend *backend = test_open();
    for (size_t i = 0; backend && i < count; i++) {
        check_flatten(backend, cases[i]);
        check_best_paths(backend, cases[i]);
    }
}

START_TEST(sweeps_like_the_reference)
{
    check_cases(OZ_COUNT(cases));
}
END_TEST

START_TEST(sweeps_like_the_reference_when_tiny)
{
    check_cases(TINY_CASES);
}
END_TEST

void oz_test_suites(SRunner *runner)
{
    Suite *suite = suite_create("sweep");
    for (test_device device = 0; device < TEST_DEVICES; device++)
        tcase_add_test(test_device_case(suite, device), sweeps_like_the_reference);
    tcase_add_test(test_device_case(suite, TEST_OCLGRIND_SMALL),
                   sweeps_like_the_reference_when_tiny);
    srunner_add_suite(runner, suite);
}
