/* Checks a simulation's settings, and works out all that its samples have in common. */
#include "simulate/simulation.h"

#include <math.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/numbers.h"
#include "core/sample.h"
#include "simulate/noise.h"

#define MAX_SAMPLES (UINT64_C(1) << 50)
enum {
    LOWEST_LEVEL_DB = -200,
    HIGHEST_LEVEL_DB = 60
};
/* Deviations of noise that fit in full scale. The margin over OZ_NOISE_PEAK is for filtered noise,
 * which has no bound but reaches this once in 10^15 values. */
static const double noise_headroom = 8;

void ozma_simulation_options_init(ozma_simulation_options *options)
{
    *options = (ozma_simulation_options){.type = {.scalar = OZMA_I16, .is_complex = true},
                                         .rate_hz = 48000,
                                         .center_hz = NAN,
                                         .start_mjd = NAN,
                                         .seed = 1,
                                         .level_db = NAN};
}

static ozma_status check_options(const ozma_simulation_options *options, ozma_error *error)
{
    if ((unsigned)options->type.scalar > OZMA_F64)
        return oz_fail(error, OZMA_ERROR_USAGE, "the sample type is unknown");
    if (!(options->rate_hz >= 1e-6 && options->rate_hz <= 1e15))
        return oz_fail(error, OZMA_ERROR_USAGE, "the rate must be from 1e-6 to 1e15 Hz");
    if (options->samples < 1 || options->samples > MAX_SAMPLES)
        return oz_fail(error, OZMA_ERROR_USAGE, "the length must be from 1 to 2^50 samples");
    if (isinf(options->center_hz) || isinf(options->start_mjd))
        return oz_fail(error, OZMA_ERROR_USAGE, "the centre and the start must be finite");
    if (options->level_db < LOWEST_LEVEL_DB || options->level_db > HIGHEST_LEVEL_DB)
        return oz_fail(error, OZMA_ERROR_USAGE, "the level must be from %d to %d dB",
                       LOWEST_LEVEL_DB, HIGHEST_LEVEL_DB);
    return OZMA_OK;
}

/* Keys break ties, so that the order of the sums does not depend on the sorting routine. */
static int compare_starts(const void *left, const void *right)
{
    const oz_emitter *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static ozma_status place_signals(ozma_simulation *simulation, uint64_t key, ozma_error *error)
{
    const ozma_simulation_options *options = &simulation->options;
    if (options->signal_count == 0)
        return OZMA_OK;
    simulation->emitters = calloc(options->signal_count, sizeof *simulation->emitters);
    if (!simulation->emitters)
        return oz_out_of_memory(error);
    for (size_t i = 0; i < options->signal_count; i++) {
        ozma_status status = oz_emitter_init(&simulation->emitters[i], &options->signals[i],
                                             &simulation->info, oz_random_word(key, i), error);
        if (status != OZMA_OK)
            return status;
    }
    simulation->emitter_count = options->signal_count;
    qsort(simulation->emitters, simulation->emitter_count, sizeof(oz_emitter), compare_starts);
    oz_pulse_init(&simulation->pulse);
    return OZMA_OK;
}

/* The most that the signals present at one time can add up to. */
static double signals_peak(const oz_emitter *emitters, size_t count)
{
    double highest = 0;
    for (size_t latest = 0; latest < count; latest++) {
        double sum = 0;
        for (size_t i = 0; i <= latest; i++)
            if (emitters[i].end > emitters[latest].first)
                sum += emitters[i].peak;
        highest = fmax(highest, sum);
    }
    return highest;
}

static void choose_level(ozma_simulation *simulation)
{
    const ozma_simulation_options *options = &simulation->options;
    /* The margin covers the top code, which is one short of full scale, and a filter's overshoot.
     */
    double peak = 1.1 * simulation->filter.most_gain *
                  signals_peak(simulation->emitters, simulation->emitter_count);
    simulation->level =
        isnan(options->level_db) ? 1 / (noise_headroom + peak) : pow(10, options->level_db / 20);

    /* Rounding adds noise of 1/12 of a step squared, which weakens every signal. */
    double steps = simulation->level * simulation->filter.least_gain *
                   oz_scalar_full_scale(options->type.scalar);
    bool is_integer = options->type.scalar != OZMA_F32 && options->type.scalar != OZMA_F64;
    if (is_integer && steps < 1)
        oz_warn(&options->warnings,
                "the noise is under one step of %s, so rounding will distort it and the signals: "
                "use a wider type",
                ozma_sample_type_name(options->type));
}

static ozma_status start_workers(ozma_simulation *simulation, ozma_error *error)
{
    unsigned threads = simulation->options.threads;
    simulation->pool = oz_pool_create(threads ? threads : oz_cpu_count());
    if (simulation->pool)
        simulation->scratch = calloc(oz_pool_workers(simulation->pool),
                                     oz_scratch_values(&simulation->filter) * sizeof(float));
    return simulation->scratch ? OZMA_OK : oz_out_of_memory(error);
}

static ozma_status prepare(ozma_simulation *simulation, ozma_error *error)
{
    const ozma_simulation_options *options = &simulation->options;
    ozma_info *info = &simulation->info;
    ozma_info_init(info, options->type, options->rate_hz);
    info->path = "simulation";
    info->samples = options->samples;
    info->center_hz = options->center_hz;
    info->start_mjd = options->start_mjd;

    uint64_t key = oz_random_word(options->seed, 0);
    simulation->noise_key = oz_random_word(key, 0);
    ozma_status status = place_signals(simulation, oz_random_word(key, 1), error);
    if (status == OZMA_OK)
        status =
            oz_filter_design(&options->bandpass, info->type.is_complex, &simulation->filter, error);
    if (status != OZMA_OK)
        return status;
    choose_level(simulation);
    return start_workers(simulation, error);
}

ozma_status ozma_simulation_create(const ozma_simulation_options *options,
                                   ozma_simulation **simulation, ozma_error *error)
{
    *simulation = NULL;
    ozma_status status = check_options(options, error);
    if (status != OZMA_OK)
        return status;
    ozma_simulation *created = calloc(1, sizeof *created);
    if (!created)
        return oz_out_of_memory(error);
    created->options = *options;
    status = prepare(created, error);
    created->options.signals = NULL;
    if (status == OZMA_OK)
        *simulation = created;
    else
        ozma_simulation_destroy(created);
    return status;
}

const ozma_info *ozma_simulation_info(const ozma_simulation *simulation)
{
    return &simulation->info;
}

void ozma_simulation_destroy(ozma_simulation *simulation)
{
    if (!simulation)
        return;
    oz_pool_destroy(simulation->pool);
    oz_filter_release(&simulation->filter);
    free(simulation->scratch);
    free(simulation->emitters);
    free(simulation);
}
