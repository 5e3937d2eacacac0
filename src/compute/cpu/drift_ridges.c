/* Summing, refining and marking lines at full resolution. */
#include <math.h>

#include "compute/cpu/drift.h"

enum {
    TASK_RIDGES = 32,
    LANES = 8
};

/* What a ridge covers of one row: the bins from first to last, and the shares of those two. */
typedef struct {
    int64_t first, last; /* last < first if none */
    float first_share, last_share;
} cover;

OZ_INLINE cover cover_of(const oz_ridge *ridge, size_t row, size_t bins)
{
    const float unheld = ridge->low + ridge->slope * (float)row;
    const float least = (float)-ridge->bin;
    const float most = (float)((int64_t)bins - ridge->bin);
    const float low = OZ_MAX(unheld, least);
    const float high = OZ_MIN(unheld + ridge->width, most);
    if (high <= low)
        return (cover){0, -1, 0, 0};
    const float first = floorf(low);
    const float last = ceilf(high) - 1;
    return (cover){ridge->bin + (int64_t)first,
                   OZ_MIN(ridge->bin + (int64_t)last, (int64_t)bins - 1),
                   OZ_MIN(first + 1, high) - low, last > first ? high - last : 0};
}

OZ_INLINE float cover_variance(cover part, oz_correlation correlation)
{
    const float inner = (float)OZ_MAX(part.last - part.first - 1, 0);
    const float ends = part.first_share + part.last_share;
    float variance =
        part.first_share * part.first_share + part.last_share * part.last_share + inner;
    for (int i = 0; i < OZ_RIDGE_LAGS; i++) {
        const float beyond = inner - (float)(i + 1);
        const float across = beyond == -1 ? part.first_share * part.last_share : 0;
        variance += 2 * correlation.lags[i] * (beyond >= 0 ? ends + beyond : across);
    }
    return variance;
}

OZ_INLINE void add_cell(oz_cpu_row row, size_t bin, float share, float *excess, float *cells)
{
    const oz_cpu_cell cell = oz_cpu_cell_at(row, bin);
    *excess += share * cell.excess;
    *cells += share * (float)-cell.live;
}

/* The whole cells from `bin` up to `end`. */
OZ_INLINE void add_run(oz_cpu_row row, size_t bin, size_t end, float *excess, float *cells)
{
    if (bin + LANES <= end) {
        float lane_excess[LANES] = {0};
        float lane_cells[LANES] = {0};
        for (; bin + LANES <= end; bin += LANES) {
#pragma GCC unroll 1
            for (size_t lane = 0; lane < LANES; lane++)
                add_cell(row, bin + lane, 1, &lane_excess[lane], &lane_cells[lane]);
        }
        for (size_t lane = 0; lane < LANES; lane++) {
            *excess += lane_excess[lane];
            *cells += lane_cells[lane];
        }
    }
    for (; bin < end; bin++)
        add_cell(row, bin, 1, excess, cells);
}

OZ_INLINE oz_ridge_sum sum_ridge(const oz_cpu_matrix *matrix, const oz_ridge *ridge,
                                 oz_correlation correlation)
{
    double excess = 0;
    double cells = 0;
    double covered = 0;
    double variance = 0;
    for (size_t r = ridge->row; r < ridge->row + ridge->rows; r++) {
        const oz_cpu_row row = oz_cpu_row_of(matrix, r);
        const cover part = cover_of(ridge, r, matrix->bins);
        if (row.gain == 0 || part.last < part.first)
            continue;
        float row_excess = 0;
        float row_cells = 0;
        add_cell(row, (size_t)part.first, part.first_share, &row_excess, &row_cells);
        add_cell(row, (size_t)part.last, part.last_share, &row_excess, &row_cells);
        add_run(row, (size_t)part.first + 1, (size_t)part.last, &row_excess, &row_cells);
        excess += row_excess;
        cells += row_cells;
        covered +=
            part.first_share + part.last_share + (float)OZ_MAX(part.last - part.first - 1, 0);
        variance += cover_variance(part, correlation);
    }
    return (oz_ridge_sum){(float)excess, (float)cells,
                          covered > 0 ? (float)(variance * cells / covered) : 0};
}

typedef struct {
    oz_cpu_matrix matrix;
    oz_correlation correlation;
    const oz_ridge *ridges;
    size_t count;
    void *output;
} ridge_job;

OZ_INLINE void sum_ridges(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const ridge_job *job = context;
    oz_ridge_sum *sums = job->output;
    for (size_t i = task * TASK_RIDGES; i < OZ_MIN((task + 1) * TASK_RIDGES, job->count); i++)
        sums[i] = sum_ridge(&job->matrix, &job->ridges[i], job->correlation);
}
OZ_CPU_TASK(sum_ridges)

