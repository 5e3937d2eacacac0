/* libozma: finds narrowband signals and bursts in radio recordings.
 *
 * Open a device and a recording, describe a search, run it, and receive hits through a callback.
 * A program with samples of its own fills in an ozma_info and pushes blocks instead.
 *
 * The library has no global state, never prints and never exits. One object serves one thread at
 * a time. Structures that the caller fills in grow at their end, so start each with its _init
 * function. A real number that is unknown or does not apply is NaN.
 *
 * SPDX-License-Identifier: GPL-3.0-or-later
 */
#ifndef OZMA_H
#define OZMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char *ozma_version(void);

/* ---- Errors and messages ---- */

typedef enum ozma_status {
    OZMA_OK = 0,
    OZMA_ERROR_USAGE,  /* a setting is wrong or missing */
    OZMA_ERROR_INPUT,  /* a file cannot be read or understood */
    OZMA_ERROR_OUTPUT, /* a file cannot be written */
    OZMA_ERROR_DEVICE, /* a device is absent or failed */
    OZMA_ERROR_MEMORY, /* the plan does not fit, or an allocation failed */
    OZMA_STOPPED       /* a callback asked to stop */
} ozma_status;

/* Filled in by a call that fails. Every function accepts NULL in its place. */
typedef struct ozma_error {
    ozma_status status;
    char message[1024]; /* one line that names the file and the cause */
} ozma_error;

/* Receives what the user should know although the work goes on. `warn` may be NULL. */
typedef struct ozma_warnings {
    void (*warn)(void *context, const char *message);
    void *context;
} ozma_warnings;

/* ---- Quantities as people type them. These ignore the locale. ---- */

/* "2.4M", "1420.405MHz", "2.4e6", "250 ksps". False if `text` is anything else. */
bool ozma_parse_frequency(const char *text, double *hz);
/* ISO 8601, such as "2025-11-15T17:34:32.232Z" (UTC where no zone is given), or an MJD. */
bool ozma_parse_time(const char *text, double *mjd);

/* ---- Samples ---- */

typedef enum ozma_scalar {
    OZMA_I8,
    OZMA_U8, /* unsigned types are centred on the middle of their range, here 127.5 */
    OZMA_I16,
    OZMA_U16,
    OZMA_I32,
    OZMA_U32,
    OZMA_F32,
    OZMA_F64
} ozma_scalar;

/* One of SigMF's 28 types. I comes before Q, and channels are interleaved. */
typedef struct ozma_sample_type {
    ozma_scalar scalar;
    bool is_complex;
    bool big_endian;
} ozma_sample_type;

/* Takes SigMF's names ("cu8", "ci16_le") and their usual aliases ("cs8", "cs16", "cf32"). */
bool ozma_parse_sample_type(const char *name, ozma_sample_type *type);
const char *ozma_sample_type_name(ozma_sample_type type);
/* The size of one sample of one channel. */
size_t ozma_sample_bytes(ozma_sample_type type);

/* ---- Recordings ---- */

#define OZMA_UNKNOWN_LENGTH UINT64_MAX
#define OZMA_MAX_CHANNELS 1024

/* A stretch without a retune or a gap. It lasts until the next one starts. */
typedef struct ozma_segment {
    uint64_t first_sample;
    double center_hz;
    double start_mjd;
} ozma_segment;

/* Rows of power in place of samples. Bins are counted as the file stores them. */
typedef struct ozma_spectrogram {
    uint64_t rows, bins;
    double first_hz; /* the middle of bin 0 */
    double bin_hz;   /* negative where the frequency falls */
    double row_s;
    uint64_t coarse_bins; /* in each coarse channel, which has its own bandpass; 0 if unknown */
} ozma_spectrogram;

typedef struct ozma_info {
    const char *path;   /* as given; names the source in hits and messages */
    const char *format; /* "wav", "sigmf", "raw", "flac"... */
    ozma_sample_type type;
    unsigned channels;
    bool swap_iq;
    bool channels_alike; /* copies of one source, so that a signal in several is one hit */
    uint64_t samples;    /* in each channel; OZMA_UNKNOWN_LENGTH for a stream */
    double rate_hz;
    double center_hz; /* added to the frequencies of I/Q samples; real ones report their offset */
    double start_mjd;
    const char *source; /* the pointing: NULL and NaN where the file gives none */
    double ra_deg, dec_deg;
    /* With two or more segments, these replace center_hz and start_mjd. Otherwise none. */
    const ozma_segment *segments;
    size_t segment_count;

    /* Telescope voltages come as coarse channels, each a recording of its own at rate_hz. Channel c
     * of every antenna is centred on center_hz + (c - (coarse_channels - 1) / 2) * coarse_step_hz.
     * Where that step is negative, each channel's spectrum is mirrored. Otherwise 1, 1 and 0. */
    unsigned coarse_channels, antennas;
    double coarse_step_hz;
    bool polarized; /* `channels` are the polarisations of one source, whose powers add */

    /* For a spectrogram, center_hz is the middle of the band, and the type, the channels, the
     * samples and the rate do not apply. */
    bool is_spectrogram;
    ozma_spectrogram spectrogram;
    int telescope_id; /* SIGPROC's; -1 if unknown */
} ozma_info;

