#include <math.h>

#include "compute/series/folds.h"
#include "compute/series/marks.h"

/* Up to this length, the host folds at every period sooner than the device could say at which. */
#define SHORT_POINTS 300U

static void add_stretches(oz_fold_period period, const double *restrict points,
                          double *restrict profile)
{
    const size_t width = oz_fold_width(period);
    for (size_t i = 0; i < width; i++)
        profile[i] = points[i];
    for (uint32_t term = 1; term < period.terms; term++) {
        const double *stretch = points + oz_fold_offset(period, term);
        for (size_t i = 0; i < width; i++)
            profile[i] += stretch[i];
    }
}

static void halve(double *profile, size_t width)
{
    for (size_t i = 0; i < width / 2; i++)
        profile[i] += profile[i + (width + 1) / 2];
}

void oz_fold_profile(const oz_fold *fold, const double *points, double *profile)
{
    const oz_fold_period period = oz_period_of(fold->span, fold->terms);
    add_stretches(period, points, profile);
    for (uint32_t level = 0; level < fold->level; level++)
        halve(profile, oz_fold_width(period) >> level);
}

void oz_fold_places(const oz_fold *fold, uint32_t *places)
{
    const oz_fold_period period = oz_period_of(fold->span, fold->terms);
    for (uint32_t term = 0; term < fold->terms; term++)
        places[term] = fold->phase + oz_fold_offset(period, term);
    for (uint32_t level = 0, count = fold->terms; level < fold->level; level++, count *= 2)
        for (uint32_t i = 0; i < count; i++)
            places[count + i] = places[i] + ((oz_fold_width(period) >> level) + 1) / 2;
}

typedef struct {
    double value; /* as in oz_fold_screen's marks */
    uint32_t index;
    oz_fold fold;
} leader;

typedef struct {
    oz_finder *finder;
    const oz_series *series;
    const oz_folds *folds;
    const double *least_score;
    oz_pulse_fn *visit;
    void *context;
    leader by_score, by_excess;
} search;

static void challenge(leader *leading, double value, uint32_t index, const oz_fold *fold)
{
    if (value > leading->value || (value == leading->value && index < leading->index))
        *leading = (leader){value, index, *fold};
}

static void fold_period(search *s, uint32_t index)
{
    const oz_fold_period period = s->folds->periods[index];
    double *profile = s->finder->profile;
    add_stretches(period, s->finder->points, profile);
    oz_fold fold = {.span = oz_fold_offset(period, period.terms - 1), .terms = period.terms};
    for (; fold.level < s->folds->levels; fold.level++) {
        fold.width = oz_fold_width(period) >> fold.level;
        if (fold.width == 0)
            break;
        fold.peak = -1;
        for (uint32_t i = 0; i < fold.width; i++) {
            if (profile[i] > fold.peak) {
                fold.peak = profile[i];
                fold.phase = i;
            }
        }
        fold.sums = fold.terms << fold.level;
        fold.period = (double)fold.span / ((fold.terms - 1) << fold.level);
        fold.threshold = s->folds->thresholds[(size_t)index * s->folds->levels + fold.level];
        fold.score = (fold.peak - fold.sums) / (fold.threshold - fold.sums);
        challenge(&s->by_score, fold.score, index, &fold);
        if (fold.peak > fold.threshold)
            challenge(&s->by_excess, 1 + (fold.peak - fold.threshold) / fold.sums, index, &fold);
        halve(profile, fold.width);
    }
}

static oz_fold_screen screen_for(const search *s)
{
    oz_fold_screen screen = s->folds->screen;
    screen.least = (float)OZ_CLAMP(*s->least_score, 0, 1);
    return screen;
}

/* The device bounds each period of the gathered segment, and the host folds those that could win.
 */
static void fold_contenders(search *s, bool by_excess)
{
    oz_finder *finder = s->finder;
    oz_backend *backend = finder->backend;
    const oz_series alone = oz_lone_segment(finder->gathered, s->series->points);
    oz_fold_screen screen = screen_for(s);
    screen.by_period = true;
    screen.by_excess = by_excess;
    screen.least = by_excess ? 1 : screen.least;
    float *bounds = finder->floats;
    const size_t bytes = screen.count * sizeof *bounds;
    backend->memory->clear(backend, finder->period_marks.values, bytes);
    backend->series->screen_folds(backend, &alone, &screen, finder->period_marks,
                                  finder->fold_scratch);
    if (backend->memory->read(backend, finder->period_marks.values, 0, bounds, bytes) != OZMA_OK)
        return;

    uint32_t favourite = 0;
    for (uint32_t index = 1; index < screen.count; index++)
        favourite = bounds[index] > bounds[favourite] ? index : favourite;
    fold_period(s, favourite);
    const leader *leading = by_excess ? &s->by_excess : &s->by_score;
    for (uint32_t index = 0; index < screen.count; index++)
        if (index != favourite && bounds[index] > 0 && bounds[index] >= leading->value)
            fold_period(s, index);
}

static bool examine(void *context, oz_record mark)
{
    search *s = context;
    oz_sighting sighting;
    if (mark.power < fmin(*s->least_score, 1) ||
        !oz_sight(s->finder, s->series, mark.index, &sighting))
        return true;
    s->by_score = s->by_excess = (leader){0};
    if (sighting.count <= SHORT_POINTS) {
        for (uint32_t index = 0; index < s->folds->screen.count; index++)
            fold_period(s, index);
    } else {
        fold_contenders(s, false);
        if (s->by_excess.value > 0)
            fold_contenders(s, true);
    }
    const oz_pulse pulse = {s->by_score.fold, s->by_excess.fold, s->by_excess.value > 0};
    const bool is_wanted =
        pulse.is_above || (pulse.best.score > 0 && pulse.best.score >= *s->least_score);
    return !is_wanted || s->visit(s->context, &sighting, &pulse);
}

ozma_status oz_find_pulses(oz_finder *finder, const oz_series *series, const oz_folds *folds,
                           const double *least_score, oz_pulse_fn *visit, void *context)
{
    oz_backend *backend = finder->backend;
    if (folds->screen.count == 0 || !oz_finder_takes(finder, series, finder->limits.fold_points))
        return backend->error.status;
    search s = {.finder = finder,
                .series = series,
                .folds = folds,
                .least_score = least_score,
                .visit = visit,
                .context = context};
    const oz_fold_screen screen = screen_for(&s);
    backend->series->screen_folds(backend, series, &screen, finder->marks, finder->fold_scratch);
    return oz_visit_marks(finder, series, examine, &s);
}
