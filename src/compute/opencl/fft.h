/* Transforms as chains of kernels, shaped to the device. cl/fft.cl explains the terms. */
#ifndef OZMA_COMPUTE_OPENCL_FFT_H
#define OZMA_COMPUTE_OPENCL_FFT_H

#include "compute/opencl/runtime.h"
#include "compute/spectra.h"

#define OZ_FFT_MAX_STAGES 7 /* for 2^25 points, with groups of one item */

/* What the first stage of a chain reads, and what the last writes. */
typedef enum {
    OZ_FFT_LOAD_SAMPLES,
    OZ_FFT_LOAD_CHIRPED,  /* samples, prepared for Bluestein's convolution */
    OZ_FFT_LOAD_CHIRP,    /* nothing: the transform is that convolution's filter */
    OZ_FFT_LOAD_FILTERED, /* work times the filter, to be transformed back */
    OZ_FFT_LOAD_WORK,
    OZ_FFT_LOAD_ROWS,  /* floats, for STORE_COSINES */
    OZ_FFT_LOAD_PARTED /* work, in the last stage of a chain that began with those */
} oz_fft_load;

typedef enum {
    OZ_FFT_STORE_POWER, /* a row for each spectrum */
    OZ_FFT_STORE_SUMS,  /* a row for each piece */
    OZ_FFT_STORE_PEAKS, /* parts of each row's sum and maximum, and the row if there is an output */
    OZ_FFT_STORE_COSINES, /* the same, of the squares of a cosine transform */
    OZ_FFT_STORE_WORK     /* complex, in the order in which the first stage of a chain loads work */
} oz_fft_store;

typedef struct {
    uint32_t length, done, points, lanes;
    uint32_t exchange_parts, lane_cells;
} oz_fft_stage;

typedef struct {
    uint32_t size;
    unsigned stage_count;
    oz_fft_stage stages[OZ_FFT_MAX_STAGES];
} oz_fft_shape;

typedef struct {
    oz_fft_shape shape;
    oz_fft_load load;
    oz_fft_store store;
    oz_cl_kernel *kernels[OZ_FFT_MAX_STAGES];
    uint32_t length, bins;
    unsigned summed; /* channels */
    float window[4];
    uint64_t half_step[2];
} oz_fft_chain;

/* Rows of `average` spectra are cut into pieces, and STORE_SUMS sums each piece. */
typedef struct {
    uint32_t first; /* counted from the start of its row */
    uint32_t spectra, average, piece;
} oz_fft_batch;

typedef struct {
    const oz_buffer *input, *filter;
    oz_buffer *output;
    uint64_t input_offset, output_offset; /* in samples and in powers */
    uint64_t output_pitch;                /* powers from one rate to the next */
    oz_buffer *work[2];                   /* stage i writes to work[i % 2], unless it is the last */
    oz_buffer *parts;                     /* oz_fft_row_parts of cl_float2 for each row */
    const oz_buffer *dechirps;
    uint32_t first_rate, rates; /* one rate where nothing is dechirped */
    uint64_t first_frame;       /* of the input, as the dechirps count */
} oz_fft_buffers;

/* The options that cl/samples.cl needs. */
typedef struct {
    char text[160];
} oz_sample_options;

oz_sample_options oz_sample_options_of(const oz_cl *cl, const oz_transform_spec *spec);

/* The group size to try first. */
uint32_t oz_fft_best_group(const oz_cl *cl);
/* For spectra of `length`, with groups of at most `group_size` items. */
oz_fft_shape oz_fft_choose_shape(const oz_cl *cl, uint32_t length, uint32_t group_size);
/* The same for a power of two, without leaving a step to LOAD_SAMPLES. */
oz_fft_shape oz_fft_choose_stages(const oz_cl *cl, uint32_t size, uint32_t group_size);
/* False on failure, or if a compiled kernel allows fewer items than the shape has. */
bool oz_fft_build(oz_cl *cl, const oz_transform_spec *spec, const oz_fft_shape *shape,
                  oz_fft_load load, oz_fft_store store, oz_fft_chain *chain);
uint32_t oz_fft_row_parts(const oz_fft_chain *chain);
void oz_fft_run(oz_cl *cl, const oz_fft_chain *chain, const oz_fft_buffers *buffers,
                oz_fft_batch batch);

/* How many pieces have begun before `spectrum`, counted from the start of a row. */
static inline uint64_t oz_pieces_before(uint64_t spectrum, uint32_t average, uint32_t piece)
{
    return spectrum / average * OZ_CEIL_DIV(average, piece) +
           OZ_CEIL_DIV(spectrum % average, piece);
}

/* As kernels count: each summed channel is a spectrum of its own. */
static inline oz_fft_batch oz_batch_of_channels(oz_fft_batch batch, unsigned summed)
{
    return (oz_fft_batch){batch.first * summed, batch.spectra * summed, batch.average * summed,
                          batch.piece * summed};
}

static inline uint32_t oz_batch_pieces(oz_fft_batch batch)
{
    return (uint32_t)oz_pieces_before(batch.first + batch.spectra, batch.average, batch.piece) -
           batch.first / batch.piece;
}

#endif
