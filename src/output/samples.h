/* Writes a recording of samples. The file appears whole or not at all.
 *
 * The extension picks WAV (".wav", ".rf64"), SigMF (".sigmf-meta" or ".sigmf-data" for the pair,
 * ".sigmf" for an archive) or no header. "-" is standard output. */
#ifndef OZMA_OUTPUT_SAMPLES_H
#define OZMA_OUTPUT_SAMPLES_H

#include "ozma.h"

typedef struct oz_annotation {
    uint64_t first_sample, samples;
    double low_hz, high_hz; /* in the same terms as a hit's freq_hz */
    const char *label;
    char comment[128];
} oz_annotation;

/* What SigMF can hold beyond an ozma_info. The other formats leave it out. */
typedef struct oz_sample_notes {
    const char *description;          /* or NULL */
    const oz_annotation *annotations; /* in order of their start */
    size_t annotation_count;
} oz_sample_notes;

typedef struct oz_sample_writer oz_sample_writer;

bool oz_is_wav_path(const char *path);

/* Fails at once if the path cannot be written, or its format cannot hold what `info` says. Of that,
 * it uses the type, channels, swap_iq, samples (the most that will come, or OZMA_UNKNOWN_LENGTH),
 * rate, centre, start and segments. `notes` may be NULL. Neither is needed afterwards. */
ozma_status oz_samples_create(const char *path, const ozma_info *info, const oz_sample_notes *notes,
                              oz_sample_writer **writer, ozma_error *error);
/* Warns if whoever opens the file will take its samples for something else. */
void oz_samples_warn_of_misreading(const oz_sample_writer *writer, const ozma_warnings *warnings);
/* A frame is one sample of every channel. With swap_iq, frames come with Q first; the file always
 * has I first. */
ozma_status oz_samples_append(oz_sample_writer *writer, const void *frames, size_t count,
                              ozma_error *error);
/* Fewer frames than announced are fine, unless a header has already gone down a pipe. */
ozma_status oz_samples_commit(oz_sample_writer *writer, ozma_error *error);
/* Also after a commit. Takes NULL. */
void oz_samples_close(oz_sample_writer *writer);

#endif