/* Describes a stream of one channel with nothing else known. */
void ozma_info_init(ozma_info *info, ozma_sample_type type, double rate_hz);

typedef enum ozma_channel_use {
    OZMA_CHANNELS_AUTO, /* pairs are I and Q, unless they are nearly identical */
    OZMA_CHANNELS_IQ,
    OZMA_CHANNELS_REAL
} ozma_channel_use;

/* What is set here overrides the file, which overrides the file's name. */
typedef struct ozma_open_options {
    const char *type; /* for ozma_parse_sample_type, or NULL */
    double rate_hz, center_hz, start_mjd;
    ozma_channel_use channel_use; /* of a sound file */
    bool swap_iq;
    bool rate_optional; /* open the file even if its rate cannot be known */
    ozma_warnings warnings;
} ozma_open_options;

typedef struct ozma_recording ozma_recording;

void ozma_open_options_init(ozma_open_options *options);
/* "-" is standard input. `options` may be NULL. */
ozma_status ozma_recording_open(const char *path, const ozma_open_options *options,
                                ozma_recording **recording, ozma_error *error);
const ozma_info *ozma_recording_info(const ozma_recording *recording);
/* Whether `path` is a file that the recording is read from, under any name. */
bool ozma_recording_reads_from(const ozma_recording *recording, const char *path);
/* Makes a stream end at what has been read. For a signal handler installed with SA_RESTART. */
void ozma_recording_end_stream(const ozma_recording *recording);
void ozma_recording_close(ozma_recording *recording);

/* ---- Devices ---- */

typedef struct ozma_device_info {
    char id[24]; /* what selects it: "cpu" or "opencl:N" */
    char name[128];
    char platform[128]; /* empty for the native CPU, as is the driver */
    char driver[64];
    bool is_gpu;
    bool is_default; /* "auto" takes this one */
    unsigned compute_units;
    uint64_t memory_bytes;
} ozma_device_info;

typedef struct ozma_device_options {
    const char *id;   /* "auto" (or NULL), "cpu", "opencl" or "opencl:N" */
    unsigned threads; /* on the host; 0 for all that the process may use */
    uint64_t memory;  /* the most device memory that a search may take; 0 for the device's */
    bool time_stages; /* fill in ozma_summary.stage_seconds, at a small cost */
    ozma_warnings warnings;
} ozma_device_options;

typedef struct ozma_device ozma_device;

/* Fills in at most `capacity` entries, the native CPU first. Returns how many devices exist. */
size_t ozma_device_list(ozma_device_info *devices, size_t capacity);
void ozma_device_options_init(ozma_device_options *options);
/* A device serves one search at a time, and keeps its kernels from one to the next. */
ozma_status ozma_device_open(const ozma_device_options *options, ozma_device **device,
                             ozma_error *error);
const ozma_device_info *ozma_device_describe(const ozma_device *device);
void ozma_device_close(ozma_device *device);

/* ---- Hits ---- */

typedef enum ozma_kind {
    OZMA_SPIKE = 1 << 0, /* a burst */
    OZMA_TONE = 1 << 1   /* a line through many rows */
} ozma_kind;

/* Reasons for doubt. */
typedef enum ozma_flag {
    OZMA_FLAG_DC = 1 << 0,       /* at the receiver's 0 Hz */
    OZMA_FLAG_EDGE = 1 << 1,     /* at the edge of the band */
    OZMA_FLAG_STOPBAND = 1 << 2, /* where the receiver passes next to nothing */
    OZMA_FLAG_CLIPPED = 1 << 3,  /* while samples were at full scale */
    OZMA_FLAG_DAMAGED = 1 << 4   /* while samples were NaN or infinite */
} ozma_flag;

/* NULL for a value that is not one kind, or one flag. */
const char *ozma_kind_name(ozma_kind kind);
const char *ozma_flag_name(ozma_flag flag);