void oz_cpu_ridge_sums(oz_backend *backend, const oz_matrix *matrix, oz_correlation correlation,
                       const oz_buffer *ridges, uint32_t count, oz_buffer *sums)
{
    ridge_job job = {oz_cpu_matrix_of(matrix), correlation, oz_cpu_data(ridges), count,
                     oz_cpu_data(sums)};
    oz_cpu_run(backend, &sum_ridges_task, &job, OZ_CEIL_DIV(job.count, TASK_RIDGES));
}

/* Trial 13 moves nothing. */
OZ_INLINE oz_ridge move_ridge(const oz_climb *climb, int trial, float step)
{
    const int moves[] = {trial % 3 - 1, trial / 3 % 3 - 1, trial / 9 - 1};
    oz_ridge ridge = climb->ridge;
    const float half_rows = (float)OZ_MAX(ridge.rows - 1, 1U) / 2;
    const float width = ridge.width + (float)(moves[1] - moves[0]) * step;
    const float slope = ridge.slope + (float)moves[2] * step / half_rows;
    ridge.width = OZ_CLAMP(width, 1, climb->most_width);
    ridge.slope = OZ_CLAMP(slope, -climb->most_slope, climb->most_slope);
    ridge.low += (float)moves[0] * step + (width - ridge.width) / 2 -
                 (ridge.slope - climb->ridge.slope) * ((float)ridge.row + half_rows);
    return ridge;
}

OZ_INLINE float score_of(oz_ridge_sum sum)
{
    return sum.variance > 0 ? sum.excess / sqrtf(sum.variance) : 0;
}

OZ_INLINE void climb_ridge(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const ridge_job *job = context;
    oz_climb *climb = (oz_climb *)job->output + task;
    climb->sum = sum_ridge(&job->matrix, &climb->ridge, job->correlation);
    const bool is_steady = climb->most_slope == 0;
    float step = climb->ridge.width / 4;
    for (int i = 0; i < OZ_CLIMB_STEPS && step >= fmaxf(0x1p-4F, climb->ridge.width / 1024); i++) {
        float best_score = score_of(climb->sum) + OZ_LEAST_GAIN * fabsf(score_of(climb->sum));
        int best = 13;
        for (int trial = is_steady ? 9 : 0; trial < (is_steady ? 18 : 27); trial++) {
            const oz_ridge moved = move_ridge(climb, trial, step);
            const oz_ridge_sum sum = sum_ridge(&job->matrix, &moved, job->correlation);
            if (score_of(sum) > best_score) {
                best_score = score_of(sum);
                best = trial;
                climb->sum = sum;
            }
        }
        climb->ridge = move_ridge(climb, best, step);
        step = fminf(best == 13 ? step / 2 : step, climb->ridge.width / 2);
    }
}
OZ_CPU_TASK(climb_ridge)

void oz_cpu_climb(oz_backend *backend, const oz_matrix *matrix, oz_correlation correlation,
                  oz_buffer *climbs, uint32_t count)
{
    ridge_job job = {oz_cpu_matrix_of(matrix), correlation, NULL, count, oz_cpu_data(climbs)};
    oz_cpu_run(backend, &climb_ridge_task, &job, count);
}

static float marked(oz_cpu_row row, size_t bin, oz_mark mark)
{
    const float value = row.values[bin];
    if (mark == OZ_ERASE && !signbit(value))
        return -(row.gain * row.level[bin]);
    return copysignf(value, mark == OZ_SHOW ? 1 : -1);
}

void oz_cpu_mark(oz_backend *backend, const oz_matrix *matrix, const oz_buffer *ridges,
                 uint32_t count, oz_mark mark, oz_buffer *values)
{
    if (oz_cpu_failed(backend))
        return;
    const oz_cpu_matrix view = oz_cpu_matrix_of(matrix);
    float *cells = oz_cpu_data(values);
    const oz_ridge *first = oz_cpu_data(ridges);
    for (const oz_ridge *ridge = first; ridge < first + count; ridge++) {
        for (size_t r = ridge->row; r < ridge->row + ridge->rows; r++) {
            const oz_cpu_row row = oz_cpu_row_of(&view, r);
            const cover part = cover_of(ridge, r, view.bins);
            for (int64_t bin = part.first; bin <= part.last; bin++)
                cells[r * view.bins + (size_t)bin] = marked(row, (size_t)bin, mark);
        }
    }
}
