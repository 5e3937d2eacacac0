/* Samples that lie uncompressed in their file or stream, whatever surrounds them. */
#ifndef OZMA_INPUT_STORED_H
#define OZMA_INPUT_STORED_H

#include "ozma.h"

/* The bytes from `start` up to `end` of the source. */
typedef struct oz_byte_range {
    uint64_t start, end;
} oz_byte_range;

typedef struct oz_stored_piece {
    uint64_t position; /* among the samples' bytes */
    uint64_t offset;   /* in the file */
} oz_stored_piece;

typedef struct oz_stored {
    bool is_24_bit; /* three bytes a value, widened to the top of an OZMA_I32 */

    /* A file's runs are all known when it is opened. */
    oz_stored_piece *extents;
    size_t extent_count, extent_capacity;
    uint64_t bytes, next_frame;

    /* A stream's come one at a time. When less than a frame is left of `run`, next_run, unless it
     * is NULL, lengthens or replaces it, or returns false at the end. */
    oz_byte_range run;
    bool (*next_run)(ozma_recording *recording, oz_byte_range *run);
    bool has_ended;
} oz_stored;

/* Appends a run of a file, or sets a stream's first. */
ozma_status oz_stored_add(ozma_recording *recording, oz_byte_range run, ozma_error *error);
/* Sets info.samples, once the type is settled. */
void oz_stored_count(ozma_recording *recording);

ozma_status oz_stored_read_at(const ozma_recording *recording, uint64_t offset, void *to,
                              size_t bytes, ozma_error *error);

/* For an oz_reader. */
ozma_status oz_stored_read(ozma_recording *recording, void *to, size_t most, size_t *frames,
                           ozma_error *error);
ozma_status oz_stored_seek(ozma_recording *recording, uint64_t frame, ozma_error *error);

#endif
