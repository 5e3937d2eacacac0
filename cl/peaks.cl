/* Joins the parts that store_peaks.cl left into the means and peaks of src/compute/crests.h. A
 * group takes a plane, and a team of its items a row. */

INLINE float2 join_parts(float2 a, float2 b)
{
    return (float2)(a.x + b.x, fmax(a.y, b.y));
}

kernel void join_rows(global const float2 *restrict parts, uint rows, uint row_parts,
                      float inverse_bins, uint team, global float *restrict means,
                      global float *restrict peaks, uint at, local float2 *shared)
{
    const uint id = get_local_id(0), items = get_local_size(0), member = id % team;
    const size_t first_row = get_group_id(0) * rows;
    float highest = 0.0f;
    for (uint done = 0; done < rows; done += items / team) {
        uint row = done + id / team;
        float2 own = 0.0f;
        for (uint part = member; row < rows && part < row_parts; part += team)
            own = join_parts(own, parts[(first_row + row) * row_parts + part]);
        shared[id] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member == 0 && row < rows) {
            for (uint i = 1; i < team; i++)
                own = join_parts(own, shared[id + i]);
            float mean = own.x * inverse_bins;
            means[first_row + row] = mean;
            highest = fmax(highest, mean > 0.0f ? own.y / mean : 0.0f);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    shared[id].x = highest;
    for (uint half_items = items / 2; half_items > 0; half_items /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < half_items)
            shared[id].x = fmax(shared[id].x, shared[id + half_items].x);
    }
    if (id == 0)
        peaks[at + get_group_id(0)] = shared[0].x;
}
