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

/* What one wide read brings. */
#define RUN_SAMPLES (16 / (uint)sizeof(stored_sample))
typedef union {
    uint words[4]; /* as a vector they become one integer, too wide for Oclgrind */
    stored_sample samples[RUN_SAMPLES];
} sample_run;

typedef struct {
    stored_pair first, changes;
    uint clipped, invalid;
} findings;

INLINE void inspect(findings *found, stored_pair bits)
{
    found->clipped += is_clipped(bits.x) + (IS_COMPLEX && is_clipped(bits.y));
    found->invalid += is_invalid(bits.x) + (IS_COMPLEX && is_invalid(bits.y));
    found->changes |= bits ^ found->first;
}

/* One item's share of the samples from `start` to `end`. */
INLINE uint3 inspect_chunk(global const stored_sample *spectrum, uint start, uint end, uint member,
                           uint team_size, bool has_runs)
{
    findings found = {read_bits(spectrum, 0), 0, 0, 0};
    if (has_runs) {
#pragma unroll 4
        for (uint at = start + member * RUN_SAMPLES; at < end; at += team_size * RUN_SAMPLES) {
            const uint4 words = *(global const uint4 *)(spectrum + at);
            const sample_run run = {{words.x, words.y, words.z, words.w}};
#pragma unroll
            for (uint i = 0; i < RUN_SAMPLES; i++)
                inspect(&found, bits_of(run.samples[i]));
        }
    } else {
#pragma unroll 8
        for (uint at = start + member; at < end; at += team_size)
            inspect(&found, read_bits(spectrum, at));
    }
    return (uint3)(found.clipped, found.invalid, found.changes.x || found.changes.y);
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
        bool has_runs = CHANNELS == 1 && (first_sample | length) % RUN_SAMPLES == 0;
        uint3 found = inspect_chunk(samples + first_sample + spectrum_start(spectrum, length),
                                    start, min(start + team_size * ITEM_SAMPLES, length),
                                    id & (team_size - 1), team_size, has_runs);
        ADD_HEALTH(tallies + FIELDS * ((first + spectrum) / average - group_row), found);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (id < teams) {
        uint4 tally = vload4(id, tallies);
        ADD_HEALTH(health + FIELDS * (first_row + group_row + id), tally);
    }
}
