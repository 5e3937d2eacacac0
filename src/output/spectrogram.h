/* Writes a spectrogram of 32-bit floats, as SIGPROC filterbank or Breakthrough Listen HDF5. The
 * file appears whole or not at all. */
#ifndef OZMA_OUTPUT_SPECTROGRAM_H
#define OZMA_OUTPUT_SPECTROGRAM_H

#include "ozma.h"

typedef struct oz_spectrogram_writer oz_spectrogram_writer;

/* Whether the extension is ".fil" or ".h5". */
bool oz_is_spectrogram_path(const char *path);

/* `info` is that of a spectrogram. Its path names the recording that the powers came from. */
ozma_status oz_spectrogram_create(const char *path, const ozma_info *info,
                                  oz_spectrogram_writer **writer, ozma_error *error);
/* `rows` packed rows of `bins` powers, from this row and bin on. Pieces may come in any order. */
ozma_status oz_spectrogram_write(oz_spectrogram_writer *writer, uint64_t row, uint64_t rows,
                                 uint64_t bin, uint64_t bins, const float *powers,
                                 ozma_error *error);
/* Keeps the first `rows` rows, which for a stream may differ from those announced. */
ozma_status oz_spectrogram_commit(oz_spectrogram_writer *writer, uint64_t rows, ozma_error *error);
/* Also after a commit. Takes NULL. */
void oz_spectrogram_close(oz_spectrogram_writer *writer);

#endif
