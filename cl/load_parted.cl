/* Loads the work of stages that took two real sequences as one complex sequence. A real sequence's
 * transform mirrors itself, so a column and its mirror image part them again. */

INLINE float2 read_work(global const float2 *work, uint row, uint column)
{
    return work[column / LANES * (LENGTH / 2 * LANES) + row * LANES + column % LANES];
}

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    global const float2 *work = (global const float2 *)job->input + (size_t)spectrum * (SIZE / 2);
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        uint row = place.item + i * TEAM;
        float2 own = read_work(work, row / 2, place.column);
        float2 mirror = read_work(work, row / 2, (COLUMNS - place.column) % COLUMNS);
        points[i] = 0.5f * (row % 2 ? (float2)(own.y + mirror.y, mirror.x - own.x)
                                    : (float2)(own.x + mirror.x, own.y - mirror.y));
    }
}
