/* Pulses: folds above their thresholds, unless a few bursts or irregular ones account for them. */
#include <string.h>

#include "core/chance.h"
#include "search/patterns/slices.h"
#include "search/patterns/train.h"
#include "search/unit/evidence.h"

enum {
    MOST_CLEANINGS = 3,
    SMOOTHING_REACH = 2
};

/* The share of its threshold that a fold must reach without the help of its strongest terms. */
static const double least_even_score = 0.75;
/* Bursts so many deviations high show by themselves, and can be counted. */
static const double bright_deviations = 6;
static const double most_coincidences = 0.01; /* in a segment full of irregular bursts */
static const double least_contrast = 3;       /* in deviations */
static const double raised_deviations = 5;
static const double above_threshold = 1;
/* Until a unit has evidence, these are asked for in turn: a low one sends every fold to the host.
 */
static const double first_scores[] = {0.7, 0.5, 0.1, 0.005};

typedef struct {
    const oz_pattern_survey *survey;
    double profiles;
} threshold_rule;

/* Neighbouring periods see the same noise, and the verdicts remove more; less so where a segment
 * seldom has a false alarm. Measured on noise. */
static double independent_share(double segment_chance)
{
    return segment_chance > 0.01 ? 0.45 : 0.75;
}

/* The sum's share of the whole segment follows a beta law, so a short segment needs no margin. */
static double fold_threshold(const void *context, uint32_t sums, uint32_t width)
{
    const threshold_rule *rule = context;
    const oz_pattern_survey *survey = rule->survey;
    const double points = survey->series.points, shape = oz_point_shape(survey);
    if (width < 2 || sums >= points)
        return INFINITY;
    double ratio = oz_snr_bar(survey, sums);
    if (isnan(ratio)) {
        const double trials = independent_share(survey->chance) * rule->profiles * width;
        const double chance = survey->chance / trials;
        ratio = oz_ratio_quantile(sums * shape, (points - sums) * shape,
                                  oz_deviate(OZ_CLAMP(chance, 1e-300, 0.01)));
    }
    return points * sums * ratio / (sums * ratio + points - sums);
}

static threshold_rule rule_for(const oz_pattern_survey *survey, const oz_folds_spec *spec)
{
    const double periods = 0.45 * spec->points;
    return (threshold_rule){survey, periods * spec->levels};
}

double oz_weakest_pulse(const oz_pattern_survey *survey)
{
    oz_period_range ranges[3];
    const oz_folds_spec spec = oz_train_folds(survey->series.points, ranges);
    const threshold_rule rule = rule_for(survey, &spec);
    const uint32_t sums = 3U << (spec.levels - 1);
    const double share = fold_threshold(&rule, sums, spec.points / sums) / sums;
    return share * (spec.points - sums) / (spec.points - share * sums);
}

/* Only the end of a short stretch needs others than the usual ones. */
static const oz_folds *folds_for(const oz_pattern_survey *survey)
{
    oz_kept_folds *kept = survey->kept_folds;
    if (kept->points != survey->series.points) {
        oz_period_range ranges[3];
        oz_folds_spec spec = oz_train_folds(survey->series.points, ranges);
        const threshold_rule rule = rule_for(survey, &spec);
        spec.threshold = fold_threshold;
        spec.context = &rule;
        oz_folds_destroy(kept->folds);
        *kept = (oz_kept_folds){oz_folds_create(survey->tools->backend, &spec), spec.points};
    }
    return kept->folds;
}

typedef struct {
    const oz_pattern_survey *survey;
    const oz_folds *folds;
    uint32_t least_bursts;
    oz_fold fold;       /* the latest above its threshold, if sums is not 0 */
    double least_score; /* of the folds to be visited */
} hunt;

/* Cuts the strongest terms down to the one of the rank `least_bursts`. */
static bool is_even(const hunt *h, const double *points)
{
    const oz_fold *fold = &h->fold;
    if (fold->sums < h->least_bursts)
        return false;
    uint32_t *places = h->survey->tools->places;
    oz_fold_places(fold, places);
    double top[4] = {0};
    for (uint32_t i = 0; i < fold->sums; i++) {
        double value = points[places[i]];
        for (uint32_t rank = 0; rank < h->least_bursts; rank++) {
            const double lower = fmin(value, top[rank]);
            top[rank] = fmax(value, top[rank]);
            value = lower;
        }
    }
    double peak = fold->peak;
    for (uint32_t rank = 0; rank < h->least_bursts; rank++)
        peak -= top[rank] - top[h->least_bursts - 1];
    return peak - fold->sums >= least_even_score * (fold->threshold - fold->sums);
}

