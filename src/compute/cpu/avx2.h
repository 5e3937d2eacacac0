/* The loops around the FFT that a compiler does not vectorise well enough. Each does as many whole
 * vectors as there are, returns how far it came, and leaves the rest to its portable twin. */
#ifndef OZMA_COMPUTE_CPU_AVX2_H
#define OZMA_COMPUTE_CPU_AVX2_H

#include "compute/spectra.h"

/* See oz_convert. Leaves `varied`, and the rare types, alone. */
size_t oz_convert_avx2(ozma_scalar scalar, bool is_complex, const void *plain, size_t samples,
                       const float *window, float *to, oz_row_health *health);
/* See oz_add_powers. */
size_t oz_add_powers_avx2(const float *values, size_t count, bool first, bool last, float *sums);
/* Complex value i of each step is multiplied by coarse[step] and fine[i], and by its own bend
 * unless there are none. Does them all: `width` is a multiple of 4. */
void oz_turn_steps_avx2(const float *coarse, size_t steps, const float *fine, size_t width,
                        const float *bends, const float *from, float *to);

#endif
