/* Planes of noise, on the host and then on the case's device. */
#ifndef OZMA_TESTS_DETECTORS_FIELD_H
#define OZMA_TESTS_DETECTORS_FIELD_H

#include "compute/harness.h"
#include "compute/series/finder.h"

typedef struct {
    uint32_t planes, bins, points, segments, sum_rows;
    bool is_levelled; /* has gains, one of them 0, and a level */
} field_shape;

/* Bins outside the series, and the gaps between planes, hold NaN. Segments overlap by half, and the
 * last by more. */
typedef struct {
    oz_series series;
    float *values, *gains, *level;
} field;

field field_of_noise(field_shape shape, uint64_t seed);
/* Adds so many means of the noise. */
void field_add(field *f, uint32_t number, uint32_t point, double power);
void field_upload(field *f);
oz_finder *field_finder(oz_backend *backend, const field *f, bool folds);

/* Writes a segment's points, divided by their mean, which it returns. */
double field_segment(const field *f, uint32_t number, double *points);
/* Checks all that a sighting says, and returns the number of its segment. */
uint32_t field_check_sighting(const field *f, const oz_sighting *sighting);

#endif
