/* Drifting tones in a sky, and the hits that they should give. */
#ifndef OZMA_TESTS_DRIFT_TONES_H
#define OZMA_TESTS_DRIFT_TONES_H

#include "drift/suites.h"
#include "search/sky.h"

typedef struct {
    double bin; /* at the start of row 0 */
    double drift_hz_s, snr;
    uint32_t width;              /* in bins; 0 for a pure tone */
    uint32_t first_row, end_row; /* 0 and 0 for all */
} tone;

/* Green Bank's fine resolution, and so few false alarms that none is expected. */
sky quiet_sky(uint32_t rows, uint32_t bins, uint64_t seed);
/* Smeared as it drifts. What leaves the band is lost. `snr` is that of its own rows. */
void add_tone(const sky *s, tone t);
/* The one hit that starts near the tone with its drift, to 0.03 Hz/s and 5%; or NULL. */
const ozma_hit *find_tone(const result *found, const sky *s, tone t);
/* The same, which must exist and last as long as the tone. */
const ozma_hit *expect_tone(const result *found, const sky *s, tone t);
/* Adds the tones, and expects them and `others` more hits. */
result expect_tones(const sky *s, const tone *tones, size_t count, size_t others);

#endif
