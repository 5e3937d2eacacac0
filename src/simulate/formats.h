/* The files that a simulation can be written as. */
#ifndef OZMA_SIMULATE_FORMATS_H
#define OZMA_SIMULATE_FORMATS_H

#include "simulate/simulation.h"

#define OZ_WAV_HEADER_MAX 320

/* All that precedes the samples: WAV, or RF64 where the file would pass 4 GiB. Fails if the format
 * cannot hold what `info` says. */
ozma_status oz_wav_header(const ozma_info *info, const char *path,
                          unsigned char header[OZ_WAV_HEADER_MAX], size_t *bytes,
                          ozma_error *error);

/* SigMF metadata, with an annotation for each signal. NULL if memory is short; else free() it. */
char *oz_sigmf_metadata(const ozma_simulation *simulation);

#define OZ_TAR_BLOCK 512

/* The header of a regular file in a POSIX tar archive. `name` has under 100 bytes. */
void oz_tar_header(const char *name, uint64_t bytes, char header[OZ_TAR_BLOCK]);

#endif
