/* The screen for pulses. Needs series.cl, SUM_MARGIN and LANE_STEP.
 *
 * A tile holds the bins of each point together. Shifting it by whole points shifts every bin alike,
 * so the tile is folded as one long array, and neighbouring work-items read neighbouring words.
 *
 * A team of work-items takes a period. Each makes a value of level 3 from the eight of level 0
 * under it, in registers, and keeps the peak of each level. Only level 3 is stored, for the next
 * pass. One value more than its width covers the middles that odd widths drop; the surplus can only
 * raise a mark, which is a bound.
 *
 * IS_WIDE: the tile has four bins or more, which are read four at a time.
 * IS_RUN:  it has one bin, and a work-item reads eight points at a time, as suits a processor.
 * IS_LONG: the segment does not fit local memory. It has been gathered, with zeros after it, and is
 *          read through the cache. */

#if IS_LONG
#define TILE_SPACE global
#else
#define TILE_SPACE local
#endif

/* A work-item's lanes are neighbours, or two words a row of memory banks apart. */
#if IS_WIDE
typedef float4 lanes;
#define FIRST_WORD(column) (4 * (column))
#define READ_LANES(space, from) (*(space const float4 *)(from))
#define WRITE_LANES(to, values) (*(local float4 *)(to) = (values))
#define HIGHEST_LANE(values) highest_of_4(values)
#elif IS_RUN
typedef float8 lanes;
#define FIRST_WORD(column) (8 * (column))
#define READ_LANES(space, from) vload8(0, from)
#define WRITE_LANES(to, values) vstore8(values, 0, to)
#define HIGHEST_LANE(values) highest_of_4(max((values).lo, (values).hi))
#define LANE_WORDS (uint8)(0, 1, 2, 3, 4, 5, 6, 7)
#else
typedef float2 lanes;
#define FIRST_WORD(column) ((column) + ((column) & -LANE_STEP))
#define READ_LANES(space, from) (float2)((from)[0], (from)[LANE_STEP])
#define WRITE_LANES(to, values) ((to)[0] = (values).x, (to)[LANE_STEP] = (values).y)
#define HIGHEST_LANE(values) fmax((values).x, (values).y)
#define LANE_WORDS (uint2)(0, LANE_STEP)
#endif

typedef struct {
    uint periods, passes;
    float least;
    uint by_excess, by_period;
    uint widest;
    uint team_size, team_words; /* work-items; local memory */
    uint slices;                /* groups that share the periods of a tile */
    uint first_tile;
    uint pitch; /* from one long segment to the next; else the words of a tile */
} fold_plan;

typedef struct {
    uint column, team_size, bins;
} worker;

typedef struct {
    lanes levels[4];
} peaks;

/* Where the eight values lie that three halvings of `width` bring together. */
uint8 leaves_of(uint width, uint bins)
{
    const uint first = (width + 1) / 2 * bins, second = (width / 2 + 1) / 2 * bins;
    const uint third = (width / 4 + 1) / 2 * bins;
    const uint4 four = (uint4)(0, third, second, second + third);
    return (uint8)(four, four + first);
}

/* No sum is NaN. On a processor, fmax takes several instructions to allow for that. */
lanes highest_of(lanes a, lanes b, lanes c, lanes d)
{
    return max(max(a, b), max(c, d));
}

/* Returns the value of the last level. Lanes from `room` words on lie outside it. */
lanes halve_thrice(lanes *v, uint room, peaks *p)
{
#if !IS_WIDE
#define DROP_OUTSIDE(i) v[i] = select((lanes)0.0f, v[i], LANE_WORDS < room);
    FOR_EIGHT(DROP_OUTSIDE)
#endif
    p->levels[0] = max(p->levels[0],
                       max(highest_of(v[0], v[1], v[2], v[3]), highest_of(v[4], v[5], v[6], v[7])));
    const lanes a = v[0] + v[4], b = v[1] + v[5], c = v[2] + v[6], d = v[3] + v[7];
    p->levels[1] = max(p->levels[1], highest_of(a, b, c, d));
    const lanes even = a + c, odd = b + d;
    p->levels[2] = max(p->levels[2], max(even, odd));
    p->levels[3] = max(p->levels[3], even + odd);
    return even + odd;
}

void first_pass(const worker *w, TILE_SPACE const float *tile, uint2 period, bool keeps,
                local float *to, peaks *p)
{
    const uint width = period.x >> 8, end = (width / 8 + 1) * w->bins;
    const uint8 leaves = leaves_of(width, w->bins);
    for (uint column = w->column; FIRST_WORD(column) < end; column += w->team_size) {
        const uint at = FIRST_WORD(column);
        TILE_SPACE const float *from = tile + at;
        lanes v[8];
#define START(i) v[i] = READ_LANES(TILE_SPACE, from + leaves.s##i);
        FOR_EIGHT(START)
#define ADD(i) v[i] += READ_LANES(TILE_SPACE, from + leaves.s##i);
#define ADD_TERM(term)                                           \
    from = tile + at + ((term * period.x + 128) >> 8) * w->bins; \
    FOR_EIGHT(ADD)
        /* Every period has three terms. Reading them at once hides the cache's latency. */
        if (IS_LONG) {
            ADD_TERM(1)
            ADD_TERM(2)
        }
#pragma unroll 1
        for (uint term = IS_LONG ? 3 : 1; term < period.y; term++) {
            ADD_TERM(term)
        }
        const lanes last = halve_thrice(v, end - at, p);
        if (keeps)
            WRITE_LANES(to + at, last);
    }
}

