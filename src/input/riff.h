/* Finding the chunks of a RIFF file whose sizes cannot be trusted. */
#ifndef OZMA_INPUT_RIFF_H
#define OZMA_INPUT_RIFF_H

#include "input/source.h"

typedef struct oz_chunk {
    char id[5];
    uint64_t start; /* of the payload */
    uint64_t size;  /* as declared */
} oz_chunk;

/* Reads the chunk after a payload that ends at `end`. If that payload's size was odd, a byte of
 * padding may or may not lie between. False if no chunk starts there. */
bool oz_riff_next(oz_source *source, uint64_t end, bool is_odd, oz_chunk *chunk);

/* The same test, but strict enough that samples do not pass it by chance. */
bool oz_riff_chunk_follows(oz_source *source, uint64_t end, bool is_odd);

/* Where, after `start`, the chunks that close a file begin; its size if there are none. */
uint64_t oz_riff_find_trailer(oz_source *source, uint64_t start);

#endif
