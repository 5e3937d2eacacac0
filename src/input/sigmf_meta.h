/* What a SigMF recording's metadata says. */
#ifndef OZMA_INPUT_SIGMF_META_H
#define OZMA_INPUT_SIGMF_META_H

#include <jansson.h>

#include "input/reader.h"

typedef struct oz_sigmf_meta {
    json_t *root;        /* for the caller to release, even after a failure */
    const char *dataset; /* the data file's name, if it is not the usual one */
    uint64_t first_index, trailing_bytes;
} oz_sigmf_meta;

/* Parses the JSON in `run` of the source, and takes the type, channels and rate from it. */
ozma_status oz_sigmf_meta_load(ozma_recording *recording, oz_byte_range run, oz_sigmf_meta *meta,
                               ozma_error *error);
/* Lays the captures over `data`, the dataset's place in the source. */
ozma_status oz_sigmf_meta_apply(ozma_recording *recording, const oz_sigmf_meta *meta,
                                oz_byte_range data, ozma_error *error);

#endif
