/* A Fourier transform down the columns of a strip of complex rows, of any length. It works on whole
 * vectors of a row, where FFTW gathers single values and takes several times as long.
 * Its vectors are those that bank_passes.h is compiled for. */
#ifndef OZMA_COMPUTE_CPU_COLUMN_FFT_H
#define OZMA_COMPUTE_CPU_COLUMN_FFT_H

#include "compute/cpu/bank.h"
#include "core/inline.h"

#define OZ_VECTOR_INLINE TARGET OZ_INLINE

/* Complex values. */
typedef float oz_vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

typedef struct {
    oz_vector *values;
    size_t rows;
    const oz_turn *turns; /* exp(-2 pi i n / rows) for each n below `rows` */
    oz_vector *scratch;   /* for `rows` rows */
} oz_columns;

#define OZ_CROSSED_PAIR(lane) values[(lane) + 1], values[lane]
#define OZ_SIGN_PAIR(lane) -1, 1

OZ_VECTOR_INLINE oz_vector oz_crossed(oz_vector values)
{
    return (oz_vector){EACH_PAIR(OZ_CROSSED_PAIR)};
}

/* Crossed values times these are the values times i. */
OZ_VECTOR_INLINE oz_vector oz_signs(void)
{
    return (oz_vector){EACH_PAIR(OZ_SIGN_PAIR)};
}

OZ_VECTOR_INLINE oz_vector oz_turned(oz_vector values, oz_turn turn)
{
    return values * turn.real + oz_crossed(values) * (oz_signs() * turn.imaginary);
}

/* Some rows that are transformed together. Result k is then turned by turns[k * step]. */
typedef struct {
    oz_vector *first;
    size_t gap, step; /* the first in vectors */
} oz_butterfly;

OZ_VECTOR_INLINE oz_vector oz_turned_result(oz_butterfly rows, oz_vector values, oz_turn turn)
{
    return rows.step ? oz_turned(values, turn) : values;
}

/* Sets a - i b and a + i b. */
OZ_VECTOR_INLINE void oz_mix(oz_vector a, oz_vector b, oz_vector mixed[2])
{
    mixed[0] = a - oz_crossed(b) * oz_signs();
    mixed[1] = a + oz_crossed(b) * oz_signs();
}

OZ_VECTOR_INLINE void oz_transform_two(const oz_columns *matrix, oz_butterfly rows)
{
    const oz_turn turn = matrix->turns[rows.step];
    for (oz_vector *at = rows.first; at < rows.first + OZ_COLUMN_VECTORS; at++) {
        const oz_vector difference = at[0] - at[rows.gap];
        at[0] += at[rows.gap];
        at[rows.gap] = oz_turned_result(rows, difference, turn);
    }
}

/* Leaves its results in the order that two steps of two would. */
OZ_VECTOR_INLINE void oz_transform_four(const oz_columns *matrix, oz_butterfly rows)
{
    const size_t gap = rows.gap;
    const oz_turn turns[] = {matrix->turns[rows.step], matrix->turns[2 * rows.step],
                             matrix->turns[3 * rows.step]};
    for (oz_vector *at = rows.first; at < rows.first + OZ_COLUMN_VECTORS; at++) {
        const oz_vector values[] = {at[0], at[gap], at[2 * gap], at[3 * gap]};
        const oz_vector sums[] = {values[0] + values[2], values[1] + values[3]};
        const oz_vector differences[] = {values[0] - values[2], values[1] - values[3]};
        const oz_vector middle = sums[0] - sums[1];
        oz_vector odd[2];
        oz_mix(differences[0], differences[1], odd);
        at[0] = sums[0] + sums[1];
        at[gap] = oz_turned_result(rows, middle, turns[1]);
        at[2 * gap] = oz_turned_result(rows, odd[0], turns[0]);
        at[3 * gap] = oz_turned_result(rows, odd[1], turns[2]);
    }
}

/* Adds the scratch rows first, first + 2... below `count`, the n-th weighed by turns[n * step]'s
 * real part if `first` is 1, and by its imaginary part if it is 2. */
OZ_VECTOR_INLINE void oz_weigh_scratch(const oz_columns *matrix, size_t first, size_t count,
                                       size_t step, oz_vector *sums)
{
    for (size_t row = first, turn = step; row < count; row += 2) {
        const float weight = first == 1 ? matrix->turns[turn].real : matrix->turns[turn].imaginary;
#pragma GCC unroll 8
        for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++)
            sums[i] += matrix->scratch[row * OZ_COLUMN_VECTORS + i] * weight;
        turn += step;
        turn -= turn >= matrix->rows ? matrix->rows : 0;
    }
}

