/* Counting and compacting the selected cells of src/compute/select.h. A group takes one chunk, and
 * a work-item four consecutive cells at a time. Needs matrix.cl and CHUNK_CELLS. */

#define CHUNK_WORDS (CHUNK_CELLS / 32)

typedef struct {
    uint index;
    float power;
} record;

typedef struct {
    uint count;
    record strongest;
} tally;

/* Cells past the end of the matrix are masked. */
typedef struct {
    float power[4], bar[4];
} four_cells;

/* Rows are a multiple of four cells long, so the four share a row and are aligned. */
four_cells load_aligned_cells(const matrix *m, global const float *bars, uint index)
{
    uint row = index / m->bins;
    uint bin = index - row * m->bins;
    float gain = row_gain(m, row);
    float4 value = four_at(m->values, index);
    float4 level = four_levels(m, bin);
    float4 bar = four_at(bars, bin);
    four_cells cells = {{power_of(value.x, gain, level.x), power_of(value.y, gain, level.y),
                         power_of(value.z, gain, level.z), power_of(value.w, gain, level.w)},
                        {bar.x, bar.y, bar.z, bar.w}};
    return cells;
}

four_cells load_any_cells(const matrix *m, global const float *bars, uint index)
{
    uint row = index / m->bins;
    uint bin = index - row * m->bins;
    four_cells cells;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        cells.power[i] = row < m->rows ? cell_power(m, row, bin) : 0.0f;
        cells.bar[i] = row < m->rows ? bars[bin] : INFINITY;
        if (++bin == m->bins) {
            bin = 0;
            row++;
        }
    }
    return cells;
}

four_cells load_cells(const matrix *m, global const float *bars, uint index)
{
    if (m->bins % 4 == 0)
        return load_aligned_cells(m, bars, index);
    return load_any_cells(m, bars, index);
}

bool is_peak(const matrix *m, uint index)
{
    uint row = index / m->bins;
    uint bin = index - row * m->bins;
    float power = cell_power(m, row, bin);
    bool beaten = false;
    for (uint r = max(row, 1u) - 1; r < min(row + 2, m->rows); r++) {
        for (uint b = max(bin, 1u) - 1; b < min(bin + 2, m->bins); b++) {
            float other = cell_power(m, r, b);
            beaten |= r * m->bins + b < index ? other >= power : other > power;
        }
    }
    return !beaten;
}

/* One bit for each cell. Counting and compacting both decide here, so they cannot disagree. */
uint selected_cells(const matrix *m, const four_cells *cells, uint index, uint peaks_only)
{
    uint bits = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        bits |= (uint)(cells->power[i] > cells->bar[i]) << i;
    if (bits && peaks_only) {
        for (uint i = 0; i < 4; i++)
            if ((bits >> i & 1) && !is_peak(m, index + i))
                bits ^= 1u << i;
    }
    return bits;
}

uint chunk_start(void)
{
    return get_group_id(0) * CHUNK_CELLS;
}

uint chunk_end(const matrix *m)
{
    return min(chunk_start() + CHUNK_CELLS, m->rows * m->bins);
}

/* Joins the tallies of a group. Positive floats are ordered as their bits are, and atomics on
 * integers give the same result in any order. */
tally join_tallies(tally own, local uint *shared)
{
    local uint *count = shared, *power = shared + 1, *index = shared + 2;
    if (get_local_id(0) == 0) {
        *count = 0;
        *power = 0;
        *index = UINT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own.count > 0)
        atomic_add(count, own.count);
    atomic_max(power, as_uint(own.strongest.power));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (*power == as_uint(own.strongest.power))
        atomic_min(index, own.strongest.index);
    barrier(CLK_LOCAL_MEM_FENCE);
    tally all = {*count, {*index, as_float(*power)}};
    return all;
}

/* Returns whether a cell is above its bar. */
bool note_strongest(record *strongest, const four_cells *cells, uint index)
{
    bool is_above = false;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        is_above |= cells->power[i] > cells->bar[i];
        if (cells->power[i] > strongest->power && cells->bar[i] < INFINITY)
            *strongest = (record){index + i, cells->power[i]};
    }
    return is_above;
}

