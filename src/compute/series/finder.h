/* Finds triplets, Gaussians and pulses in a series. The device screens every segment. The few that
 * it marks come to the host one by one, and are judged there in double precision.
 *
 * A visitor is called in the order of the segments, for as many findings as there are, until it
 * returns false. What it is given lasts until it returns. Each search waits for the device once,
 * and more often only if something is marked. */
#ifndef OZMA_COMPUTE_SERIES_FINDER_H
#define OZMA_COMPUTE_SERIES_FINDER_H

#include "compute/series.h"

/* One finder serves any series within its limits, and all three searches. */
typedef struct oz_finder oz_finder;

typedef struct {
    uint32_t segments;    /* oz_segment_count */
    uint32_t points;      /* of a segment */
    uint32_t fold_points; /* of a segment that is folded; 0 for none */
} oz_finder_limits;

uint64_t oz_finder_bytes(oz_backend *backend, oz_finder_limits limits); /* on the device */
/* Here and below: NULL on failure, with the cause in the back end's error. */
oz_finder *oz_finder_create(oz_backend *backend, oz_finder_limits limits);
void oz_finder_destroy(oz_finder *finder); /* takes NULL */

typedef struct {
    oz_segment place;
    double mean;          /* of its points as they came */
    const double *points; /* divided by the mean */
    uint32_t count;
} oz_sighting;

/* ---- Triplets ---- */

/* A point is high if it reaches the threshold. Two high points and a high middle make a triplet, if
 * some point is not high on each side of m = (first + last) / 2. Where the sum is odd, m and m + 1
 * are both middles. Triplets come in the order of `first`, `last`, `middle`. */
typedef struct {
    uint32_t first, middle, last;
    double peak; /* of the three, and of point m */
} oz_triplet;

typedef bool oz_triplet_fn(void *context, const oz_sighting *, const oz_triplet *);

ozma_status oz_find_triplets(oz_finder *finder, const oz_series *series, double threshold,
                             oz_triplet_fn *visit, void *context);

/* ---- Gaussians: see oz_gaussian_test ---- */

typedef struct oz_shape oz_shape;

/* values[d], for d below `points`, is the shape at d points from its centre: positive at 0, and
 * never negative. */
oz_shape *oz_shape_create(oz_backend *backend, const double *values, uint32_t points);
void oz_shape_destroy(oz_shape *shape); /* takes NULL */

typedef struct {
    const oz_shape *shape;
    uint32_t reach;
    uint32_t first_centre, centres;
    double weight;
    double least_point, least_height;
    double most_misfit;       /* may be infinite */
    double least_flat_misfit; /* a visitor may raise it */
} oz_gaussian_rule;

typedef struct {
    uint32_t centre;
    double baseline, amplitude; /* in means */
    double misfit, flat_misfit;
} oz_gaussian;

/* At any centre, whether or not it passes. The misfits are NaN where there is no baseline. */
oz_gaussian oz_fit_gaussian(const oz_gaussian_rule *rule, const double *points, uint32_t centre);

typedef bool oz_gaussian_fn(void *context, const oz_sighting *, const oz_gaussian *);

/* Visits each centre that passes, in rising order. */
ozma_status oz_find_gaussians(oz_finder *finder, const oz_series *series,
                              const oz_gaussian_rule *rule, oz_gaussian_fn *visit, void *context);

/* ---- Pulses: see oz_fold_period and oz_fold_screen ---- */

/* The periods span / (terms - 1), for each span from `longest` down to `shortest`. */
typedef struct {
    uint32_t terms; /* from 3 to OZ_MAX_FOLD_TERMS */
    uint32_t longest, shortest;
} oz_period_range;

/* The threshold, in means and above `sums`, for `width` values that each add `sums` points. */
typedef double oz_threshold_fn(const void *context, uint32_t sums, uint32_t width);

typedef struct {
    uint32_t points; /* of a segment; at most OZ_MAX_FOLD_POINTS */
    uint32_t levels; /* of each period; those of no width are left out */
    const oz_period_range *ranges;
    size_t range_count;
    oz_threshold_fn *threshold; /* asked once for each width */
    const void *context;
} oz_folds_spec;

typedef struct oz_folds oz_folds;

uint64_t oz_folds_bytes(const oz_folds_spec *spec); /* on the device */
oz_folds *oz_folds_create(oz_backend *backend, const oz_folds_spec *spec);
void oz_folds_destroy(oz_folds *folds); /* takes NULL */

typedef struct {
    uint32_t span, terms, level;
    uint32_t sums, width;   /* of its profile */
    uint32_t phase;         /* of its peak */
    double period;          /* in points */
    double peak, threshold; /* in means */
    double score;
} oz_fold;

/* Of equal folds, the first wins: by range, then falling span, then rising level. */
typedef struct {
    oz_fold best;      /* the highest score */
    oz_fold strongest; /* the highest excess; only if is_above */
    bool is_above;     /* some peak exceeds its threshold */
} oz_pulse;

typedef bool oz_pulse_fn(void *context, const oz_sighting *, const oz_pulse *);

/* Visits each segment that is above its threshold, or whose best score is positive and reaches
 * *least_score. A visitor may raise that. */
ozma_status oz_find_pulses(oz_finder *finder, const oz_series *series, const oz_folds *folds,
                           const double *least_score, oz_pulse_fn *visit, void *context);

/* Writes fold->width values. `profile` has room for half of the segment's points. */
void oz_fold_profile(const oz_fold *fold, const double *points, double *profile);
/* Writes the fold->sums points that make up its peak. */
void oz_fold_places(const oz_fold *fold, uint32_t *places);

#endif