typedef struct ozma_hit {
    ozma_kind kind;
    unsigned channel;
    double time_s, duration_s; /* from the start of the recording */
    double mjd;
    double freq_hz; /* of the peak */
    double drift_hz_s;
    double width_hz;
    double freq_low_hz, freq_high_hz; /* the band that it covers */
    double period_s;
    double power;   /* over the noise level: a spike's peak, a tone's mean */
    double snr;     /* (power - 1) / the deviation of noise */
    double log10_p; /* the chance that one trial of noise reaches this power */
    uint32_t fft;
    uint32_t bin; /* counted from the lowest frequency of a row */
    uint64_t row; /* counted from the first row searched */
    unsigned flags;
} ozma_hit;

/* ---- Searches ---- */

#define OZMA_MIN_FFT 8
#define OZMA_MAX_FFT (1 << 24)
#define OZMA_MAX_FFT_LENGTHS 16

typedef enum ozma_window {
    OZMA_WINDOW_HANN,
    OZMA_WINDOW_RECT,
    OZMA_WINDOW_HAMMING,
    OZMA_WINDOW_BLACKMAN,
    OZMA_WINDOW_BLACKMAN_HARRIS
} ozma_window;

bool ozma_parse_window(const char *name, ozma_window *window);
/* NULL past the last window. */
const char *ozma_window_name(ozma_window window);

/* In the same terms as a hit's freq_hz. */
typedef struct ozma_band {
    double low_hz, high_hz;
} ozma_band;

/* Reads a text file of bands, one a line. Release *bands with free(). */
ozma_status ozma_read_bands(const char *path, ozma_band **bands, size_t *count, ozma_error *error);

typedef struct ozma_search_options {
    unsigned find; /* a set of ozma_kind */
    uint32_t fft[OZMA_MAX_FFT_LENGTHS];
    size_t fft_count; /* 0 for lengths that suit the recording */
    uint32_t average; /* spectra summed into a row */
    ozma_window window;
    double max_drift_hz_s; /* only 0 (or NaN, the default): tones are taken to be steady */
    double false_alarms;   /* hits expected from noise in the file, or in an hour of a stream */
    double snr;            /* unless NaN, the threshold in place of false_alarms */
    uint64_t max_hits;     /* keep the strongest; on a stream, in each span */
    double from_s, to_s;   /* NaN for no limit */
    double fmin_hz, fmax_hz;
    const ozma_band *mask; /* bands to leave out */
    size_t mask_count;

    /* A file's hits come at its end, unflagged first and strongest first. A stream's come as
     * they end. Returning false from either callback stops the search with OZMA_STOPPED. */
    bool (*on_hit)(void *context, const ozma_hit *hit);
    bool (*on_progress)(void *context, uint64_t samples_done, uint64_t samples_total);
    void *context;
    ozma_warnings warnings;
} ozma_search_options;

/* What a search does at one FFT length. */
typedef struct ozma_resolution {
    uint32_t fft;
    double bin_hz, row_s;
    uint64_t rows;                  /* searched so far, in each channel */
    double spike_power, tone_power; /* the weakest that could be found; NaN if not sought */
    double strongest_power;         /* of any one cell so far, hit or not */
} ozma_resolution;

typedef enum ozma_stage {
    OZMA_STAGE_LOAD,    /* waiting for samples to be read and to reach the device */
    OZMA_STAGE_SPECTRA, /* samples to rows of power */
    OZMA_STAGE_LEVEL,   /* the noise level */
    OZMA_STAGE_DETECT,  /* thresholds, compaction and refinement */
    OZMA_STAGE_COUNT
} ozma_stage;

const char *ozma_stage_name(ozma_stage stage);

typedef struct ozma_summary {
    ozma_resolution resolutions[OZMA_MAX_FFT_LENGTHS];
    size_t resolution_count;
    uint32_t average;
    ozma_window window;
    double low_hz, high_hz;   /* the band covered */
    double from_s, to_s;      /* the time covered so far */
    uint64_t hits;            /* delivered */
    uint64_t hits_left_out;   /* by max_hits */
    bool left_out_is_minimum; /* a flood was thinned before its hits could be counted */
    uint64_t clipped_values, invalid_values; /* I and Q count apart */
    double silent_s;
    uint64_t bytes_to_device, bytes_from_device, peak_device_bytes;
    double seconds;
    double stage_seconds[8]; /* by ozma_stage */
} ozma_summary;

typedef struct ozma_search ozma_search;

