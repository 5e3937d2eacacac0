/* Sums along straight paths through dechirped rows, for many rates at once. */
#ifndef OZMA_COMPUTE_SWEEP_H
#define OZMA_COMPUTE_SWEEP_H

#include "compute/backend.h"

/* The power of a cell of which nothing is known. It neither helps a path nor harms it. */
#define OZ_BLANK_POWER 1.0F
/* No power is higher, so that sums stay finite. */
#define OZ_HIGHEST_POWER 1e30F

/* A bright cell is alone unless one of those this many rows away, and at most as many columns, has
 * more than OZ_COMPANY_SHARE of its excess. */
#define OZ_COMPANY_ROWS 2
#define OZ_COMPANY_SHARE (1.0F / 3)

/* Floats as [rate][row][column], at most 2^28 in all. */
typedef struct {
    uint32_t rates, rows, columns;
} oz_stack_shape;

/* A dechirp moves each row's spectrum: bin b holds what belongs at b + shifts[rate][row]. */
typedef struct {
    const oz_buffer *values; /* [rate][row][bin] */
    const oz_buffer *shifts; /* of int32_t */
    uint32_t bins;
    bool is_circular; /* what is moved past one end comes back at the other */
    const oz_buffer *gains;
    uint32_t first_row;                 /* in `gains` */
    const oz_buffer *level, *penalties; /* for each bin, where it belongs */
    float bright;
} oz_dechirped;

typedef struct oz_sweep_ops {
    /* Column c stands for the bin b = c - (columns - bins) / 2, and gets its value over its row's
     * gain times the level where it belongs. A cell is blank if it belongs outside the band or at a
     * penalty above 1, if b is outside rows that are not circular, or if its gain is 0. So is one
     * above `bright` that is alone, where there is a row to tell that by. */
    void (*flatten)(oz_backend *, const oz_dechirped *, oz_stack_shape, oz_buffer *powers);
    /* Path p from column c takes, in each row, the column c + offsets[p][row] (int32_t, at most
     * `reach` in size). For each rate and column, `heights` gets by how much the greatest sum
     * exceeds `bar`, or 0, and `choices` the first path with that sum, as a float. Both are 0
     * within `reach` of the ends. Rows are summed in order. */
    void (*best_paths)(oz_backend *, const oz_buffer *powers, oz_stack_shape,
                       const oz_buffer *offsets, uint32_t paths, uint32_t reach, float bar,
                       oz_buffer *heights, oz_buffer *choices);
} oz_sweep_ops;

#endif
