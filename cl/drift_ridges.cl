/* Summing, refining and marking lines at full resolution: see src/compute/drift.h. Needs
 * drift_tree.cl, MAX_GROUP, RIDGE_LAGS, CLIMB_STEPS and LEAST_GAIN. */

#define TRIALS 27
#define UNMOVED 13
#define SIGN 0x80000000u

enum {
    HIDE,
    ERASE,
    SHOW
};

typedef struct {
    int bin;
    float low, width, slope;
    uint row, rows;
} ridge;

typedef struct {
    float excess, cells, variance;
} ridge_sum;

typedef struct {
    float lags[RIDGE_LAGS];
} correlation;

typedef struct {
    ridge line;
    float most_width, most_slope;
    ridge_sum sum;
} climb;

/* What a ridge covers of one row: the bins from first to last, and the shares of those two. */
typedef struct {
    int first, last; /* last < first if none */
    float first_share, last_share;
} cover;

cover cover_of(const ridge *line, uint row, uint bins)
{
    const float unheld = line->low + line->slope * (float)row;
    const float low = fmax(unheld, (float)-line->bin);
    const float high = fmin(unheld + line->width, (float)((int)bins - line->bin));
    if (high <= low)
        return (cover){0, -1, 0.0f, 0.0f};
    const float first = floor(low), last = ceil(high) - 1.0f;
    return (cover){line->bin + (int)first, min(line->bin + (int)last, (int)bins - 1),
                   fmin(first + 1.0f, high) - low, last > first ? high - last : 0.0f};
}

/* The sum of the shares, and its variance. */
float2 cover_moments(cover part, correlation noise)
{
    const float inner = max(part.last - part.first - 1, 0);
    const float ends = part.first_share + part.last_share;
    float variance =
        part.first_share * part.first_share + part.last_share * part.last_share + inner;
#pragma unroll
    for (int i = 0; i < RIDGE_LAGS; i++) {
        const float beyond = inner - (float)(i + 1);
        const float across = beyond == -1.0f ? part.first_share * part.last_share : 0.0f;
        variance += 2.0f * noise.lags[i] * (beyond >= 0.0f ? ends + beyond : across);
    }
    return (float2)(ends + inner, variance);
}

/* One lane's part of the excess, the live cells, the covered cells and the variance. The lanes, a
 * power of two, lie side by side across a wide ridge and take turns at the rows of a narrow one. */
float4 lane_sum(const matrix *m, const ridge *line, correlation noise, uint lane, uint lanes)
{
    const uint across = line->width > 2 * lanes ? lanes : 1;
    float4 sum = 0.0f;
    for (uint row = line->row + lane / across; row < line->row + line->rows;
         row += lanes / across) {
        const cover part = cover_of(line, row, m->bins);
        float2 own = 0.0f;
#pragma unroll 4
        for (int bin = part.first + lane % across; bin <= part.last; bin += across) {
            const float share = bin == part.first  ? part.first_share
                                : bin == part.last ? part.last_share
                                                   : 1.0f;
            const float excess = raw_excess(m, row, bin);
            own += isnan(excess) ? (float2)0.0f : (float2)(share * excess, share);
        }
        const bool counts = lane % across == 0 && row_gain(m, row) != 0.0f;
        sum += (float4)(own, counts ? cover_moments(part, noise) : (float2)0.0f);
    }
    return sum;
}

ridge_sum join_lanes(local const float4 *parts, uint lanes)
{
    float4 sum = 0.0f;
    for (uint lane = 0; lane < lanes; lane++)
        sum += parts[lane];
    return (ridge_sum){sum.x, sum.y, sum.z > 0.0f ? sum.w * (sum.y / sum.z) : 0.0f};
}

/* A group for each ridge. */
kernel void sum_ridges(MATRIX_PARAMETERS, correlation noise, global const ridge *restrict lines,
                       global ridge_sum *restrict sums)
{
    local float4 parts[MAX_GROUP];
    const matrix m = MATRIX;
    const ridge line = lines[get_group_id(0)];
    parts[get_local_id(0)] = lane_sum(&m, &line, noise, get_local_id(0), get_local_size(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = join_lanes(parts, get_local_size(0));
}

ridge move_ridge(const climb *c, int trial, float step)
{
    const int low_move = trial % 3 - 1, high_move = trial / 3 % 3 - 1, end_move = trial / 9 - 1;
    ridge line = c->line;
    const float half_rows = (float)max(line.rows - 1, 1u) / 2.0f;
    const float width = line.width + (float)(high_move - low_move) * step;
    const float slope = line.slope + (float)end_move * step / half_rows;
    line.width = clamp(width, 1.0f, c->most_width);
    line.slope = clamp(slope, -c->most_slope, c->most_slope);
    line.low += (float)low_move * step + (width - line.width) / 2.0f -
                (line.slope - c->line.slope) * ((float)line.row + half_rows);
    return line;
}

float score_of(ridge_sum sum)
{
    return sum.variance > 0.0f ? sum.excess / sqrt(sum.variance) : 0.0f;
}

/* A group for each climb, with a few lanes for each trial. Every work-item takes the same steps. */
kernel void climb_ridges(MATRIX_PARAMETERS, correlation noise, global climb *restrict climbs)
{
    local float4 parts[MAX_GROUP];
    local float scores[TRIALS];
    const matrix m = MATRIX;
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint lanes = max(items / 32, 1u);
    climb c = climbs[get_group_id(0)];
    float step = c.line.width / 4.0f;
    int best = UNMOVED;
    for (int i = 0; i < CLIMB_STEPS && step >= fmax(0x1p-4f, c.line.width / 1024.0f); i++) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        for (uint slot = item; slot < TRIALS * lanes; slot += items) {
            const ridge moved = move_ridge(&c, slot / lanes, step);
            parts[slot] = lane_sum(&m, &moved, noise, slot % lanes, lanes);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint trial = item; trial < TRIALS; trial += items)
            scores[trial] = score_of(join_lanes(parts + trial * lanes, lanes));
        barrier(CLK_LOCAL_MEM_FENCE);
        float best_score = scores[UNMOVED] + LEAST_GAIN * fabs(scores[UNMOVED]);
        best = UNMOVED;
        for (int trial = 0; trial < TRIALS; trial++) {
            best = scores[trial] > best_score ? trial : best;
            best_score = fmax(best_score, scores[trial]);
        }
        c.line = move_ridge(&c, best, step);
        step = fmin(best == UNMOVED ? step / 2.0f : step, c.line.width / 2.0f);
    }
    if (item == 0) {
        c.sum = join_lanes(parts + best * lanes, lanes);
        climbs[get_group_id(0)] = c;
    }
}

/* A group for each ridge. Ridges may overlap, hence the atomics. */
kernel void mark_ridges(global uint *values, uint bins, global const float *restrict gains,
                        global const float *restrict level, global const ridge *restrict lines,
                        uint mark)
{
    const ridge line = lines[get_group_id(0)];
    const uint item = get_local_id(0), items = get_local_size(0);
    const uint across = min(items, 8u);
    for (uint row = line.row + item / across; row < line.row + line.rows; row += items / across) {
        const cover part = cover_of(&line, row, bins);
        for (int bin = part.first + item % across; bin <= part.last; bin += across) {
            global uint *cell = &values[row * bins + bin];
            if (mark == SHOW)
                atomic_and(cell, ~SIGN);
            else if (!(atomic_or(cell, SIGN) & SIGN) && mark == ERASE)
                atomic_xchg(cell, SIGN | as_uint((gains ? gains[row] : 1.0f) * level[bin]));
        }
    }
}
