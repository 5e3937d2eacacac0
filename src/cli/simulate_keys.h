/* Signals and bandpasses as people type them: lists such as "offset=1k,db=20". */
#ifndef OZMA_CLI_SIMULATE_KEYS_H
#define OZMA_CLI_SIMULATE_KEYS_H

#include "cli/values.h"

typedef struct {
    ozma_signal signal;
    double freq_hz; /* in place of the offset, until the centre is known */
} cli_signal;

typedef struct {
    cli_signal *items;
    size_t count;
    ozma_population population;
    ozma_spread freq_hz; /* of the population */
} cli_signals;

cli_parser cli_tone, cli_tones, cli_burst; /* cli_signals, whose items the caller frees */
cli_parser cli_pulse, cli_triplet, cli_gaussian, cli_autocorr; /* likewise */
cli_parser cli_bandpass;                                       /* ozma_bandpass */

#endif
