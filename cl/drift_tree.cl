/* Taylor trees, and the coarser copy of a tile that comes with one: see src/compute/drift.h. Needs
 * matrix.cl, MOST_EXCESS, TREE_ROWS, PLACE_BITS and ZONE_BITS. */

typedef struct {
    uint inputs, radix;
    int first_path;
    uint paths;
    int first_column;
    uint starts, margin, box;
    float clip, bar;
    uint first_cell, cell_bits;
} storey;

#define CHANGE_PARAMETERS \
    global const uint *restrict changes, uint zones, uint column_bits, uint change_reach
#define HAS_CHANGED(first, count)                                          \
    has_changed(changes, zones, column_bits, (first) - (long)change_reach, \
                (count) + 2 * change_reach)

bool has_changed(global const uint *counts, uint zones, uint column_bits, long first, uint columns)
{
    if (!counts)
        return true;
    const long low = max(first, 0L) << column_bits >> ZONE_BITS;
    const long high = (max(first + columns, 0L) << column_bits >> ZONE_BITS) + 1;
    return counts[min(high, (long)zones)] > counts[min(low, (long)zones)];
}

/* NaN if the cell is void. */
float raw_excess(const matrix *m, uint row, uint bin)
{
    const float gain = row_gain(m, row), value = m->values[row * m->bins + bin];
    const float excess = value / (gain * m->level[bin]) - 1.0f;
    return gain == 0.0f || as_int(value) < 0 ? NAN : excess > MOST_EXCESS ? MOST_EXCESS : excess;
}

/* Loading in any case lets the loads of several cells overlap. */
float excess_at(const matrix *m, uint row, int column)
{
    const bool exists = (uint)column < m->bins;
    const uint bin = exists ? column : 0;
    const float excess = m->level ? raw_excess(m, row, bin) : m->values[row * m->bins + bin];
    return exists && !isnan(excess) ? excess : 0.0f;
}

float soft_clip(float value, float clip)
{
    const int above = as_int(fmax(value, clip)) - as_int(clip);
    return value > clip ? clip + clip * 0x1p-27f * (float)above : value;
}

/* Of path k through four inputs, at input t. */
#define OFFSET(k, t) (((t)&1) * ((k) / 2) + (t) / 2 * (((k) + 1) / 2))

float quartet(local const float *first, uint stride, int k)
{
    return (first[0] + first[stride + OFFSET(k, 1)]) +
           (first[2 * stride + OFFSET(k, 2)] + first[3 * stride + OFFSET(k, 3)]);
}

/* A work-item takes all the paths from its start, in registers. Once this is unrolled, the compiler
 * shares the loads and partial sums that they have in common, which is what makes it a tree. */
void sum_paths_from(local const float *first, uint stride, uint radix, float *sums)
{
    if (radix == 4) {
#pragma unroll
        for (int k = 0; k < TREE_ROWS; k++)
            sums[k] = k < 4 ? quartet(first, stride, k) : 0.0f;
        return;
    }
#pragma unroll
    for (int rest = 0; rest < TREE_ROWS; rest++) {
        float quarters[4];
#pragma unroll
        for (int q = 0; q < 4; q++)
            quarters[q] = quartet(first + 4 * q * stride + q * (rest / 4) + OFFSET(rest % 4, q),
                                  stride, rest / 4);
        sums[rest] = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
    }
}

/* `first_path` is the number of rest 0, counted from the storey's first. */
void raise_peak(const storey *s, const float *sums, int first_path, uint start, global int *cell)
{
    float top = 0.0f;
#pragma unroll
    for (int rest = 0; rest < TREE_ROWS; rest++)
        top = fmax(top, sums[rest]);
    if (top <= s->bar)
        return;
    const int place = start & ((1 << s->cell_bits) - 1);
    int best = 0;
#pragma unroll
    for (int rest = 0; rest < TREE_ROWS; rest++) {
        const int score = as_int(sums[rest] / s->bar) & -(TREE_ROWS << PLACE_BITS);
        if (sums[rest] > s->bar && (uint)(first_path + rest) < s->paths)
            best = max(best, score | rest << PLACE_BITS | place);
    }
    atomic_max(cell, best);
}

/* A group takes one start for each work-item, and up to `batch_shears` shears of one set, which
 * share one load of the inputs. Those take get_local_size(0) + TREE_ROWS * batch_shears floats
 * each.
 */
kernel void grow_tree(MATRIX_PARAMETERS, storey s, int first_shear, uint all_shears,
                      uint batch_shears, CHANGE_PARAMETERS, global float *restrict output,
                      global float *restrict coarse, local float *restrict inputs)
{
    const matrix m = MATRIX;
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint chunks = (s.starts - 1) / items + 1;
    const uint first_start = get_group_id(0) % chunks * items;
    if (!HAS_CHANGED((long)first_start - s.margin, items))
        return;
    const uint skipped = get_group_id(0) / chunks * batch_shears, set = get_group_id(1);
    const uint shears = min(batch_shears, all_shears - skipped);
    const int shear = first_shear + skipped;
    const uint stride = items + TREE_ROWS * batch_shears;

    /* Each work-item loads a few rows before it stores any, so that their loads overlap. */
    for (uint i = item; i < items + (s.radix - 1) * shears; i += items) {
        for (uint first_t = 0; first_t < s.radix; first_t += 4) {
            const int first_column = s.first_column + first_start + i + shear * first_t;
            float values[4];
#pragma unroll
            for (int t = 0; t < 4; t++) {
                const uint input = min(set * s.radix + first_t + t, s.inputs - 1);
                const uint row = s.box ? input : input * all_shears + skipped;
                values[t] = excess_at(&m, row, first_column + shear * t);
            }
            if (s.box == 2) {
#pragma unroll
                for (int t = 0; t < 4; t++)
                    values[t] += excess_at(&m, min(set * s.radix + first_t + t, s.inputs - 1),
                                           first_column + shear * t + 1);
            }
#pragma unroll
            for (int t = 0; t < 4; t++) {
                const uint input = set * s.radix + first_t + t, column = first_column + shear * t;
                const float value = s.box ? soft_clip(values[t], s.clip) : values[t];
                inputs[(first_t + t) * stride + i] = input < s.inputs ? value : 0.0f;
                if (coarse && !skipped && i < items && input < s.inputs && column < m.bins &&
                    column % 2 == 0)
                    coarse[input * ((m.bins + 1) / 2) + column / 2] = values[t];
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint start = first_start + item;
    const uint cells_across = ((s.starts - 1) >> s.cell_bits) + 1;
    for (uint i = 0; i < shears && start < s.starts; i++) {
        float sums[TREE_ROWS];
        sum_paths_from(inputs + item, stride + i, s.radix, sums);
        const int first_path = (shear + i) * s.radix - s.first_path;
        if (s.bar > 0.0f) {
            const uint cell = s.first_cell + (skipped + i) * cells_across + (start >> s.cell_bits);
            raise_peak(&s, sums, first_path, start, (global int *)output + cell);
            continue;
        }
#pragma unroll
        for (int rest = 0; rest < TREE_ROWS; rest++) {
            const uint path = first_path + rest;
            if (rest < s.radix && path < s.paths)
                output[(set * s.paths + path) * s.starts + start] = sums[rest];
        }
    }
}