void later_pass(const worker *w, local const float *from, uint width, bool keeps, local float *to,
                peaks *p)
{
    const uint end = (width / 8 + 1) * w->bins;
    const uint8 leaves = leaves_of(width, w->bins);
    for (uint column = w->column; FIRST_WORD(column) < end; column += w->team_size) {
        const uint at = FIRST_WORD(column);
        lanes v[8];
#define TAKE(i) v[i] = READ_LANES(local, from + at + leaves.s##i);
        FOR_EIGHT(TAKE)
        const lanes last = halve_thrice(v, end - at, p);
        if (keeps)
            WRITE_LANES(to + at, last);
    }
}

/* The marks that a pass's peaks earn in each lane, or 0. */
lanes judge(const fold_plan *plan, const peaks *p, lanes scales, float4 thresholds, uint sums)
{
    const float4 means = (float)sums * (float4)(1.0f, 2.0f, 4.0f, 8.0f), rises = thresholds - means;
    const float4 zeros = plan->by_excess ? rises : means, units = plan->by_excess ? means : rises;
    const float4 bars = zeros + plan->least * units;
#define OVER(i) (p->levels[i] * scales - bars.s##i)
    const lanes over = fmax(fmax(OVER(0), OVER(1)), fmax(OVER(2), OVER(3)));
    if (!(HIGHEST_LANE(over) > 0.0f))
        return 0.0f;
#define MARK(i) ((p->levels[i] * scales - zeros.s##i) / units.s##i)
    return select((lanes)0.0f, fmax(fmax(MARK(0), MARK(1)), fmax(MARK(2), MARK(3))), over > 0.0f);
}

kernel void screen_folds(SERIES_PARAMETERS, fold_plan plan, global const uint2 *restrict periods,
                         global const float4 *restrict thresholds,
                         global const float *restrict gathered, MARK_PARAMETERS,
                         local float4 *memory)
{
    const uint item = get_local_id(0), teams = get_local_size(0) / plan.team_size;
    const uint team = item / plan.team_size, tile_index = get_group_id(0) / plan.slices;
    const worker w = {item % plan.team_size, plan.team_size, IS_LONG ? 1 : s.tile_bins};
    const uint first_bin = FIRST_WORD(w.column) % w.bins;
#if IS_LONG
    local float *means = (local float *)memory;
    global const float *tile = gathered + tile_index * plan.pitch;
    const line l = {{tile, s.points, 1, 0, 0}, 0, 0, 1, s.points, plan.first_tile + tile_index};
    const uint first_number = l.number;
    survey_tile(&l, &s, means, false, means);
#else
    local float *tile = (local float *)memory, *means = tile + plan.pitch;
    const matrix m = MATRIX;
    const line l = tile_line(m, plane_pitch, &s, plan.first_tile + tile_index, item % w.bins);
    const uint first_number = l.number + (first_bin - item % w.bins) * s.segments;
    for (uint at = s.points * w.bins + item; at < plan.pitch; at += get_local_size(0))
        tile[at] = 0.0f;
    survey_tile(&l, &s, means, true, tile);
#endif
#if IS_WIDE
    const lanes own_means = READ_LANES(local, means + first_bin);
#else
    const lanes own_means = means[first_bin];
#endif
    const lanes scales = select((lanes)0.0f, (1.0f + SUM_MARGIN) / own_means, own_means > 0.0f);
    /* The teams' memory is where the means were. */
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint first = get_group_id(0) % plan.slices * teams; first < plan.periods;
         first += plan.slices * teams) {
        const uint index = min(first + team, plan.periods - 1);
        const uint2 period = periods[index];
        local float *from = 0, *to = means + team * plan.team_words;
        for (uint pass = 0; pass < plan.passes; pass++) {
            const float4 own_thresholds = thresholds[index * plan.passes + pass];
            const bool keeps = pass + 1 < plan.passes;
            peaks p = {{(lanes)0.0f, (lanes)0.0f, (lanes)0.0f, (lanes)0.0f}};
            if (first + team < plan.periods && pass == 0)
                first_pass(&w, tile, period, keeps, to, &p);
            else if (first + team < plan.periods)
                later_pass(&w, from, period.x >> (8 + 3 * pass), keeps, to, &p);
            from = to;
            to += ((plan.widest >> (3 + 3 * pass)) + 1) * w.bins + (IS_WIDE ? 0 : LANE_STEP);

            const lanes earned = judge(&plan, &p, scales, own_thresholds, period.y << 3 * pass);
#define RAISE(i, value) \
    if (value > 0.0f)   \
        raise_mark(marks, any_mark, plan.by_period ? index : first_number + i * s.segments, value);
            if (HIGHEST_LANE(earned) > 0.0f) {
#if IS_WIDE
                RAISE(0, earned.x)
                RAISE(1, earned.y)
                RAISE(2, earned.z)
                RAISE(3, earned.w)
#else
                RAISE(0, HIGHEST_LANE(earned))
#endif
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}
