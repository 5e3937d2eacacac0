#include <math.h>

#include "compute/level_support.h"

typedef struct {
    uint32_t bins, window_count, guard;
} fit_shape;

#define TINY_SHAPES 4 /* the first ones suit an interpreter */
#define SCENERY_BINS 3640

/* In one bin, every window fits exactly, so that a choice among them would be a tie. */
static const fit_shape shapes[] = {{1, 2, 1},
                                   {3, 2, 2},
                                   {65, 7, 1},
                                   {700, 4, 2},
                                   {2, 2, 1},
                                   {63, 3, 1},
                                   {64, 5, 2},
                                   {SCENERY_BINS, 7, 1},
                                   {SCENERY_BINS, 5, 2},
                                   {20000, 7, 2},
                                   {(1 << 20) + 1, 3, 1}};

static const float rows = 400;
static const double noise = 0.05;

typedef struct {
    uint32_t bins;
    oz_sections sections;
    host_profile profile;
    float *penalties;
    oz_fit_rule rule;
} fit_input;

/* Every window has numbers of its own, so that the results show which was chosen. */
static oz_fit_rule make_rule(const fit_shape *shape)
{
    oz_fit_rule rule = {.window_count = shape->window_count,
                        .guard = shape->guard,
                        .count = rows,
                        .median_scale = 1.01F,
                        .clean_low = 0.8F,
                        .clean_high = 1.22F,
                        .fit_low = 0.94F,
                        .fit_high = 1.07F,
                        .hump = 4,
                        .own_low = 0.83F,
                        .own_high = 1.19F,
                        .own_cell_bar = 31};
    for (uint32_t i = 0; i < rule.window_count; i++) {
        const oz_parabola weights = oz_parabola_weights(rule.guard, i);
        const float step = (float)i;
        rule.windows[i] = (oz_window_rule){.constant = (float)weights.constant,
                                           .quadratic = (float)weights.quadratic,
                                           .bias = 1.02F - 0.003F * step,
                                           .tolerance = 1.09F - 0.004F * step,
                                           .deviation = 0.056F - 0.001F * step,
                                           .tone_bar = 1.4F - 0.02F * step,
                                           .cell_bar = 28 - step};
    }
    return rule;
}

/* A hump, a notch, a rough stretch and a step; then a ripple that slows until the band is flat,
 * so that each window has a place where it is the best. */
static double scenery(uint32_t bin, uint64_t *seed)
{
    const uint32_t at = bin % SCENERY_BINS;
    if (at >= 100 && at < 130)
        return 9;
    if (at >= 200 && at < 215)
        return 0.05;
    if (at >= 300 && at < 450)
        return exp(0.12 * test_normal(seed));
    if (at < 520)
        return 1.6;
    return at < 2400 ? 1 + 0.2 * sin(500 / sqrt(at - 400.0)) : 1;
}

static fit_input make_input(const fit_shape *shape)
{
    const uint32_t bins = shape->bins;
    const fit_input input = {bins,
                             oz_one_section(bins),
                             {level_floats(bins), level_floats(bins)},
                             level_floats(bins),
                             make_rule(shape)};
    uint64_t seed = bins + shape->guard;
    for (uint32_t bin = 0; bin < bins; bin++) {
        double mean = 3e-4 * scenery(bin, &seed);
        mean *= 1 + noise * test_normal(&seed);
        if (level_once_in(&seed, 40))
            mean *= exp(2 * test_normal(&seed));
        input.profile.means[bin] = (float)mean;
        input.profile.counts[bin] =
            level_once_in(&seed, 5) ? (float)(test_random(&seed) % 12) * rows / 10 : rows;
        input.penalties[bin] = bin % 23 == 7 ? INFINITY : bin % 5 == 2 ? 1.5F : 1;
    }
    return input;
}

static oz_profile upload_profile(host_profile profile, uint32_t bins)
{
    return (oz_profile){level_upload(profile.means, bins), level_upload(profile.counts, bins)};
}

static void call_fit_level(oz_backend *backend, const void *data, oz_buffer **outputs,
                           oz_buffer *scratch)
{
    const fit_input *input = data;
    const oz_profile profile = upload_profile(input->profile, input->bins);
    const oz_fit fit = {outputs[0], outputs[1], outputs[2], outputs[3], outputs[4]};
    backend->level->fit_level(backend, &profile, input->sections,
                              level_upload(input->penalties, input->bins), &input->rule, &fit,
                              scratch);
}

static level_job fit_job(const fit_input *input)
{
    const size_t bytes = input->bins * sizeof(float);
    return (level_job){.call = call_fit_level,
                       .input = input,
                       .scratch_bytes = oz_level_scratch(1, input->bins),
                       .output_bytes = {bytes, bytes, bytes, bytes, bytes}};
}

START_TEST(fits_the_level)
{
    const fit_input input = make_input(&shapes[_i]);
    const uint32_t bins = input.bins;
    level_job job = fit_job(&input);
    if (!level_run(&job))
        return;
    const expected_fit expected =
        reference_fit_level(input.profile, bins, input.penalties, &input.rule);
    uint32_t ties = 0;
    for (uint32_t bin = 0; bin < bins; bin++)
        ties += expected.tied[bin];
    ck_assert_uint_le(ties, bins / 200);
    if (bins >= SCENERY_BINS) /* the widest window only tests the others */
        ck_assert_uint_eq(expected.reached, (FIT_WINDOW << (input.rule.window_count - 1)) - 1U);
    level_expect("level", job.outputs[0], expected.level, bins, expected.tied);
    level_expect("ratios", job.outputs[1], expected.ratios, bins, expected.tied);
    level_expect("tone_bars", job.outputs[2], expected.tone_bars, bins, expected.tied);
    level_expect("cell_level", job.outputs[3], expected.cell_level, bins, expected.tied);
    level_expect("cell_bars", job.outputs[4], expected.cell_bars, bins, expected.tied);
}