/* Rows n and count - n have the same cosines and opposite sines. */
OZ_VECTOR_INLINE void oz_transform_odd(const oz_columns *matrix, oz_butterfly rows, size_t count)
{
    oz_vector *scratch = matrix->scratch;
    for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++)
        scratch[i] = rows.first[i];
    for (size_t n = 1; 2 * n < count; n++) {
        const oz_vector *early = rows.first + n * rows.gap;
        const oz_vector *late = rows.first + (count - n) * rows.gap;
        for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++) {
            const oz_vector sum = late[i] + early[i];
            scratch[2 * n * OZ_COLUMN_VECTORS + i] = late[i] - early[i];
            scratch[(2 * n - 1) * OZ_COLUMN_VECTORS + i] = sum;
            rows.first[i] += sum;
        }
    }
    const size_t root = matrix->rows / count;
    for (size_t k = 1; 2 * k < count; k++) {
        const oz_turn turns[] = {matrix->turns[k * rows.step],
                                 matrix->turns[(count - k) * rows.step]};
        oz_vector cosines[OZ_COLUMN_VECTORS] = {{0}};
        oz_vector sines[OZ_COLUMN_VECTORS] = {{0}};
        oz_weigh_scratch(matrix, 1, count, k * root, cosines);
        oz_weigh_scratch(matrix, 2, count, k * root, sines);
#pragma GCC unroll 8
        for (size_t i = 0; i < OZ_COLUMN_VECTORS; i++) {
            const oz_vector even = cosines[i] + scratch[i];
            oz_vector mixed[2];
            oz_mix(even, sines[i], mixed);
            rows.first[k * rows.gap + i] = oz_turned_result(rows, mixed[0], turns[0]);
            rows.first[(count - k) * rows.gap + i] = oz_turned_result(rows, mixed[1], turns[1]);
        }
    }
}

#define OZ_MOST_FEW_ROWS 7

/* The same for a constant count, whose rows then stay in registers. */
OZ_VECTOR_INLINE void oz_transform_few(const oz_columns *matrix, oz_butterfly rows, size_t count)
{
    oz_turn roots[OZ_MOST_FEW_ROWS];
    oz_turn turns[OZ_MOST_FEW_ROWS];
    for (size_t k = 0; k < count; k++) {
        roots[k] = matrix->turns[k * (matrix->rows / count)];
        turns[k] = matrix->turns[k * rows.step];
    }
    for (oz_vector *at = rows.first; at < rows.first + OZ_COLUMN_VECTORS; at++) {
        oz_vector values[OZ_MOST_FEW_ROWS]; /* sums first, and differences from the end */
        values[0] = at[0];
        oz_vector total = values[0];
#pragma GCC unroll 3
        for (size_t n = 1; 2 * n < count; n++) {
            values[n] = at[(count - n) * rows.gap] + at[n * rows.gap];
            values[count - n] = at[(count - n) * rows.gap] - at[n * rows.gap];
            total += values[n];
        }
        at[0] = total;
#pragma GCC unroll 3
        for (size_t k = 1; 2 * k < count; k++) {
            oz_vector cosines = values[0];
            oz_vector sines = {0};
#pragma GCC unroll 3
            for (size_t n = 1; 2 * n < count; n++) {
                cosines += values[n] * roots[n * k % count].real;
                sines += values[count - n] * roots[n * k % count].imaginary;
            }
            oz_vector mixed[2];
            oz_mix(cosines, sines, mixed);
            at[k * rows.gap] = oz_turned_result(rows, mixed[0], turns[k]);
            at[(count - k) * rows.gap] = oz_turned_result(rows, mixed[1], turns[count - k]);
        }
    }
}

OZ_VECTOR_INLINE void oz_transform_rows(const oz_columns *matrix, oz_butterfly rows, size_t count)
{
    if (count == 4)
        oz_transform_four(matrix, rows);
    else if (count == 2)
        oz_transform_two(matrix, rows);
    else if (count == 3)
        oz_transform_few(matrix, rows, 3);
    else if (count == 5)
        oz_transform_few(matrix, rows, 5);
    else if (count == OZ_MOST_FEW_ROWS)
        oz_transform_few(matrix, rows, OZ_MOST_FEW_ROWS);
    else
        oz_transform_odd(matrix, rows, count);
}

/* In place. Frequency k ends in row oz_row_of_frequency(k, rows). */
OZ_VECTOR_INLINE void oz_transform_columns(const oz_columns matrix)
{
    for (size_t length = matrix.rows, stride = 1; length > 1;) {
        const size_t count = length % 4 == 0 ? 4 : oz_least_factor(length);
        const size_t part = length / count;
        for (size_t first = 0; first < matrix.rows; first += length) {
            for (size_t n = 0; n < part; n++) {
                const oz_butterfly rows = {matrix.values + (first + n) * OZ_COLUMN_VECTORS,
                                           part * OZ_COLUMN_VECTORS, n * stride};
                oz_transform_rows(&matrix, rows, count);
            }
        }
        length = part;
        stride *= count;
    }
}

#endif
