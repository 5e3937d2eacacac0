/* What goes around the samples of a recording. */
#ifndef OZMA_OUTPUT_HEADERS_H
#define OZMA_OUTPUT_HEADERS_H

#include "output/samples.h"

#define OZ_WAV_HEADER_LIMIT 320

/* Fails if WAV cannot hold what `info` says. */
ozma_status oz_check_wav(const ozma_info *info, const char *path, ozma_error *error);
/* All that precedes `frames` frames: WAV, or RF64 where the file would pass 4 GiB. Returns its
 * size, which is the same for any count up to info->samples. */
size_t oz_make_wav_header(const ozma_info *info, uint64_t frames,
                          unsigned char header[OZ_WAV_HEADER_LIMIT]);

#define OZ_SIGMF_VERSION "1.2.5"

/* NULL if memory is short; else free() it. */
char *oz_make_sigmf_metadata(const ozma_info *info, const oz_sample_notes *notes);

#define OZ_TAR_BLOCK 512
#define OZ_TAR_NAME_BYTES 100

/* The header of a regular file in a POSIX tar archive. */
void oz_make_tar_header(const char *name, uint64_t bytes, char header[OZ_TAR_BLOCK]);

#endif
