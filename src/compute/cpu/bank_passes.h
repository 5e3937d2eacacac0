/* The passes of bank.h, written once for vectors of any width. The file that includes this defines
 * LANES, EACH_PAIR to list a vector's even lanes, TARGET, and the name PASSES. */

/* Fused multiply-adds halve the filter's work. ISO mode turns them off in GCC, but not in Clang. */
#ifndef __clang__
#pragma GCC optimize("fp-contract=fast")
#endif

#include "compute/cpu/bank.h"
#include "compute/cpu/column_fft.h"
#include "core/bytes.h"
#include "core/numbers.h"

#define STRIP_FLOATS (OZ_COLUMN_VECTORS * LANES)
#define STRIPS (OZ_BLOCK_FLOATS / STRIP_FLOATS)
#define WIDEST_VECTORS (OZ_WIDEST_FLOATS / LANES)

/* The sums lie strip by strip, and in each branch by branch. The gap spreads a row's strips over
 * the cache. */
static size_t strip_pitch(const oz_branches *branches)
{
    return (branches->count + 1) * STRIP_FLOATS;
}

/* ---- Filtering ---- */

OZ_VECTOR_INLINE void add_taps(const float *weights, size_t count, const oz_vector *from,
                               oz_vector *sums)
{
#pragma GCC unroll 24
    for (size_t i = 0; i < OZ_COLUMN_VECTORS + (count - 1) * WIDEST_VECTORS; i++) {
        const oz_vector value = from[i];
#pragma GCC unroll 5
        for (size_t tap = 0; tap < count; tap++) {
            const size_t lag = tap * WIDEST_VECTORS;
            if (i >= lag && i - lag < OZ_COLUMN_VECTORS)
                sums[i - lag] += value * weights[tap];
        }
    }
}

/* Makes a loop for each count. */
OZ_VECTOR_INLINE void add_chain(const oz_chain *link, const float *inputs, oz_vector *sums)
{
    const oz_vector *from = (const oz_vector *)(inputs + link->at);
    if (link->count == 1)
        add_taps(link->weights, 1, from, sums);
    else if (link->count == 2)
        add_taps(link->weights, 2, from, sums);
    else if (link->count == 3)
        add_taps(link->weights, 3, from, sums);
    else if (link->count == 4)
        add_taps(link->weights, 4, from, sums);
    else
        add_taps(link->weights, OZ_CHAIN_TAPS, from, sums);
}

OZ_VECTOR_INLINE void sum_branches(const oz_branches *branches, const float *inputs, oz_vector *to)
{
    const oz_chain *link = branches->chains;
    for (size_t branch = 0; branch < branches->count; branch++, link++) {
        oz_vector sums[OZ_COLUMN_VECTORS] = {{0}};
        for (; link->count; link++)
            add_chain(link, inputs, sums);
        const oz_turn twist = branches->twists[branch];
#pragma GCC unroll 8
        for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++)
            *to++ = oz_turned(sums[i], twist);
    }
}

TARGET static void filter(const oz_branches *branches, const float *inputs, float *sums)
{
    for (size_t strip = 0; strip < STRIPS; strip++) {
        oz_vector *rows = (oz_vector *)(sums + strip * strip_pitch(branches));
        sum_branches(branches, inputs + strip * STRIP_FLOATS, rows);
        oz_transform_columns(
            (oz_columns){rows, branches->count, branches->turns, (oz_vector *)branches->scratch});
    }
}

/* ---- Shifting ---- */

#define REAL_TWICE(lane) turns[lane], turns[lane]
#define IMAGINARY_TWICE(lane) turns[(lane) + 1], turns[(lane) + 1]

/* Each value by its own turn. */
OZ_VECTOR_INLINE oz_vector turned_apart(oz_vector values, oz_vector turns)
{
    const oz_vector reals = {EACH_PAIR(REAL_TWICE)};
    const oz_vector imaginaries = {EACH_PAIR(IMAGINARY_TWICE)};
    return values * reals + oz_crossed(values) * (imaginaries * oz_signs());
}

OZ_VECTOR_INLINE oz_turn product(oz_turn a, oz_turn b)
{
    return (oz_turn){a.real * b.real - a.imaginary * b.imaginary,
                     a.real * b.imaginary + a.imaginary * b.real};
}

/* Magnitudes rank as their bits do, with NaN highest. */
OZ_VECTOR_INLINE int32_t rank_of(float value)
{
    return (int32_t)(oz_bits_of_float(value) & INT32_MAX);
}

OZ_VECTOR_INLINE float shift_strips(const float *row, size_t pitch, const oz_ramp *ramp,
                                    bool repeats, float *to)
{
    const oz_vector *places = (const oz_vector *)ramp->places;
    oz_vector period[WIDEST_VECTORS];
    memcpy(period, places, sizeof period);
    int32_t peaks[STRIP_FLOATS] = {0};
    for (size_t strip = 0; strip < STRIPS; strip++, row += pitch, to += STRIP_FLOATS) {
        const oz_turn start = product(ramp->block, ramp->runs[strip / WIDEST_VECTORS]);
        const oz_vector *turns = places + strip % WIDEST_VECTORS * OZ_COLUMN_VECTORS;
#pragma GCC unroll 8
        for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++)
            ((oz_vector *)to)[i] =
                turned_apart(((const oz_vector *)row)[i],
                             repeats ? period[i % WIDEST_VECTORS] : oz_turned(turns[i], start));
        for (size_t i = 0; i < STRIP_FLOATS; i++)
            peaks[i] = OZ_MAX(peaks[i], rank_of(to[i]));
    }
    int32_t peak = 0;
    for (size_t i = 0; i < STRIP_FLOATS; i++)
        peak = OZ_MAX(peak, peaks[i]);
    return oz_float_of_bits((uint32_t)peak);
}

TARGET static float shift(const oz_branches *branches, const float *sums, size_t row,
                          const oz_ramp *ramp, float *to)
{
    const float *first = sums + row * STRIP_FLOATS;
    const size_t pitch = strip_pitch(branches);
    return ramp->repeats ? shift_strips(first, pitch, ramp, true, to)
                         : shift_strips(first, pitch, ramp, false, to);
}

const oz_bank_passes PASSES = {filter, shift};
