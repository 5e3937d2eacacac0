#ifndef OZMA_CORE_SAMPLE_H
#define OZMA_CORE_SAMPLE_H

#include "ozma.h"

size_t oz_scalar_bytes(ozma_scalar scalar);
/* What is subtracted from a stored value: 127.5 for an unsigned byte, 0 for signed types. */
double oz_scalar_zero(ozma_scalar scalar);
/* Half the range of an integer type; 1 for floating point. */
double oz_scalar_full_scale(ozma_scalar scalar);

/* A frame is one sample of every channel. */
static inline size_t oz_frame_bytes(ozma_sample_type type, unsigned channels)
{
    return ozma_sample_bytes(type) * channels;
}

#endif
