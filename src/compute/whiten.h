/* Evens out the spectrum of a series on the host, before it goes to any device. */
#ifndef OZMA_COMPUTE_WHITEN_H
#define OZMA_COMPUTE_WHITEN_H

#include "ozma.h"

/* With the bins in order of frequency, bin u is scaled by the root of `power` over the mean power
 * of the `width` bins from u - before on. That window stops at the ends of the band. */
typedef struct {
    uint32_t length; /* of a chunk; even */
    uint32_t width;  /* from 1 to the length */
    int32_t before;
    double power;
} oz_whitening;

/* Works in place on `chunks` runs of complex floats, each by itself. False if memory is short. */
bool oz_whiten(const oz_whitening *how, float *samples, size_t chunks);

#endif
