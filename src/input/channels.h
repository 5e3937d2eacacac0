#ifndef OZMA_INPUT_CHANNELS_H
#define OZMA_INPUT_CHANNELS_H

#include "input/reader.h"

/* Applies the options' type over the file's. */
void oz_channels_apply_type(ozma_recording *recording);
/* Settles whether pairs of channels are I and Q. It may read samples to tell. */
ozma_status oz_channels_arrange(ozma_recording *recording, ozma_error *error);

#endif
