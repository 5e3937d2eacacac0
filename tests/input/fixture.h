/* Building files in memory, opening them, and checking what comes out. */
#ifndef OZMA_TESTS_INPUT_FIXTURE_H
#define OZMA_TESTS_INPUT_FIXTURE_H

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "input/recording.h"
#include "support/support.h"

Suite *bands_suite(void);
Suite *filterbank_suite(void);
Suite *guppi_suite(void);
Suite *hdf5_suite(void);
Suite *listen_files_suite(void);
Suite *name_suite(void);
Suite *raw_suite(void);
Suite *real_files_suite(void);
Suite *sigmf_suite(void);
Suite *sound_suite(void);
Suite *wav_suite(void);

/* A case in which each test starts with the variables below reset. */
TCase *input_case(Suite *suite, const char *name);

#define NOISE_BYTES 48000
extern uint8_t noise[NOISE_BYTES];
extern ozma_open_options options;
extern ozma_recording *recording; /* the latest opened; closed for the test */
extern ozma_error error;

/* The file being built. */
extern size_t built_bytes;
void put(const void *bytes, size_t count); /* zeros if `bytes` is NULL */
void put_text(const char *text);
void put_number(uint64_t value, size_t bytes); /* little-endian */
void patch_number(size_t offset, uint64_t value, size_t bytes);
/* Each of these uses up what was built, and returns a path to open. */
const char *save(const char *name);
const char *save_to_pipe(void);
/* Adds what was built to a file at `offset`, leaving a hole before it. */
void save_at(const char *path, uint64_t offset);
/* As save_to_pipe if `piped`. */
const char *save_or_pipe(const char *name, bool piped);

const ozma_info *open_ok(const char *path);
void expect_refusal(const char *path, ozma_status status, const char *words);
void expect_layout(const char *type, unsigned channels);
/* Reads to the end in odd pieces, and at random where the recording allows it. */
void expect_samples(const void *expected, size_t bytes);
/* Reads a spectrogram whole, and in random cut-outs from several threads at once. */
void expect_powers(const float *expected, size_t rows, size_t bins);
/* Among the warnings since the latest open. NULL expects that there were none. */
void expect_warning(const char *words);
/* Reads on until that fails. */
void expect_read_failure(const char *words);
/* Equal within `tolerance`, or both NaN. */
void expect_near(double value, double expected, double tolerance);

#endif