static const oz_sections cuts[] = {{21, 3, 8}, {150, 70, 70}, {SCENERY_BINS, 1, 1024}};

/* Each section comes out as if it were alone, whatever its neighbours hold. */
START_TEST(fits_each_section_apart)
{
    const oz_sections sections = cuts[_i];
    fit_input input = make_input(&(fit_shape){sections.bins, _i ? 4 : 2, 1});
    input.sections = sections;
    for (uint32_t bin = sections.first_bins; bin < sections.bins; bin++)
        input.profile.means[bin] *= (bin - sections.first_bins) / sections.section_bins % 2 ? 5 : 2;
    level_job job = fit_job(&input);
    if (!level_run(&job))
        return;
    uint32_t end = sections.first_bins;
    for (uint32_t first = 0; first < sections.bins; first = end, end += sections.section_bins) {
        const uint32_t bins = OZ_MIN(end, sections.bins) - first;
        const host_profile own = {input.profile.means + first, input.profile.counts + first};
        const expected_fit fit =
            reference_fit_level(own, bins, input.penalties + first, &input.rule);
        const double *expected[] = {fit.level, fit.ratios, fit.tone_bars, fit.cell_level,
                                    fit.cell_bars};
        for (size_t i = 0; i < OZ_COUNT(expected); i++)
            level_expect("a section", (const float *)job.outputs[i] + first, expected[i], bins,
                         fit.tied);
    }
}

/* Floats overflow here where doubles do not, so only what later steps rely on is checked. */
START_TEST(gives_usable_levels_for_extreme_means)
{
    const fit_input input = make_input(&(fit_shape){400, 3, 1});
    const uint32_t widths[] = {1, 12, 300};
    for (uint32_t i = 0; i < widths[_i / 2]; i++)
        input.profile.means[50 + i] = _i % 2 ? FLT_MAX : OZ_LEAST_LEVEL;
    level_job job = fit_job(&input);
    if (!level_run(&job))
        return;
    const float *level = job.outputs[0];
    const float *ratios = job.outputs[1];
    const float *tone_bars = job.outputs[2];
    const float *cell_level = job.outputs[3];
    for (uint32_t bin = 0; bin < input.bins; bin++)
        ck_assert_msg(level[bin] >= OZ_LEAST_LEVEL && cell_level[bin] >= OZ_LEAST_LEVEL &&
                          isfinite(level[bin]) && isfinite(ratios[bin]) && tone_bars[bin] > 1,
                      "bin %u: levels %g and %g, ratio %g, bar %g", bin, level[bin],
                      cell_level[bin], ratios[bin], tone_bars[bin]);
}

typedef struct {
    uint32_t bins;
    host_profile total, part;
} two_profiles;

static host_profile random_profile(uint32_t bins, uint64_t *seed)
{
    const host_profile profile = {level_floats(bins), level_floats(bins)};
    for (uint32_t bin = 0; bin < bins; bin++) {
        profile.means[bin] = (float)exp(2 * test_normal(seed));
        profile.counts[bin] = level_once_in(seed, 3) ? 0 : (float)(test_random(seed) % 5000);
    }
    return profile;
}

static void call_accumulate(oz_backend *backend, const void *data, oz_buffer **outputs,
                            oz_buffer *scratch)
{
    (void)scratch;
    const two_profiles *input = data;
    const size_t bytes = input->bins * sizeof(float);
    const oz_profile part = upload_profile(input->part, input->bins);
    backend->memory->write(backend, outputs[0], 0, input->total.means, bytes);
    backend->memory->write(backend, outputs[1], 0, input->total.counts, bytes);
    backend->level->accumulate(backend, &(oz_profile){outputs[0], outputs[1]}, &part, input->bins);
}

START_TEST(accumulates_by_counts)
{
    const uint32_t bins = shapes[_i].bins;
    uint64_t seed = (uint64_t)_i + 1;
    two_profiles input = {.bins = bins, .total = random_profile(bins, &seed)};
    input.part = random_profile(bins, &seed);
    level_job job = {.call = call_accumulate,
                     .input = &input,
                     .output_bytes = {bins * sizeof(float), bins * sizeof(float)}};
    if (!level_run(&job))
        return;
    const expected_profile expected = reference_accumulate(input.total, input.part, bins);
    level_expect("means", job.outputs[0], expected.means, bins, NULL);
    level_expect("counts", job.outputs[1], expected.counts, bins, NULL);
}

Suite *level_fit_suite(void)
{
    Suite *suite = suite_create("level-fit");
    for (test_device device = 0; device < TEST_ALL_DEVICES; device++) {
        TCase *tcase = test_device_case(suite, device);
        const bool tiny = device >= TEST_OCLGRIND;
        const int shape_count = tiny ? TINY_SHAPES : OZ_COUNT(shapes);
        tcase_add_loop_test(tcase, fits_the_level, 0, shape_count);
        tcase_add_loop_test(tcase, fits_each_section_apart, 0, tiny ? 2 : OZ_COUNT(cuts));
        tcase_add_loop_test(tcase, accumulates_by_counts, 0, shape_count);
        if (!tiny)
            tcase_add_loop_test(tcase, gives_usable_levels_for_extreme_means, 0, 6);
    }
    return suite;
}