/* Among irregular bursts, some fold is bound to meet a few. `seen` is the part of `whole` that has
 * bursts. */
static bool is_coincidence(const hunt *h, const oz_sighting *sighting, const oz_train *whole,
                           const oz_train *seen, double quiet)
{
    const double deviation = 1 / sqrt(oz_point_shape(h->survey));
    const double noise_spread = (1 + 4 / sqrt(sighting->count)) * deviation;
    if (oz_spread_between(whole, sighting->points, sighting->count) > h->fold.score * noise_spread)
        return true;
    const double rise = oz_train_excess(seen, sighting->points, quiet) / 2;
    const double places = (double)sighting->count / whole->width;
    return rise > bright_deviations * quiet * deviation / sqrt(whole->width) &&
           oz_log_coincidence(whole, sighting->points, sighting->count, quiet + rise) >
               log(most_coincidences / (places * places));
}

/* Where a signal raises the gaps too, it is the noise that the bursts must stand out of. */
static bool outshines_gaps(const oz_pattern_survey *survey, const oz_train *train, double quiet,
                           double on, double off)
{
    const double shape = oz_point_shape(survey), points = survey->series.points;
    const double gaps = shape * (train->count - 1) * (train->period - train->width);
    if (off < raised_deviations * quiet / sqrt(gaps))
        return true;
    const double z = oz_deviate(OZ_CLAMP(survey->chance / (points * points), 1e-300, 0.01));
    return (quiet + on) / (quiet + off) >
           oz_ratio_quantile(shape * train->count * train->width, gaps, z);
}

/* One long burst stands out in any fold that leaves out the quiet end of its segment. */
static bool has_gaps(const oz_pattern_survey *survey, const oz_sighting *sighting,
                     const oz_train *train, double quiet)
{
    const double on = oz_train_excess(train, sighting->points, quiet);
    const double off = oz_gap_excess(train, sighting->points, quiet);
    const double deviation =
        (quiet + fmax(off, 0)) / sqrt(oz_point_shape(survey) * train->count * train->width);
    return 2 * off < on && on - fmax(off, 0) > least_contrast * deviation &&
           outshines_gaps(survey, train, quiet, on, off);
}

/* A fit may stray from its fold to two stretches of one long burst. */
static bool has_enough_bursts(const hunt *h, const oz_sighting *sighting, const oz_train *train,
                              double quiet)
{
    const double deviation = quiet / sqrt(oz_point_shape(h->survey) * train->width);
    const double rise = fmin(oz_train_excess(train, sighting->points, quiet) / 5, deviation);
    return oz_bursts_above(train, sighting->points, quiet + rise) >= h->least_bursts;
}

static bool judge(const hunt *h, const oz_sighting *sighting)
{
    const oz_pattern_survey *survey = h->survey;
    if (!is_even(h, sighting->points))
        return false;
    const oz_train whole = oz_fit_train(sighting->points, sighting->count, h->fold.period,
                                        h->fold.phase, survey->tools->spare);
    if (whole.count < h->least_bursts)
        return false;
    const double quiet = oz_quiet_level(survey, sighting);
    oz_train seen = whole;
    oz_trim_train(&seen, sighting->points, sighting->count, quiet, h->least_bursts);
    if (!has_enough_bursts(h, sighting, &seen, quiet) ||
        !has_gaps(survey, sighting, &seen, quiet) ||
        is_coincidence(h, sighting, &whole, &seen, quiet))
        return false;
    oz_candidate *candidate = oz_add_train(survey, sighting, OZMA_PULSE, &seen, quiet);
    if (!candidate)
        return true;
    candidate->period_s *=
        oz_finer_period(&seen, sighting->points, sighting->count, quiet) / seen.period;
    candidate->margin = oz_margin(h->fold.peak / h->fold.sums, h->fold.threshold / h->fold.sums);
    return true;
}

