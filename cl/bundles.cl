/* Adds the sums of bundles to their rows, in order: one work-item for each bin of each row. */

#define AHEAD 32 /* loads in flight, since the additions have to wait for each other */

/* `first` counts bundles from the start of the first row. The second dimension counts rates. */
kernel void add_bundles(global const float *restrict bundles, uint first, uint count,
                        uint row_bundles, uint bins, global float *restrict rows, ulong first_bin,
                        ulong rate_pitch)
{
    uint row = (uint)get_global_id(0) / bins;
    uint bin = (uint)get_global_id(0) - row * bins;
    uint from = max(row * row_bundles, first);
    uint end = min((row + 1) * row_bundles, first + count);
    if (from >= end)
        return;

    size_t rate = get_group_id(1);
    global float *total = rows + first_bin + rate * rate_pitch + get_global_id(0);
    global const float *next = bundles + (rate * count + from - first) * bins + bin;
    float sum = from > row * row_bundles ? *total : 0.0f;
    for (; from + AHEAD <= end; from += AHEAD) {
        float values[AHEAD];
#pragma unroll
        for (uint i = 0; i < AHEAD; i++, next += bins)
            values[i] = *next;
#pragma unroll
        for (uint i = 0; i < AHEAD; i++)
            sum += values[i];
    }
#pragma unroll 4
    for (; from < end; from++, next += bins)
        sum += *next;
    *total = sum;
}
