/* A stable merge sort in which every record finds its own place, by counting those that precede
 * it. Needs select.cl and MAX_GROUP. */

/* Rises as the power falls, then as the index rises. */
ulong sort_key(record r)
{
    return upsample(~as_uint(fabs(r.power)), r.index);
}

/* Each group sorts a run of its own size. `to` may be `from`. */
kernel void sort_runs(global const record *from, uint count, global record *to)
{
    local ulong keys[MAX_GROUP];
    const uint item = get_local_id(0), start = get_group_id(0) * get_local_size(0);
    const uint length = min((uint)get_local_size(0), count - start);
    const record own = from[start + min(item, length - 1)];
    const ulong key = sort_key(own);
    keys[item] = key;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item >= length)
        return;
    uint rank = 0;
    for (uint other = 0; other < length; other++)
        rank += other < item ? keys[other] <= key : keys[other] < key;
    to[start + rank] = own;
}

/* Merges sorted runs of `run` records, a power of two, in pairs. */
kernel void merge_runs(global const record *restrict from, uint count, uint run,
                       global record *restrict to)
{
    const uint at = get_global_id(0);
    if (at >= count)
        return;
    const record own = from[at];
    const ulong key = sort_key(own);
    const bool is_second = (at & run) != 0;
    const uint other_start = min((at ^ run) & ~(run - 1), count);
    uint low = other_start, high = min(other_start + run, count);
    while (low < high) {
        uint middle = low + (high - low) / 2;
        ulong other = sort_key(from[middle]);
        if (is_second ? other <= key : other < key)
            low = middle + 1;
        else
            high = middle;
    }
    to[(at & ~run) + low - other_start] = own;
}
