/* Bitshuffle's transposition. `count` elements of `size` bytes make 8 * size planes of count / 8
 * bytes. Plane 8 j + b holds bit b of byte j of every element, lowest bits first. `count` is a
 * multiple of 8, and the two buffers do not overlap. */
#ifndef OZMA_CORE_BIT_PLANES_H
#define OZMA_CORE_BIT_PLANES_H

#include <stddef.h>
#include <stdint.h>

void oz_split_bit_planes(const uint8_t *elements, size_t count, size_t size, uint8_t *planes);
void oz_join_bit_planes(const uint8_t *planes, size_t count, size_t size, uint8_t *elements);

#endif
