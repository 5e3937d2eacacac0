/* Telescope files with known content, written by code that shares nothing with the library. */
#ifndef OZMA_TESTS_SEARCH_SKY_H
#define OZMA_TESTS_SEARCH_SKY_H

#include "search/scene.h"

#define SKY_LOW_HZ 1.4e9 /* the middle of the lowest bin */

/* A spectrogram that rises in frequency. It starts as gamma noise of mean 1, at Green Bank's fine
 * resolution. */
typedef struct {
    uint32_t rows, bins;
    double shape, bin_hz, row_s;
    float *cells;
    /* How it is written and opened. Fewer than 32 bits are rounded, and held in range. */
    uint32_t coarse_channels;
    bool falls;
    int bits;
    scene search; /* only its options and its device count */
} sky;

sky make_sky(uint32_t rows, uint32_t bins, double shape, uint64_t seed);
double sky_hz(const sky *s, double bin);
float *sky_cell(const sky *s, uint32_t row, uint32_t bin);
/* From `bin` at the start of row 0, smeared as it drifts. Its matched filter gives this SNR. */
void add_sky_tone(const sky *s, double bin, double bins_per_row, double snr);
/* Scales to 1e10. Each coarse channel gets a gain of its own, edges 3 dB down, a ripple, and a
 * middle spike. Set `falls` first. */
void add_bandpass(sky *s, uint32_t coarse_channels);
/* Moves the noise to this mean and deviation. */
void rescale_sky(const sky *s, double mean, double deviation);

/* Writes a filterbank file, and returns its path. */
const char *write_sky(const sky *s);
result search_written_sky(const sky *s, const char *path);
result search_sky(const sky *s);

#endif
