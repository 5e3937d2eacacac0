#include "compute/series/folds.h"

#include <math.h>
#include <stdlib.h>

#include "compute/series/marks.h"
#include "core/error.h"

enum {
    MAX_LEVELS = 16,
    PASS_FLOATS = 4
};

static uint64_t count_periods(const oz_folds_spec *spec)
{
    uint64_t count = 0;
    for (size_t i = 0; i < spec->range_count; i++)
        if (spec->ranges[i].longest >= spec->ranges[i].shortest)
            count += (uint64_t)spec->ranges[i].longest - spec->ranges[i].shortest + 1;
    return count;
}

static size_t threshold_bytes(const oz_folds_spec *spec)
{
    return count_periods(spec) * oz_fold_passes(spec->levels) * PASS_FLOATS * sizeof(float);
}

uint64_t oz_folds_bytes(const oz_folds_spec *spec)
{
    return count_periods(spec) * sizeof(oz_fold_period) + threshold_bytes(spec);
}

static bool is_sound(const oz_folds_spec *spec)
{
    for (size_t i = 0; i < spec->range_count; i++) {
        const oz_period_range *range = &spec->ranges[i];
        if (range->terms < 3 || range->terms > OZ_MAX_FOLD_TERMS ||
            (uint64_t)range->longest + range->longest / (range->terms - 1) > spec->points)
            return false;
    }
    return spec->points <= OZ_MAX_FOLD_POINTS && spec->levels >= 1 && spec->levels <= MAX_LEVELS &&
           count_periods(spec) <= oz_most_periods(spec->points);
}

static void add_period(oz_folds *folds, const oz_folds_spec *spec, oz_fold_period period)
{
    const uint32_t index = folds->screen.count++;
    const oz_fold_period before = index ? folds->periods[index - 1] : (oz_fold_period){0};
    folds->periods[index] = period;
    folds->screen.widest = OZ_MAX(folds->screen.widest, oz_fold_width(period));
    for (uint32_t level = 0; level < folds->levels; level++) {
        const size_t at = (size_t)index * folds->levels + level;
        const uint32_t width = oz_fold_width(period) >> level;
        if (before.terms == period.terms && oz_fold_width(before) >> level == width)
            folds->thresholds[at] = folds->thresholds[at - folds->levels];
        else if (width == 0)
            folds->thresholds[at] = INFINITY;
        else
            folds->thresholds[at] = spec->threshold(spec->context, period.terms << level, width);
    }
}

static void upload(oz_folds *folds, float *floats, size_t float_bytes)
{
    float *next = floats;
    for (size_t index = 0; index < folds->screen.count; index++) {
        for (uint32_t slot = 0; slot < folds->screen.passes * PASS_FLOATS; slot++) {
            const uint32_t level = slot - slot / PASS_FLOATS;
            *next++ = level < folds->levels
                          ? (float)folds->thresholds[index * folds->levels + level]
                          : INFINITY;
        }
    }
    oz_backend *backend = folds->backend;
    const size_t period_bytes = folds->screen.count * sizeof(oz_fold_period);
    folds->screen.periods = folds->device_periods =
        backend->memory->allocate(backend, period_bytes);
    folds->screen.thresholds = folds->device_thresholds =
        backend->memory->allocate(backend, float_bytes);
    backend->memory->write(backend, folds->device_periods, 0, folds->periods, period_bytes);
    backend->memory->write(backend, folds->device_thresholds, 0, floats, float_bytes);
}

static void fill(oz_folds *folds, const oz_folds_spec *spec)
{
    const size_t count = count_periods(spec);
    if (count == 0)
        return;
    folds->periods = calloc(count, sizeof *folds->periods);
    folds->thresholds = calloc(count, spec->levels * sizeof *folds->thresholds);
    float *floats = malloc(threshold_bytes(spec));
    if (folds->periods && folds->thresholds && floats) {
        for (size_t i = 0; i < spec->range_count; i++) {
            const oz_period_range *range = &spec->ranges[i];
            for (uint32_t span = range->longest + 1; span-- > range->shortest;)
                add_period(folds, spec, oz_period_of(span, range->terms));
        }
        upload(folds, floats, threshold_bytes(spec));
    } else {
        (void)oz_out_of_memory(&folds->backend->error);
    }
    free(floats);
}

oz_folds *oz_folds_create(oz_backend *backend, const oz_folds_spec *spec)
{
    if (!is_sound(spec)) {
        oz_set_error(&backend->error, OZMA_ERROR_MEMORY,
                     "segments of %u points cannot be folded: the limit is %u, and each period "
                     "must fit 3 to %u times",
                     spec->points, OZ_MAX_FOLD_POINTS, OZ_MAX_FOLD_TERMS);
        return NULL;
    }
    oz_folds *folds = malloc(sizeof *folds);
    if (!folds) {
        (void)oz_out_of_memory(&backend->error);
        return NULL;
    }
    *folds = (oz_folds){
        .backend = backend, .levels = spec->levels, .screen.passes = oz_fold_passes(spec->levels)};
    fill(folds, spec);
    if (backend->error.status == OZMA_OK)
        return folds;
    oz_folds_destroy(folds);
    return NULL;
}

void oz_folds_destroy(oz_folds *folds)
{
    if (!folds)
        return;
    folds->backend->memory->release(folds->backend, folds->device_periods);
    folds->backend->memory->release(folds->backend, folds->device_thresholds);
    free(folds->periods);
    free(folds->thresholds);
    free(folds);
}