void ozma_search_options_init(ozma_search_options *options);
/* Plans the search and takes all its device memory. Copies what it needs of its arguments. */
ozma_status ozma_search_create(ozma_device *device, const ozma_info *info,
                               const ozma_search_options *options, ozma_search **search,
                               ozma_error *error);
/* Searches the recording whose info the search was created with, and finishes. */
ozma_status ozma_search_run(ozma_search *search, ozma_recording *recording, ozma_error *error);
/* Or: push the samples in pieces of any size, then finish. The pieces do not affect the hits. */
ozma_status ozma_search_push(ozma_search *search, const void *samples, size_t bytes,
                             ozma_error *error);
ozma_status ozma_search_finish(ozma_search *search, ozma_error *error);
/* The plan after ozma_search_create, and the totals once the search has finished. */
const ozma_summary *ozma_search_summary(const ozma_search *search);
void ozma_search_destroy(ozma_search *search);

/* ---- Benchmarks ---- */

/* Measures complex samples a second from signed 8-bit I/Q, already on the device, to rows of
 * power. Runs for about `seconds`, and gives the median of its rounds. */
ozma_status ozma_time_spectra(ozma_device *device, uint32_t fft, uint32_t average, double seconds,
                              double *samples_per_second, ozma_error *error);

/* ---- Results ---- */

/* A file of results appears at its path on commit, whole, or not at all. Standard output, pipes
 * and devices are written as the results come. */

typedef struct ozma_writer_options {
    const char *path; /* "-" (or NULL) for standard output */
    /* An ozma_result_format_name, or NULL to go by the path's extension. Without an extension,
     * that is a table on standard output and CSV elsewhere. */
    const char *format;
    size_t recordings; /* how many will be written; some formats hold only one */
} ozma_writer_options;

typedef struct ozma_writer ozma_writer;

/* "table", "csv", "jsonl", "sigmf"; NULL past the last. */
const char *ozma_result_format_name(size_t index);

void ozma_writer_options_init(ozma_writer_options *options);
/* Fails at once if the path cannot be written. */
ozma_status ozma_writer_open(const ozma_writer_options *options, ozma_writer **writer,
                             ozma_error *error);
/* For each recording: begin, add its hits, and end. `info` must last until then. */
ozma_status ozma_writer_begin(ozma_writer *writer, const ozma_info *info, ozma_error *error);
/* A stream's hits are written at once, where the format allows. */
ozma_status ozma_writer_add(ozma_writer *writer, const ozma_hit *hit, ozma_error *error);
ozma_status ozma_writer_end(ozma_writer *writer, ozma_error *error);
/* Ends a recording whose search failed. Its hits that were not yet written are dropped. */
void ozma_writer_abandon(ozma_writer *writer);
/* Both release the writer. After a call that failed, commit fails too. Discard accepts NULL. */
ozma_status ozma_writer_commit(ozma_writer *writer, ozma_error *error);
void ozma_writer_discard(ozma_writer *writer);

/* A JSON file of what one or more searches cost. Commit and discard work as a writer's do. */
typedef struct ozma_stats ozma_stats;

ozma_status ozma_stats_open(const char *path, ozma_stats **stats, ozma_error *error);
void ozma_stats_add(ozma_stats *stats, const ozma_summary *summary);
ozma_status ozma_stats_commit(ozma_stats *stats, const ozma_device_info *device, double seconds,
                              ozma_error *error);
void ozma_stats_discard(ozma_stats *stats);

/* Prints text of any origin, with \xNN for each byte that is not UTF-8 or would steer a
 * terminal. */
void ozma_print_text(FILE *stream, const char *text);
/* Prints a JSON string, or null for NULL. A byte that is not UTF-8 becomes U+FFFD. */
void ozma_print_json_text(FILE *stream, const char *text);

#define OZMA_TIME_BYTES 32
/* Writes a date such as "2025-11-15T17:34:32.232Z". False for NaN, or outside years 1 to 9999. */
bool ozma_format_time(double mjd, char text[OZMA_TIME_BYTES]);

/* ---- Simulation ---- */

typedef struct ozma_signal {
    ozma_kind kind;     /* OZMA_TONE, or OZMA_SPIKE for a burst with a flat spectrum */
    double offset_hz;   /* from the centre of I/Q samples; from 0 Hz for real ones */
    double width_hz;    /* of a burst */
    double start_s;     /* from the start of the recording */
    double duration_s;  /* NaN: to the end */
    double strength_db; /* its power over that of the noise in its width; 1 Hz for a tone */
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

#ifdef __cplusplus
}
#endif

#endif