/* As an oz_tally. */
void store_tally(tally all, global uint *to)
{
    vstore4((uint4)(all.count, all.strongest.index, as_uint(all.strongest.power), 0), 0, to);
}

/* The tally of an only chunk is that of all, and goes to result[at]. */
kernel void tally_chunks(MATRIX_PARAMETERS, global const float *restrict bars, uint peaks_only,
                         global uint *restrict counts, global record *restrict strongest,
                         global uint *restrict result, ulong at)
{
    local uint shared[3];
    const matrix m = MATRIX;
    const uint start = chunk_start() + 4 * get_local_id(0);
    const uint end = chunk_end(&m), stride = 4 * get_local_size(0);
    tally own = {0, {0, 0.0f}};
    bool has_any = false;
    /* A first look has no branches, so that several reads are under way at once. */
    if (m.bins % 4 == 0) {
#pragma unroll 4
        for (uint index = start; index < end; index += stride) {
            four_cells cells = load_aligned_cells(&m, bars, index);
            has_any |= note_strongest(&own.strongest, &cells, index);
        }
    } else {
        for (uint index = start; index < end; index += stride) {
            four_cells cells = load_any_cells(&m, bars, index);
            has_any |= note_strongest(&own.strongest, &cells, index);
        }
    }
    for (uint index = start; has_any && index < end; index += stride) {
        four_cells cells = load_cells(&m, bars, index);
        own.count += popcount(selected_cells(&m, &cells, index, peaks_only));
    }
    tally chunk = join_tallies(own, shared);
    if (get_local_id(0) == 0) {
        counts[get_group_id(0)] = chunk.count;
        strongest[get_group_id(0)] = chunk.strongest;
        if (m.rows * m.bins <= CHUNK_CELLS)
            store_tally(chunk, result + at);
    }
}

/* One group. Writes to result[at]. */
kernel void tally_all(global const uint *restrict counts, global const record *restrict strongest,
                      uint chunks, global uint *restrict result, ulong at)
{
    local uint shared[3];
    tally own = {0, {0, 0.0f}};
    for (uint chunk = get_local_id(0); chunk < chunks; chunk += get_local_size(0)) {
        own.count += counts[chunk];
        record candidate = strongest[chunk];
        if (candidate.power > own.strongest.power)
            own.strongest = candidate;
    }
    tally all = join_tallies(own, shared);
    if (get_local_id(0) == 0)
        store_tally(all, result + at);
}

/* Marks the chunk's selected cells in a bitmap, whose bits then give each cell its rank. */
kernel void compact_chunks(MATRIX_PARAMETERS, global const float *restrict bars, uint peaks_only,
                           global const uint *restrict offsets, uint skip, uint count,
                           global record *restrict records, uint at)
{
    local uint marks[CHUNK_WORDS];
    const uint first_rank = offsets[get_group_id(0)], end_rank = offsets[get_group_id(0) + 1];
    if (max(first_rank, skip) >= min(end_rank, add_sat(skip, count)))
        return;

    const matrix m = MATRIX;
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint start = chunk_start(), end = chunk_end(&m);
    for (uint word = item; word < CHUNK_WORDS; word += items)
        marks[word] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint index = start + 4 * item; index < end; index += 4 * items) {
        four_cells cells = load_cells(&m, bars, index);
        uint bits = selected_cells(&m, &cells, index, peaks_only);
        if (bits)
            atomic_or(&marks[(index - start) / 32], bits << index % 32);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint rank = first_rank, counted = 0;
    for (uint word = item; word < CHUNK_WORDS; word += items) {
        if (marks[word] == 0)
            continue;
        for (; counted < word; counted++)
            rank += popcount(marks[counted]);
        for (uint bits = marks[counted++]; bits; bits &= bits - 1, rank++) {
            uint index = start + 32 * word + popcount(~bits & (bits - 1));
            record found = {index, cell_power(&m, index / m.bins, index % m.bins)};
            if (rank >= skip && rank - skip < count)
                records[at + rank - skip] = found;
        }
    }
}
