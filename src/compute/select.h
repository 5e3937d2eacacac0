/* Picking out what stands above the noise, so that only that returns to the host. */
#ifndef OZMA_COMPUTE_SELECT_H
#define OZMA_COMPUTE_SELECT_H

#include "compute/matrix.h"
#include "core/numbers.h"

typedef struct {
    uint32_t index;
    float power;
} oz_record;

/* A cell is selected if its power exceeds bars[b]. An infinite bar masks its bin. With
 * `peaks_only`, its power must also exceed that of its neighbours (up to eight) of lower index,
 * and be no less than that of the others. */
typedef struct {
    oz_matrix matrix;
    const oz_buffer *bars;
    bool peaks_only;
} oz_selection;

/* Cells are counted in chunks of this many consecutive indices. */
#define OZ_CHUNK_CELLS UINT32_C(4096)

static inline uint32_t oz_chunk_count(uint32_t rows, uint32_t bins)
{
    return OZ_CEIL_DIV(rows * bins, OZ_CHUNK_CELLS);
}

typedef struct {
    uint32_t count;      /* of selected cells */
    oz_record strongest; /* outside masked bins, selected or not; the first of equals; or {0, 0} */
    uint32_t unused;
} oz_tally;

/* In row `row + i`, for i below `rows`, the `bins` bins from bin + floor(slope * i + 0.5), in float
 * arithmetic. With no slope that is a rectangle. Cells outside the matrix count as 0. */
typedef struct {
    uint32_t row, rows;
    int32_t bin;
    uint32_t bins;
    float slope;
} oz_path;

/* Inside the matrix's rows. `word` and `words` count groups of 32 bins. */
typedef struct {
    uint32_t row, rows, word, words;
} oz_patch;

/* A cell's surroundings reach this far to each side. */
#define OZ_NEAR_ROWS 1
#define OZ_NEAR_BINS 4

/* Scratch memory, in bytes. */
static inline size_t oz_tally_scratch(uint32_t chunks)
{
    return chunks * sizeof(oz_record);
}

static inline size_t oz_prefix_sum_scratch(uint32_t count)
{
    return ((size_t)count / 32 + 64) * sizeof(uint32_t);
}

static inline size_t oz_sort_scratch(uint32_t count)
{
    return count * sizeof(oz_record);
}

typedef struct oz_select_ops {
    /* Writes the number of selected cells of each chunk to `counts` (uint32_t), and one oz_tally
     * at byte `tally_offset` of `tally`. */
    void (*tally)(oz_backend *, const oz_selection *, oz_buffer *counts, oz_buffer *tally,
                  size_t tally_offset, oz_buffer *scratch);
    /* In place and exclusive, of uint32_t. Writes count + 1 values: the last is the total. */
    void (*prefix_sum)(oz_backend *, oz_buffer *values, uint32_t count, oz_buffer *scratch);
    /* Of the selected cells, in order of index, writes the `count` that follow the first `skip` to
     * records[at] onwards. `offsets` is the prefix sum of the tally's counts. */
    void (*compact)(oz_backend *, const oz_selection *, const oz_buffer *offsets, uint32_t skip,
                    uint32_t count, oz_buffer *records, uint32_t at);
    /* By falling power, then by rising index. No power is NaN or negative. */
    void (*sort)(oz_backend *, oz_buffer *records, uint32_t count, oz_buffer *scratch);
    /* One float for each oz_path: the sum of the powers on it. */
    void (*path_sums)(oz_backend *, const oz_matrix *, const oz_buffer *paths, uint32_t count,
                      oz_buffer *sums);
    /* patch.words uint32_t for each row of the patch, the lowest bin in the lowest bit. A bit is
     * set if the cell exists and the sum of the powers of its surroundings, as far as they lie in
     * the matrix, exceeds `threshold` times their number. */
    void (*warm_cells)(oz_backend *, const oz_matrix *, oz_patch patch, float threshold,
                       oz_buffer *bits);
} oz_select_ops;

#endif
