/* Part of ozma.h. Recordings with known signals. */
#ifndef OZMA_SIMULATION_H
#define OZMA_SIMULATION_H

#include "search.h"

typedef struct ozma_signal {
    ozma_kind kind;     /* OZMA_TONE, or OZMA_SPIKE for a burst with a flat spectrum */
    double offset_hz;   /* from the centre of I/Q samples; from 0 Hz for real ones */
    double width_hz;    /* of a burst */
    double start_s;     /* from the start of the recording */
    double duration_s;  /* NaN: to the end */
    double strength_db; /* its power over that of the noise in its width; 1 Hz for a tone */
    double drift_hz_s;  /* offset_hz holds at start_s */
} ozma_signal;

/* Shapes noise and signals alike. With x from -1 to 1 across the band, the power gain is
 * 10^(-fall_db / 10 * sin^2(pi x / 2)) * (1 + ripple * cos(pi cycles x)). All zeros: flat. */
typedef struct ozma_bandpass {
    double fall_db; /* 0 to 60 */
    double ripple;  /* 0 to 0.9 */
    double cycles;  /* a whole number from 1 to 256, where there is a ripple */
} ozma_bandpass;

typedef struct ozma_simulation_options {
    ozma_sample_type type;
    uint64_t samples;
    double rate_hz, center_hz, start_mjd;
    uint64_t seed;
    double
        level_db; /* of the noise's deviation, against full scale; NaN for one that never clips */
    ozma_bandpass bandpass;
    const ozma_signal *signals;
    size_t signal_count;
    unsigned threads; /* 0 for all that the process may use. The samples do not depend on it. */
    /* Called while a file is written. Returning false stops that with OZMA_STOPPED. */
    bool (*on_progress)(void *context, uint64_t samples_done, uint64_t samples_total);
    void *context;
    ozma_warnings warnings;
} ozma_simulation_options;

typedef struct ozma_simulation ozma_simulation;

void ozma_signal_init(ozma_signal *signal, ozma_kind kind, double offset_hz, double strength_db);
/* Flat Gaussian noise as ci16_le at 48 kHz. The number of samples remains to be set. */
void ozma_simulation_options_init(ozma_simulation_options *options);
/* Copies what it needs of `options`. */
ozma_status ozma_simulation_create(const ozma_simulation_options *options,
                                   ozma_simulation **simulation, ozma_error *error);
/* Describes the samples, for ozma_search_create. */
const ozma_info *ozma_simulation_info(const ozma_simulation *simulation);
/* Makes `count` samples from sample `first` on. Any pieces, in any order, give the same bytes. */
void ozma_simulation_fill(ozma_simulation *simulation, uint64_t first, size_t count, void *samples);
/* Writes the recording, whole or not at all. The extension picks WAV, SigMF (".sigmf-meta" or
 * ".sigmf-data" for the pair, ".sigmf" for an archive) or no header. "-" is standard output. */
ozma_status ozma_simulation_write(ozma_simulation *simulation, const char *path, ozma_error *error);
void ozma_simulation_destroy(ozma_simulation *simulation);

/* The type that a headerless file's name stands for, as in "x.cu8". False if there is none. */
bool ozma_sample_type_of_path(const char *path, ozma_sample_type *type);

#endif
