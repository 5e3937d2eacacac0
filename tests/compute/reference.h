/* The operations as plain loops in double precision, written from their descriptions. */
#ifndef OZMA_TESTS_COMPUTE_REFERENCE_H
#define OZMA_TESTS_COMPUTE_REFERENCE_H

#include <complex.h>

#include "compute/select.h"
#include "compute/spectra.h"

/* ---- Spectra. `frames` points at a spectrum's first frame. ---- */

void reference_windowed(const oz_transform_spec *spec, const uint8_t *frames, unsigned channel,
                        double complex *samples);
/* For the spectrum with this number, counted from the start of row 0. */
void reference_dechirp(oz_dechirp dechirp, uint32_t spectrum, uint32_t length,
                       double complex *samples);
void reference_add_health(const oz_transform_spec *spec, const uint8_t *frames, unsigned channel,
                          oz_row_health *health);
/* Takes the length times the sum of its prime factors in steps. */
void reference_transform(const double complex *samples, uint32_t length, double complex *spectrum);
double complex reference_coefficient(const double complex *samples, uint32_t length, uint32_t k);
/* The k, from 0 to length - 1, that a row shows in this bin. */
uint32_t reference_frequency(const oz_transform_spec *spec, uint32_t bin);

/* ---- Selection ---- */

typedef struct {
    float *values, *gains, *level;
    uint32_t rows, bins;
} host_matrix;

/* 0 outside the matrix. */
double reference_power(const host_matrix *matrix, int64_t row, int64_t bin);
bool reference_selected(const host_matrix *matrix, const float *bars, bool peaks_only,
                        uint32_t index);
double reference_path_sum(const host_matrix *matrix, const oz_path *path);
/* The mean power of a cell's surroundings. */
double reference_warmth(const host_matrix *matrix, uint32_t row, uint32_t bin);

#endif
