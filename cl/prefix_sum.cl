/* An exclusive prefix sum in place. Each group takes one span of the values. Needs MAX_GROUP. */

#define VALUES_PER_ITEM 8

/* Returns the sum of `own` over the group's earlier work-items, and gives the sum over all. */
uint scan_group(uint own, local uint *sums, uint *total)
{
    const uint item = get_local_id(0), items = get_local_size(0);
    uint sum = own;
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < items; reach *= 2) {
        sum += item >= reach ? sums[item - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *total = sums[items - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum - own;
}

uint sum_values(global const uint *values, uint count, local uint *sums)
{
    uint own = 0, total;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        own += values[i];
    scan_group(own, sums, &total);
    return total;
}

/* For every span but the last, so all are whole. */
kernel void total_spans(global const uint *restrict values, uint span, global uint *restrict totals)
{
    local uint sums[MAX_GROUP];
    uint total = sum_values(values + get_group_id(0) * span, span, sums);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = total;
}

kernel void scan_spans(global uint *restrict values, uint count, uint span,
                       global const uint *restrict totals)
{
    local uint sums[MAX_GROUP];
    const uint start = get_group_id(0) * span, end = min(start + span, count);
    uint carry = sum_values(totals, get_group_id(0), sums);
    for (uint tile = start; tile < end; tile += VALUES_PER_ITEM * get_local_size(0)) {
        const uint first = tile + VALUES_PER_ITEM * get_local_id(0);
        const uint last = min(first + VALUES_PER_ITEM, end);
        uint own = 0, total;
        for (uint i = first; i < last; i++)
            own += values[i];
        uint sum = carry + scan_group(own, sums, &total);
        for (uint i = first; i < last; i++) {
            uint value = values[i];
            values[i] = sum;
            sum += value;
        }
        carry += total;
    }
    if (end == count && get_local_id(0) == 0)
        values[count] = carry;
}
