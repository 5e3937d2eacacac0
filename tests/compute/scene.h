/* Seeded samples for the tests of spectra, and the means to turn them into rows. */
#ifndef OZMA_TESTS_COMPUTE_SCENE_H
#define OZMA_TESTS_COMPUTE_SCENE_H

#include "compute/harness.h"
#include "compute/spectra.h"

typedef struct {
    const char *type;
    uint32_t length, average, rows;
    unsigned channels; /* 0 for 1 */
    ozma_window window;
    bool swap_iq, sum_channels, symmetric;
} scene_shape;

typedef struct {
    oz_transform_spec spec;
    uint32_t rows, spectra;
    unsigned channel; /* the one to transform */
    size_t first_frame;
    uint8_t *bytes;
    size_t size;
    size_t row_bytes;           /* of all the rows, at all the rates */
    const oz_dechirp *dechirps; /* spec.most_rates of them */
} scene;

/* Noise over the whole range of the type, with some values at and near its ends, or not finite.
 * With four rows or more, each spectrum of rows 1 and 2 is constant, but for the last bit of 2. */
scene scene_of_noise(const scene_shape *shape);
void scene_dechirp(scene *input, const oz_dechirp *dechirps, uint32_t count);
const uint8_t *scene_frames(const scene *input, uint32_t spectrum);
/* Stores a value of the chosen channel, in a type of floating point. */
void scene_set(scene *input, size_t value_index, double value);

typedef struct {
    uint32_t run_bundles; /* the most in a run; 0 for all */
    double memory;        /* from 0 for the least to 1 for the best */
    bool without_health;
} scene_schedule;

typedef struct {
    const float *rows;
    const oz_row_health *health;
} scene_result;

/* Also checks that the transform keeps within its memory, and writes only the rows. */
scene_result scene_transform(oz_backend *backend, const scene *input, scene_schedule schedule);

#endif
