/* The filter bank's hot loops, and the tables that they work from.
 *
 * Everything is laid out along time: a row of inputs for each phase of the decimation, and a strip
 * of sums for each branch. So the filters and the transform use whole vectors whatever the number
 * of sub-bands. */
#ifndef OZMA_COMPUTE_CPU_BANK_H
#define OZMA_COMPUTE_CPU_BANK_H

#include "compute/filter_bank.h"

#define OZ_BLOCK_FLOATS (2 * OZ_BANK_BLOCK)
#define OZ_WIDEST_FLOATS ((size_t)16) /* in a vector of any instruction set */
#define OZ_COLUMN_VECTORS ((size_t)8) /* across a strip */
#define OZ_WIDEST_STRIP (OZ_COLUMN_VECTORS * OZ_WIDEST_FLOATS)
#define OZ_CHAIN_TAPS 5

typedef struct {
    float real, imaginary;
} oz_turn;

/* Taps that lie OZ_WIDEST_FLOATS apart weigh the same vectors, which are then loaded only once. */
typedef struct {
    float weights[OZ_CHAIN_TAPS];
    uint32_t at; /* in the inputs, of what the first weighs for the block's first output */
    uint32_t count;
} oz_chain;

typedef struct {
    size_t count;
    oz_chain *chains; /* branch by branch; each branch's last has no taps */
    oz_turn *twists;  /* for each branch: moves an even number of sub-bands by half of one */
    oz_turn *turns;   /* exp(-2 pi i n / count) */
    float *scratch;   /* OZ_WIDEST_STRIP for each branch */
} oz_branches;

/* Moves a sub-band's 0 Hz onto its bin. An output is turned by the product of three: those of its
 * block, of its run of OZ_WIDEST_STRIP floats, and of its place in that run. */
typedef struct {
    _Alignas(64) oz_turn places[OZ_WIDEST_STRIP / 2];
    oz_turn runs[OZ_BLOCK_FLOATS / OZ_WIDEST_STRIP];
    oz_turn block;
    bool repeats; /* after OZ_WIDEST_FLOATS; then only so much of `places` is read */
} oz_ramp;

/* The sums take OZ_BLOCK_FLOATS for each branch, and for one more. */
typedef struct {
    /* Sums one block of each branch, and transforms those into the sub-bands. */
    void (*filter)(const oz_branches *, const float *inputs, float *sums);
    /* Takes a sub-band from its row of the sums. Returns the largest magnitude, or any NaN. */
    float (*shift)(const oz_branches *, const float *sums, size_t row, const oz_ramp *, float *to);
} oz_bank_passes;

/* bank_passes.h, for each instruction set. */
extern const oz_bank_passes oz_bank_passes_portable, oz_bank_passes_avx2, oz_bank_passes_avx512;

static inline size_t oz_least_factor(size_t number)
{
    for (size_t factor = 2; factor * factor <= number; factor++) {
        if (number % factor == 0)
            return factor;
    }
    return number;
}

/* Where the transform leaves a frequency. */
static inline size_t oz_row_of_frequency(size_t frequency, size_t rows)
{
    size_t row = 0;
    while (rows > 1) {
        const size_t factor = oz_least_factor(rows);
        rows /= factor;
        row += frequency % factor * rows;
        frequency /= factor;
    }
    return row;
}

#endif