static bool is_warm(const double *points, uint32_t count, uint32_t at, double bar)
{
    const uint32_t first = at - OZ_MIN(at, (uint32_t)SMOOTHING_REACH);
    const uint32_t end = OZ_MIN(at + SMOOTHING_REACH + 1, count);
    double sum = 0;
    for (uint32_t i = first; i < end; i++)
        sum += points[i];
    return sum > bar * (end - first);
}

/* Levels the burst around the highest point, and brings the mean back to 1. */
static void remove_burst(const oz_pattern_survey *survey, oz_sighting *sighting, double *points)
{
    const uint32_t count = sighting->count;
    const double quiet = oz_quiet_level(survey, sighting);
    const double bar = quiet * (1 + 1.5 / sqrt(oz_point_shape(survey)));
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++)
        first = points[i] > points[first] ? i : first;
    uint32_t end = first + 1;
    while (first > 0 && is_warm(points, count, first - 1, bar))
        first--;
    while (end < count && is_warm(points, count, end, bar))
        end++;
    double mean = 0;
    for (uint32_t i = 0; i < count; i++) {
        points[i] = i >= first && i < end ? quiet : points[i];
        mean += points[i] / count;
    }
    for (uint32_t i = 0; i < count; i++)
        points[i] /= mean;
    sighting->mean *= mean;
}

static bool note_fold(void *context, const oz_sighting *sighting, const oz_pulse *pulse)
{
    (void)sighting;
    ((hunt *)context)->fold = pulse->best;
    return false;
}

static void fold_again(hunt *h, const double *points, uint32_t count)
{
    oz_pattern_tools *tools = h->survey->tools;
    for (uint32_t i = 0; i < count; i++)
        tools->floats[i] = (float)points[i];
    tools->backend->memory->write(tools->backend, tools->cleaned, 0, tools->floats,
                                  count * sizeof(float));
    const oz_series alone = oz_lone_segment(tools->cleaned, count);
    h->fold.sums = 0;
    oz_find_pulses(tools->second_finder, &alone, h->folds, &above_threshold, note_fold, h);
}

static bool note_evidence(void *context, const oz_sighting *sighting, const oz_pulse *pulse)
{
    hunt *h = context;
    oz_note_fold(h->survey, sighting, &pulse->best);
    h->least_score = fmax(h->least_score, oz_least_noted_score(h->survey));
    return oz_tile_ok(h->survey->tile);
}

/* A burst outshines a train in the same segment, so the search is repeated without it. */
static bool examine(void *context, const oz_sighting *sighting, const oz_pulse *pulse)
{
    hunt *h = context;
    if (pulse->best.score < above_threshold)
        return note_evidence(context, sighting, pulse);
    double *points = memcpy(h->survey->tools->copy, sighting->points,
                            sighting->count * sizeof *sighting->points);
    oz_sighting cleaned = *sighting;
    cleaned.points = points;
    h->fold = pulse->best;
    for (int done = 0; h->fold.sums && !judge(h, &cleaned) && done < MOST_CLEANINGS; done++) {
        remove_burst(h->survey, &cleaned, points);
        fold_again(h, points, cleaned.count);
    }
    return oz_tile_ok(h->survey->tile);
}

static void fold_bins(const oz_pattern_survey *survey)
{
    const bool leaves_triplets = survey->tile->plan->options.find & OZMA_TRIPLET;
    hunt h = {.survey = survey,
              .folds = folds_for(survey),
              .least_bursts = leaves_triplets ? 4 : 3,
              .least_score = oz_least_noted_score(survey)};
    if (!h.folds)
        return;
    if (h.least_score == 0)
        h.least_score = first_scores[0];
    oz_find_pulses(survey->tools->finder, &survey->series, h.folds, &h.least_score, examine, &h);
    for (size_t i = 1; i < OZ_COUNT(first_scores) && oz_least_noted_score(survey) == 0; i++) {
        h.least_score = first_scores[i];
        oz_find_pulses(survey->tools->finder, &survey->series, h.folds, &h.least_score,
                       note_evidence, &h);
    }
}

void oz_seek_pulses(const oz_pattern_survey *survey)
{
    oz_survey_in_slices(survey, fold_bins);
}
