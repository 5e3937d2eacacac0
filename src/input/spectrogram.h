#ifndef OZMA_INPUT_SPECTROGRAM_H
#define OZMA_INPUT_SPECTROGRAM_H

#include "input/reader.h"

/* Applies the options to a spectrogram, and settles which IFs are its total power. */
ozma_status oz_spectrogram_settle(ozma_recording *recording, ozma_error *error);

#endif
