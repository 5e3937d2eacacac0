/* Reading parts of a bitshuffled chunk, and only the blocks that they lie in. */
#ifndef OZMA_INPUT_SHUFFLED_H
#define OZMA_INPUT_SHUFFLED_H

#include <limits.h>

#include "input/patch.h"

#define OZ_CHUNK_MARKS 128
#define OZ_DAMAGED_CHUNK INT_MIN

/* A block can be found only by stepping over those before it, so reading leaves marks: where
 * evenly spaced blocks start, as far as they have been seen. Begin with zeros. */
typedef struct oz_chunk_marks {
    uint32_t count;
    uint32_t block_values;
    uint32_t starts[OZ_CHUNK_MARKS];
} oz_chunk_marks;

typedef struct oz_shuffled {
    const oz_source *source;
    uint64_t offset, bytes; /* of the chunk in the file; less than 4 GiB */
    size_t values;
    oz_coding coding;
    bool is_compressed;
    size_t block_values; /* if it is not; otherwise the chunk says */
} oz_shuffled;

/* Returns 0, OZ_DAMAGED_CHUNK or a failure for oz_source_report. */
int oz_shuffled_read(const oz_shuffled *chunk, oz_chunk_marks *marks, oz_value_block patch);

#endif
