/* The three detectors as their definitions read, for one segment z of mean 1. */
#ifndef OZMA_TESTS_DETECTORS_PLAIN_H
#define OZMA_TESTS_DETECTORS_PLAIN_H

#include "compute/series/finder.h"

/* Returns how many there are, and writes the first `room`. */
size_t plain_triplets(const double *z, uint32_t points, double threshold, oz_triplet *triplets,
                      size_t room);

/* Whether the centre passes. */
bool plain_gaussian(const double *z, uint32_t points, const double *shape,
                    const oz_gaussian_rule *rule, uint32_t centre, oz_gaussian *fit);

/* Also writes each period's highest score and highest excess. */
oz_pulse plain_pulse(const double *z, const oz_folds_spec *spec, double *scores, double *excesses);

#endif
