/* Adds to the health of rows what their samples are like. Needs samples.cl.
 *
 * Each spectrum's samples are cut into chunks, and a team of neighbouring items reads a chunk,
 * ITEM_SAMPLES each.
 */

enum {
    CLIPPED,
    INVALID,
    VARIED,
    FIELDS = 4
}; /* of an oz_row_health */

/* Looks at up to ITEM_SAMPLES samples from `start` on, `step` apart. */
INLINE uint3 inspect(global const stored_sample *spectrum, uint length, uint start, uint step)
{
    uint count = start < length ? min((length - start + step - 1) / step, (uint)ITEM_SAMPLES) : 0;
    stored_pair first = read_bits(spectrum, 0);
    stored_pair changes = 0;
    uint clipped = 0;
    uint invalid = 0;
#pragma unroll 8
    for (uint i = 0; i < count; i++) {
        stored_pair bits = read_bits(spectrum, start + i * step);
        clipped += is_clipped(bits.x) + (IS_COMPLEX && is_clipped(bits.y));
        invalid += is_invalid(bits.x) + (IS_COMPLEX && is_invalid(bits.y));
        changes |= bits ^ first;
    }
    return (uint3)(clipped, invalid, changes.x || changes.y);
}

/* Atomics work on one address space, which a function would have to name. */
#define ADD_HEALTH(health, found)                      \
    do {                                               \
        if ((found).x)                                 \
            atomic_add((health) + CLIPPED, (found).x); \
        if ((found).y)                                 \
            atomic_add((health) + INVALID, (found).y); \
        if ((found).z)                                 \
            atomic_or((health) + VARIED, 1u);          \
    } while (0)

/* `first` counts from the start of `first_row`. `tallies` has FIELDS for each team of a group. */
kernel void survey(global const stored_sample *samples, ulong first_sample, uint length,
                   uint average, uint first, uint spectra, uint team_size, uint spectrum_chunks,
                   global uint *health, ulong first_row, local uint *tallies)
{
    uint id = get_local_id(0);
    uint teams = (uint)get_local_size(0) / team_size;
    uint group_chunk = (uint)get_group_id(0) * teams;
    uint group_row = (first + group_chunk / spectrum_chunks) / average;
    if (id < teams)
        vstore4((uint4)0, id, tallies);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint chunk = group_chunk + id / team_size;
    uint spectrum = chunk / spectrum_chunks;
    if (spectrum < spectra) {
        uint start = (chunk - spectrum * spectrum_chunks) * team_size * ITEM_SAMPLES;
        uint3 found = inspect(samples + first_sample + spectrum_start(spectrum, length), length,
                              start + (id & (team_size - 1)), team_size);
        ADD_HEALTH(tallies + FIELDS * ((first + spectrum) / average - group_row), found);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id < teams) {
        uint4 tally = vload4(id, tallies);
        ADD_HEALTH(health + FIELDS * (first_row + group_row + id), tally);
    }
}
