/* A trace is a signal in terms of a spectrogram's rows and bins. In each row it leaves what FFTs
 * without a window would: their sinc^2 response, smeared over its sweep in that row and its width.
 */
#ifndef OZMA_SIMULATE_TRACE_H
#define OZMA_SIMULATE_TRACE_H

#include "simulate/envelope.h"

/* Row r lasts from r to r + 1, and bin b is centred on b. */
typedef struct {
    double first_row, end_row;
    double bin, slope;    /* at first_row; bins a row */
    double width;         /* in bins */
    double power;         /* that a whole row receives */
    double reach;         /* of the sidelobes that are drawn, in bins */
    oz_envelope envelope; /* from start_row */
    double start_row;     /* after first_row, where a Gaussian has a skirt */
} oz_trace;

/* A trace of power 1. */
oz_trace oz_trace_of(const ozma_signal *signal, const ozma_info *info);
/* `deviation` is the noise's, which decides how far the sidelobes matter. */
void oz_trace_set_power(oz_trace *trace, double power, double deviation);
/* The root of the sum of its squares: the matched filter's SNR, where the deviation is 1. */
double oz_trace_norm(const oz_trace *trace, uint64_t bins);
/* Adds it to `count` bins of a row, of which `powers` holds number `first`. */
void oz_trace_add(const oz_trace *trace, uint64_t row, uint64_t first, size_t count, float *powers);

static inline double oz_trace_bin_at(const oz_trace *trace, double row)
{
    return trace->bin + trace->slope * (row - trace->first_row);
}

#endif
