/* The operations of level.h as plain loops in double precision, written from its definitions. */
#ifndef OZMA_TESTS_COMPUTE_LEVEL_REFERENCE_H
#define OZMA_TESTS_COMPUTE_LEVEL_REFERENCE_H

#include "compute/level.h"
#include "compute/reference.h"

/* Results last until the test ends. Where one has `reached`, that has a bit for each branch that
 * was taken, so that a test can show that its input takes them all. */

double *reference_mend_teeth(const host_matrix *matrix, oz_comb comb);
double *reference_rough_level(const host_matrix *matrix, const oz_row_health *health, double scale);
double *reference_row_means(const host_matrix *matrix, oz_grouping grouping);

enum {
    GROUP_DEAD = 1,
    GROUP_CROWDED = 2,
    GROUP_UNEVEN = 4,
    GROUP_DIP = 8,
    GROUP_EVERY_BRANCH = 15
};

typedef struct {
    double *own, *quiet, *steady;
    oz_row_totals totals;
    unsigned reached;
} expected_gains;

expected_gains reference_row_gains(const float *means, const oz_row_health *health, uint32_t rows,
                                   oz_grouping grouping, oz_gain_rule rule);

typedef struct {
    float *means, *counts;
} host_profile;

typedef struct {
    double *means, *counts;
} expected_profile;

expected_profile reference_quiet_means(const host_matrix *matrix, double clip);
expected_profile reference_accumulate(host_profile total, host_profile part, uint32_t bins);

enum {
    FIT_CLEANED = 1,
    FIT_HELD_LOW = 2,
    FIT_HELD_HIGH = 4,
    FIT_ROUGH = 8,
    FIT_HUMP = 16,
    FIT_OWN_LOW = 32,
    FIT_OWN_HIGH = 64,
    FIT_WINDOW = 128 /* shifted left by the window chosen */
};

typedef struct {
    double *level, *ratios, *tone_bars, *cell_level, *cell_bars;
    bool *tied; /* the bin depends on a decision that rounding to floats could turn */
    unsigned reached;
} expected_fit;

expected_fit reference_fit_level(host_profile profile, uint32_t bins, const float *penalties,
                                 const oz_fit_rule *rule);

#endif
