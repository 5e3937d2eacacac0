/* The powers of a matrix, as the native operations read them. */
#ifndef OZMA_COMPUTE_CPU_MATRIX_H
#define OZMA_COMPUTE_CPU_MATRIX_H

#include "compute/cpu/cpu.h"
#include "compute/matrix.h"

typedef struct {
    const float *values, *gains, *level;
    size_t rows, bins;
} oz_cpu_matrix;

static inline oz_cpu_matrix oz_cpu_matrix_of(const oz_matrix *matrix)
{
    return (oz_cpu_matrix){oz_cpu_data(matrix->values), oz_cpu_data(matrix->gains),
                           oz_cpu_data(matrix->level), matrix->rows, matrix->bins};
}

typedef struct {
    const float *values, *level;
    float gain;
} oz_cpu_row;

OZ_INLINE oz_cpu_row oz_cpu_row_of(const oz_cpu_matrix *matrix, size_t row)
{
    return (oz_cpu_row){matrix->values + row * matrix->bins, matrix->level,
                        matrix->gains ? matrix->gains[row] : 1};
}

/* One product and one quotient: vector and scalar code round them alike. */
OZ_INLINE float oz_cpu_power(oz_cpu_row row, size_t bin)
{
    if (row.gain == 0)
        return 0;
    return row.values[bin] / (row.level ? row.gain * row.level[bin] : row.gain);
}

#endif
