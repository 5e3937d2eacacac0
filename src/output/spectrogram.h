/* Writes a spectrogram of 32-bit floats, as SIGPROC filterbank or Breakthrough Listen HDF5. The
 * file appears whole or not at all. One thread at a time may use a writer. */
#ifndef OZMA_OUTPUT_SPECTROGRAM_H
#define OZMA_OUTPUT_SPECTROGRAM_H

#include "ozma.h"

typedef struct oz_spectrogram_options {
    /* HDF5 only: bitshuffle and LZ4. That saves a quarter, and most readers then need a plugin. */
    bool compress;
    unsigned threads; /* that compress; 0 for all that the process may use */
    bool skips_sync;  /* the commit does not wait for the disk */
} oz_spectrogram_options;

typedef struct oz_spectrogram_writer oz_spectrogram_writer;

/* Whether the extension is ".fil", ".h5" or ".hdf5". */
bool oz_is_spectrogram_path(const char *path);

/* `info` is that of a spectrogram, whose rows may be OZMA_UNKNOWN_LENGTH. Its path names the
 * recording that the powers came from. `options` may be NULL. Neither is needed afterwards. */
ozma_status oz_spectrogram_create(const char *path, const ozma_info *info,
                                  const oz_spectrogram_options *options,
                                  oz_spectrogram_writer **writer, ozma_error *error);
/* `rows` packed rows of `bins` powers, from this row and bin on. Pieces may come in any order, but
 * must not overlap. To compress, a part of a coarse channel waits in memory for the rest. */
ozma_status oz_spectrogram_write(oz_spectrogram_writer *writer, uint64_t row, uint64_t rows,
                                 uint64_t bin, uint64_t bins, const float *powers,
                                 ozma_error *error);
/* Fails unless the pieces make up exactly `rows` rows, which may be fewer than were announced. */
ozma_status oz_spectrogram_commit(oz_spectrogram_writer *writer, uint64_t rows, ozma_error *error);
/* Also after a commit. Takes NULL. */
void oz_spectrogram_close(oz_spectrogram_writer *writer);

#endif
