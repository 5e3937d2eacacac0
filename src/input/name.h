/* What recording programs put in a file's name. */
#ifndef OZMA_INPUT_NAME_H
#define OZMA_INPUT_NAME_H

#include "ozma.h"

typedef struct oz_name {
    double rate_hz, center_hz, start_mjd;
    bool rate_is_ambiguous, center_is_ambiguous; /* the name has several; these are the first */
    bool has_type;
    ozma_sample_type type;
    bool is_audio; /* demodulated, so not I and Q */
} oz_name;

oz_name oz_name_parse(const char *path);

#endif
