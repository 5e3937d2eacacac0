#ifndef OZMA_INPUT_AUXI_H
#define OZMA_INPUT_AUXI_H

#include "input/reader.h"
#include "input/riff.h"

/* Takes the centre and the start from a WAV file's "auxi" chunk, binary or XML. */
void oz_auxi_read(ozma_recording *recording, const oz_chunk *chunk);

#endif
