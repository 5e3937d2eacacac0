#ifndef OZMA_SIMULATE_ENCODE_H
#define OZMA_SIMULATE_ENCODE_H

#include "ozma.h"

/* Stores `count` values times `gain`, where 1 is full scale. Integers are rounded to the nearest,
 * about their type's zero, and clipped. `to` needs no alignment. */
void oz_encode(ozma_sample_type type, const float *restrict values, size_t count, double gain,
               unsigned char *restrict to);

#endif
