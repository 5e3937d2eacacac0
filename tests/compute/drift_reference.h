/* The operations of drift.h as plain loops in double precision. */
#ifndef OZMA_TESTS_COMPUTE_DRIFT_REFERENCE_H
#define OZMA_TESTS_COMPUTE_DRIFT_REFERENCE_H

#include "compute/drift.h"

typedef struct {
    float *values, *gains, *level; /* without a level, the values are excess */
    uint32_t rows, bins;
} drift_matrix;

/* 0 in a void cell, and outside. */
double reference_excess(const drift_matrix *m, uint32_t row, int64_t bin);

/* For one section. `tied` marks the bins whose choice of level hangs on rounding. */
void reference_broad_level(const float *means, const float *fine, uint32_t bins,
                           const oz_broad_rule *rule, double *level, bool *tied);

double reference_tree_sum(const drift_matrix *m, const oz_storey *storey, uint32_t set,
                          int32_t path, uint32_t start);

/* How much of the bin the ridge covers in this row. */
double reference_share(const oz_ridge *ridge, uint32_t row, int64_t bin);
oz_ridge_sum reference_ridge_sum(const drift_matrix *m, const oz_ridge *ridge,
                                 oz_correlation correlation);

#endif
