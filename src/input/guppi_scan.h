/* The blocks of a scan: in which of its files they lie, and where they belong in time. */
#ifndef OZMA_INPUT_GUPPI_SCAN_H
#define OZMA_INPUT_GUPPI_SCAN_H

#include "input/guppi_header.h"

typedef struct oz_guppi_block {
    uint64_t slot;   /* its place in time, in blocks; those between were dropped */
    uint64_t offset; /* of its voltages */
    size_t file;     /* in the recording's sequence */
    int64_t counter; /* PKTIDX */
} oz_guppi_block;

typedef struct oz_guppi_scan {
    oz_guppi_layout layout;
    OZ_ARRAY(oz_guppi_block) blocks; /* the caller frees these, even after a failure */
} oz_guppi_scan;

/* Opens the recording's sequence, reads every header, and describes the recording. */
ozma_status oz_guppi_scan_open(ozma_recording *recording, oz_guppi_scan *scan, ozma_error *error);

#endif
