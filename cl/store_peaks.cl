/* Reduces each row to a few parts, each a sum and a maximum, and stores the row only if the job has
 * an output. Needs fft.cl, and a file that defines ROW_BINS and row_value.
 *
 *   PART_ITEMS    whose values make one part
 */

#define STORE_PEAKS

/* The items of a group that work on one row. */
#define SHARE (COLUMNS > 1 ? LANES * TEAM : TEAM)
#define SHARE_PARTS (SHARE / PART_ITEMS)
#define ROW_PARTS (LIVE_COLUMNS * TEAM / PART_ITEMS)

/* The first bin counts for the sum only. */
INLINE float2 reduce_points(const float2 *points, const fft_job *job, fft_place place, uint row,
                            bool is_live)
{
    global float *values = (global float *)job->output;
    size_t start = job->output_offset + (size_t)row * ROW_BINS;
    float2 part = 0.0f;
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        uint bin;
        float value;
        if (!row_value(points[i], place, i, &bin, &value))
            continue;
        part.x += value;
        part.y = i > 0 || bin > 0 ? fmax(part.y, value) : part.y;
        if (values && is_live)
            values[start + bin] = value;
    }
    return part;
}

/* Every item of the group must call this. `shared` is the group's local memory. */
INLINE void store_peaks(const float2 *points, const fft_job *job, fft_place place, uint row,
                        bool is_live, local float *shared)
{
    float2 part = reduce_points(points, job, place, row, is_live);
    uint id = get_local_id(0);
    bool stores = is_live && id % SHARE < SHARE_PARTS;
#if PART_ITEMS > 1
    local float *sums = shared + id, *maxima = sums + LANES * TEAM;
    barrier(CLK_LOCAL_MEM_FENCE);
    *sums = part.x;
    *maxima = part.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (stores) {
        UNROLLED
        for (uint i = 1; i < PART_ITEMS; i++)
            part = (float2)(part.x + sums[i * SHARE_PARTS], fmax(part.y, maxima[i * SHARE_PARTS]));
    }
#endif
    if (stores)
        job->parts[(job->first_row + row) * ROW_PARTS + place.column / LANES * SHARE_PARTS +
                   id % SHARE] = part;
}
