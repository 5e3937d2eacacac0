/* Sums of powers along paths and around cells. Needs matrix.cl, MAX_GROUP, NEAR_ROWS and
 * NEAR_BINS. */

/* A fused multiply-add would round a path's shift differently from the host. */
#pragma OPENCL FP_CONTRACT OFF

/* A work-item adds this many cells apart before they join its sum, which keeps long sums exact
 * enough. */
#define PARTIAL_CELLS 64

typedef struct {
    uint row, rows;
    int bin;
    uint bins;
    float slope;
} path;

/* The path's cells are numbered `width` to a row, from the first in each row that exists. */
float path_cell(const matrix *m, const path *p, uint width, uint number)
{
    uint i = number / width;
    long first = (long)p->bin + convert_int_sat(floor(p->slope * (float)i + 0.5f));
    long bin = max(first, 0L) + (number - i * width);
    bool exists = bin < min(first + (long)p->bins, (long)m->bins);
    /* Loading in any case lets the loads of several cells overlap. */
    float power = cell_power(m, p->row + i, exists ? (uint)bin : 0);
    return exists ? power : 0.0f;
}

/* A group for each path. Its size is a power of two. */
kernel void sum_paths(MATRIX_PARAMETERS, global const path *restrict paths,
                      global float *restrict results)
{
    local float sums[MAX_GROUP];
    const matrix m = MATRIX;
    const path p = paths[get_group_id(0)];
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint width = min(p.bins, m.bins);
    const uint cells = width * min(p.rows, sub_sat(m.rows, p.row));

    float sum = 0.0f;
    for (uint start = item; start < cells; start += PARTIAL_CELLS * items) {
        const uint end = min(start + PARTIAL_CELLS * items, cells);
        float partial = 0.0f;
#pragma unroll 4
        for (uint number = start; number < end; number += items)
            partial += path_cell(&m, &p, width, number);
        sum += partial;
    }
    sums[item] = sum;
    /* A short path needs only the low end of the tree. */
    const uint used = clamp(cells, 1u, items);
    for (uint reach = (1u << (32 - clz(used - 1))) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach)
            sums[item] += sums[item + reach];
    }
    if (item == 0)
        results[get_group_id(0)] = sums[0];
}

/* A work-item for each word of 32 cells. */
kernel void mark_warm_cells(MATRIX_PARAMETERS, uint first_row, uint rows, uint first_word,
                            uint words, float threshold, global uint *restrict bits)
{
    const uint at = get_global_id(0);
    if (at >= rows * words)
        return;
    const matrix m = MATRIX;
    const int row = first_row + at / words, first_bin = 32 * (first_word + at % words);
    const int bins = m.bins;
    const int top = max(row - NEAR_ROWS, 0), bottom = min(row + NEAR_ROWS + 1, (int)m.rows);

    float columns[32 + 2 * NEAR_BINS] = {0.0f};
    for (int r = top; r < bottom; r++) {
#pragma unroll
        for (int i = 0; i < 32 + 2 * NEAR_BINS; i++) {
            int bin = first_bin - NEAR_BINS + i;
            float power = cell_power(&m, r, clamp(bin, 0, bins - 1));
            columns[i] += bin >= 0 && bin < bins ? power : 0.0f;
        }
    }
    uint word = 0;
#pragma unroll
    for (int i = 0; i < 32; i++) {
        float sum = 0.0f;
#pragma unroll
        for (int near = 0; near <= 2 * NEAR_BINS; near++)
            sum += columns[i + near];
        int bin = first_bin + i;
        int cells = (bottom - top) * (min(bin + NEAR_BINS + 1, bins) - max(bin - NEAR_BINS, 0));
        word |= (uint)(bin < bins && sum > threshold * (float)cells) << i;
    }
    bits[at] = word;
}
