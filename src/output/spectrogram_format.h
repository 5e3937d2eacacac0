/* One file for each way to store a spectrogram. spectrogram.c picks one, and checks its calls. */
#ifndef OZMA_OUTPUT_SPECTROGRAM_FORMAT_H
#define OZMA_OUTPUT_SPECTROGRAM_FORMAT_H

#include "output/keywords.h"
#include "output/placed.h"

typedef struct oz_spectrogram_output {
    oz_placed_file file; /* whose failures spectrogram.c reports */
    ozma_spectrogram shape;
    oz_header_fields keywords;
    unsigned threads;
    uint64_t powers_at; /* the offset of the first, where they lie as one array */
    void *state;        /* the format's own */
} oz_spectrogram_output;

typedef struct oz_piece {
    uint64_t row, rows, bin, bins;
    const float *powers;
} oz_piece;

typedef struct oz_spectrogram_format {
    ozma_status (*begin)(oz_spectrogram_output *output, ozma_error *error);
    /* NULL where the powers lie as one array. */
    ozma_status (*write)(oz_spectrogram_output *output, const oz_piece *piece, ozma_error *error);
    /* These may be NULL. By the end, shape.rows is the final count. */
    ozma_status (*end)(oz_spectrogram_output *output, ozma_error *error);
    void (*release)(oz_spectrogram_output *output);
} oz_spectrogram_format;

extern const oz_spectrogram_format oz_plain_h5_format;
extern const oz_spectrogram_format oz_compressed_h5_format;

#endif
