#ifndef OZMA_TESTS_SIMULATE_HELPERS_H
#define OZMA_TESTS_SIMULATE_HELPERS_H

#include <complex.h>

#include "ozma.h"
#include "support/support.h"

Suite *noise_suite(void);
Suite *signal_suite(void);
Suite *power_suite(void);
Suite *copy_suite(void);
Suite *file_suite(void);
Suite *atomic_file_suite(void);
Suite *command_suite(void);

ozma_simulation_options options_for(const char *type, uint64_t samples);
ozma_simulation_options spectrogram_options(uint64_t rows, uint64_t bins);
ozma_signal drifting_tone(double offset_hz, double drift_hz_s, double strength_db);
ozma_simulation *create_simulation(const ozma_simulation_options *options);
ozma_status write_simulation(const ozma_simulation_options *options, const char *path);
ozma_recording *open_recording(const char *path);
/* By plain arithmetic, with full scale as 1. */
double complex decode_sample(ozma_sample_type type, const unsigned char *samples, size_t index);

/* Release the results of these with free(). */
unsigned char *simulate_bytes(const ozma_simulation_options *options, uint64_t first, size_t count);
double complex *simulate_values(const ozma_simulation_options *options, uint64_t first,
                                size_t count);
float *simulate_powers(const ozma_simulation_options *options);
void *read_everything(const ozma_recording *recording, size_t *bytes);
/* A NUL follows the content. */
unsigned char *read_whole_file(const char *path, size_t *bytes);

/* The power at `turns` cycles a sample, over Hann windows of `length`: white noise gives its mean
 * square. */
double power_density(const double complex *values, size_t count, size_t length, double turns);

#endif
