/* Transforms of a power-of-two length, each row of which is reduced to its mean and its crest as it
 * is made. Rows that nobody needs are never stored.
 *
 * A plane is the rows of one rate. Planes lie one after the other, and so do their rows. */
#ifndef OZMA_COMPUTE_CRESTS_H
#define OZMA_COMPUTE_CRESTS_H

#include "compute/backend.h"
#include "compute/dechirp.h"

#define OZ_CREST_LEAST_LENGTH 8U
#define OZ_CREST_LEAST_COSINES 16U

typedef struct {
    uint32_t lengths;       /* of the spectra to come: a sum of distinct powers of two */
    uint32_t cosine_length; /* a power of two, or 0 */
    uint32_t most_cells;    /* of a plane; no less than any length */
    uint32_t most_planes;   /* of a call; at most 32768, and 2^28 cells in all */
} oz_crest_spec;

typedef struct {
    uint32_t planes, rows, length; /* at least 1 each */
} oz_planes;

/* A row's crest is its largest value but for the first, over the mean of them all; or 0, if that
 * mean is 0. The means and the crests are the same whether or not the values are stored. */
typedef struct {
    oz_buffer *values; /* the rows, as floats; may be NULL */
    oz_buffer *means;  /* a float for each row */
    oz_buffer *peaks;  /* from float `at` on, the highest crest of each plane */
    uint32_t at;
} oz_crest_output;

typedef struct oz_crests oz_crests;

typedef struct oz_crest_ops {
    uint64_t (*memory)(oz_backend *, const oz_crest_spec *);
    oz_crests *(*create)(oz_backend *, const oz_crest_spec *); /* NULL on failure */
    void (*destroy)(oz_backend *, oz_crests *);                /* takes NULL */
    /* `samples` are finite complex floats, and plane p turns them back by the oz_dechirp
     * dechirps[first + p]. Row j is |sum of x[j length + n] exp(-2 pi i k n / length)|^2 for k from
     * 0 to length - 1. */
    void (*spectra)(oz_backend *, oz_crests *, const oz_buffer *samples, const oz_buffer *dechirps,
                    uint32_t first, oz_planes, const oz_crest_output *);
    /* Of spectra, this is their autocorrelation. Each row P of floats, of the cosine_length, gives
     * one of half that length: (sum of P[k] cos(pi d (k + 1/2) / length))^2 for d from 0. */
    void (*cosines)(oz_backend *, oz_crests *, const oz_buffer *rows, oz_planes,
                    const oz_crest_output *);
} oz_crest_ops;

#endif
