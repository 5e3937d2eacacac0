#include "detectors/plain.h"

#include <math.h>
#include <stdlib.h>

static bool is_low_between(const double *z, double threshold, uint32_t a, uint32_t b)
{
    for (uint32_t i = a + 1; i < b; i++)
        if (z[i] < threshold)
            return true;
    return false;
}

size_t plain_triplets(const double *z, uint32_t points, double threshold, oz_triplet *triplets,
                      size_t room)
{
    size_t count = 0;
    for (uint32_t a = 0; a < points; a++) {
        for (uint32_t b = a + 1; z[a] >= threshold && b < points; b++) {
            const uint32_t m = (a + b) / 2;
            if (z[b] < threshold || !is_low_between(z, threshold, a, m) ||
                !is_low_between(z, threshold, m, b))
                continue;
            const double peak = fmax(fmax(z[a], z[b]), z[m]);
            if (z[m] >= threshold && count++ < room)
                triplets[count - 1] = (oz_triplet){a, m, b, peak};
            if ((a + b) % 2 == 1 && z[m + 1] >= threshold && count++ < room)
                triplets[count - 1] = (oz_triplet){a, m + 1, b, fmax(peak, z[m + 1])};
        }
    }
    return count;
}

bool plain_gaussian(const double *z, uint32_t points, const double *shape,
                    const oz_gaussian_rule *rule, uint32_t centre, oz_gaussian *fit)
{
    const int reach = (int)rule->reach;
    double far = 0, far_count = 0, highest = 0;
    for (int i = 0; i < (int)points; i++) {
        const bool is_far = abs(i - (int)centre) > 2 * reach;
        far += is_far ? z[i] : 0;
        far_count += is_far;
        highest = fmax(highest, z[i]);
    }
    *fit = (oz_gaussian){.centre = centre, .baseline = far / far_count};
    double weights = 0;
    for (int d = -reach; d <= reach; d++) {
        if ((int)centre + d >= 0 && (int)centre + d < (int)points) {
            fit->amplitude += shape[abs(d)] * (z[(int)centre + d] - fit->baseline);
            weights += shape[abs(d)];
        }
    }
    fit->amplitude /= weights;
    if (highest <= rule->least_point || fit->amplitude < rule->least_height * fit->baseline)
        return false;
    for (int i = 0; i < (int)points; i++) {
        const double model = 1 + fit->amplitude / fit->baseline * shape[abs(i - (int)centre)];
        const double weight = rule->weight / points / (1 + 2 * sqrt(fmax(model, 1) - 1));
        fit->misfit += weight * pow(z[i] / fit->baseline - model, 2);
        fit->flat_misfit += weight * pow(z[i] / fit->baseline - 1, 2);
    }
    return fit->misfit <= rule->most_misfit && fit->flat_misfit >= rule->least_flat_misfit;
}

static double excess_of(const oz_fold *fold)
{
    return (fold->peak - fold->threshold) / fold->sums;
}

static void fold_levels(const oz_folds_spec *spec, oz_fold fold, double *profile, oz_pulse *pulse,
                        double *score, double *excess)
{
    *score = *excess = -INFINITY;
    for (; fold.level < spec->levels && fold.width > 0; fold.level++) {
        fold.phase = 0;
        for (uint32_t i = 0; i < fold.width; i++)
            fold.phase = profile[i] > profile[fold.phase] ? i : fold.phase;
        fold.peak = profile[fold.phase];
        fold.threshold = spec->threshold(spec->context, fold.sums, fold.width);
        fold.score = (fold.peak - fold.sums) / (fold.threshold - fold.sums);
        *score = fmax(*score, fold.score);
        *excess = fmax(*excess, excess_of(&fold));
        if (fold.score > pulse->best.score)
            pulse->best = fold;
        if (fold.peak > fold.threshold &&
            (!pulse->is_above || excess_of(&fold) > excess_of(&pulse->strongest))) {
            pulse->strongest = fold;
            pulse->is_above = true;
        }
        for (uint32_t i = 0; i < fold.width / 2; i++)
            profile[i] += profile[i + fold.width - fold.width / 2];
        fold.width /= 2;
        fold.sums *= 2;
        fold.period /= 2;
    }
}

oz_pulse plain_pulse(const double *z, const oz_folds_spec *spec, double *scores, double *excesses)
{
    oz_pulse pulse = {0};
    double *profile = calloc(spec->points, sizeof *profile);
    if (!profile)
        abort();
    for (size_t range = 0; range < spec->range_count; range++) {
        const uint32_t n = spec->ranges[range].terms;
        for (uint32_t p = spec->ranges[range].longest; p >= spec->ranges[range].shortest; p--) {
            const oz_fold fold = {
                .span = p, .terms = n, .sums = n, .width = p / (n - 1), .period = p / (n - 1.0)};
            for (uint32_t i = 0; i < fold.width; i++) {
                profile[i] = 0;
                for (uint32_t r = 0; r < n; r++)
                    profile[i] += z[i + (2 * r * p + n - 1) / (2 * (n - 1))];
            }
            fold_levels(spec, fold, profile, &pulse, scores++, excesses++);
        }
    }
    free(profile);
    return pulse;
}
