/* Rectangles of powers, out of the arrays of values that files hold. */
#ifndef OZMA_INPUT_PATCH_H
#define OZMA_INPUT_PATCH_H

#include "input/source.h"

/* Values of 1, 2 or 4 bits are unsigned, and start in the lowest bits of a byte. */
typedef struct oz_coding {
    unsigned bits; /* a power of two, up to 64 */
    bool is_float, is_signed, big_endian;
} oz_coding;

/* Row r is the `bins` values from value first + r * stride, and goes to to + r * to_stride. */
typedef struct oz_value_block {
    uint64_t first, stride;
    size_t rows, bins;
    float *to;
    size_t to_stride;
} oz_value_block;

/* Whether the values are this machine's floats. */
bool oz_coding_is_native(oz_coding coding);
void oz_decode_values(oz_coding coding, const uint8_t *values, size_t first, size_t count,
                      float *to);

/* The same patch, as one row if its rows adjoin on both sides. */
oz_value_block oz_patch_joined(oz_value_block patch);
/* Reads from the array at `offset` of a file. Returns 0, or a failure for oz_source_report. */
int oz_patch_read(const oz_source *source, uint64_t offset, oz_coding coding, oz_value_block patch);

#endif
