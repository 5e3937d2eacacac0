#ifndef OZMA_COMPUTE_MATRIX_H
#define OZMA_COMPUTE_MATRIX_H

#include "compute/backend.h"

/* Rows of floats, and what to divide them by. The power of the cell with the index r * bins + b is
 * values[index] / (gains[r] * level[b]). A row whose gain is 0 is dead: its powers are 0, whatever
 * it holds. Levels are positive. */
typedef struct {
    const oz_buffer *values;
    uint32_t rows, bins;    /* at least 1 each, and at most 2^28 cells */
    const oz_buffer *gains; /* NULL for all 1 */
    const oz_buffer *level; /* NULL for all 1 */
} oz_matrix;

#endif
