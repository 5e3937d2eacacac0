/* HDF5's filter 32008. A chunk is a header, then blocks, each its length and its bit planes in LZ4,
 * then the last count % 8 elements as they are. Without LZ4 there are no header and no lengths. */
#ifndef OZMA_CORE_BITSHUFFLE_H
#define OZMA_CORE_BITSHUFFLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OZ_BITSHUFFLE_FILTER = 32008,
    OZ_BITSHUFFLE_LZ4 = 2, /* the filter's parameters are {0, 3, element size, 0, this} */
    OZ_BITSHUFFLE_HEADER_BYTES = 12,
    OZ_BITSHUFFLE_LENGTH_BYTES = 4
};

/* The usual number of elements in a block. */
size_t oz_bitshuffle_block(size_t size);

/* The room that oz_bitshuffle_encode needs for `count` elements of `size` bytes. */
size_t oz_bitshuffle_bound(size_t count, size_t size);
/* Makes a whole chunk, with LZ4, and returns its length. `size` is at most 64. */
size_t oz_bitshuffle_encode(const void *elements, size_t count, size_t size, void *chunk);

/* The elements in a block, or 0 if this is not the header of `count` elements. */
size_t oz_bitshuffle_parse_header(const uint8_t *header, size_t count, size_t size);
/* The length that stands before a block. */
size_t oz_bitshuffle_parse_length(const uint8_t *length);
/* Decodes what follows a length. `scratch` is as large as `elements`. False if it is damaged. */
bool oz_bitshuffle_decode_block(const uint8_t *block, size_t length, size_t count, size_t size,
                                uint8_t *scratch, uint8_t *elements);

#endif
