#include "compute/sweep.h"

#include <string.h>

#include "compute/cpu/cpu.h"
#include "core/numbers.h"

enum {
    RUN_BINS = 1024, /* looked at one by one only if some cell is bright */
    BLOCK = 64,      /* sums side by side, which stay in registers */
    TASK_BLOCKS = 16
};

/* ---- Flattening ---- */

typedef struct {
    oz_dechirped from;
    oz_stack_shape shape;
    const float *values, *gains, *level, *penalties;
    const int32_t *shifts;
    float *powers;
    ptrdiff_t margin;
} flatten_job;

OZ_INLINE float power_of(float value, float gain, float level, float penalty)
{
    const float power = value / (gain * level);
    return penalty > 1 ? OZ_BLANK_POWER : power < OZ_HIGHEST_POWER ? power : OZ_HIGHEST_POWER;
}

static ptrdiff_t wrapped(ptrdiff_t bin, ptrdiff_t bins)
{
    return (bin % bins + bins) % bins;
}

/* `line` counts through the rows of all rates. */
static float power_at(const flatten_job *job, size_t line, ptrdiff_t bin)
{
    const ptrdiff_t bins = job->from.bins;
    const ptrdiff_t home = bin + job->shifts[line];
    const float gain = job->gains[line % job->shape.rows];
    if (home < 0 || home >= bins || gain == 0 ||
        (!job->from.is_circular && (bin < 0 || bin >= bins)))
        return OZ_BLANK_POWER;
    return power_of(job->values[(ptrdiff_t)line * bins + wrapped(bin, bins)], gain,
                    job->level[home], job->penalties[home]);
}

static bool is_alone(const flatten_job *job, size_t line, ptrdiff_t bin, float power)
{
    const size_t row = line % job->shape.rows;
    const bool has_earlier = row >= OZ_COMPANY_ROWS;
    const bool has_later = row + OZ_COMPANY_ROWS < job->shape.rows;
    const float least = (power - 1) * OZ_COMPANY_SHARE;
    for (ptrdiff_t near = bin - OZ_COMPANY_ROWS; near <= bin + OZ_COMPANY_ROWS; near++) {
        if ((has_earlier && power_at(job, line - OZ_COMPANY_ROWS, near) - 1 > least) ||
            (has_later && power_at(job, line + OZ_COMPANY_ROWS, near) - 1 > least))
            return false;
    }
    return has_earlier || has_later;
}

/* `count` bins from `first` on, which lie in the band and do not wrap. */
OZ_INLINE void flatten_run(const flatten_job *job, size_t line, ptrdiff_t first, ptrdiff_t count,
                           float *restrict powers)
{
    const ptrdiff_t bins = job->from.bins;
    const float *values = job->values + (ptrdiff_t)line * bins + wrapped(first, bins);
    const float *level = job->level + (first + job->shifts[line]);
    const float *penalties = job->penalties + (first + job->shifts[line]);
    const float gain = job->gains[line % job->shape.rows];
    const float bright = job->from.bright;
    int any_bright = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        powers[i] = power_of(values[i], gain, level[i], penalties[i]);
        any_bright |= powers[i] > bright;
    }
    for (ptrdiff_t i = 0; any_bright && i < count; i++) {
        if (powers[i] > bright && is_alone(job, line, first + i, powers[i]))
            powers[i] = OZ_BLANK_POWER;
    }
}

OZ_INLINE void blank(float *powers, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        powers[i] = OZ_BLANK_POWER;
}

OZ_INLINE void flatten_row(void *context, size_t line, unsigned worker)
{
    (void)worker;
    const flatten_job *job = context;
    const ptrdiff_t bins = job->from.bins;
    const ptrdiff_t columns_end = job->shape.columns - job->margin;
    const ptrdiff_t lowest = job->from.is_circular ? -job->margin : 0;
    const ptrdiff_t highest = job->from.is_circular ? columns_end : bins;
    const ptrdiff_t first = OZ_CLAMP(-job->shifts[line], lowest, highest);
    const bool is_dead = job->gains[line % job->shape.rows] == 0;
    const ptrdiff_t end = is_dead ? first : OZ_CLAMP(bins - job->shifts[line], first, highest);
    float *powers = job->powers + line * job->shape.columns + job->margin;
    blank(powers - job->margin, job->margin + first);
    for (ptrdiff_t bin = first, count = 0; bin < end; bin += count) {
        count = OZ_MIN(OZ_MIN(end - bin, RUN_BINS), bins - wrapped(bin, bins));
        flatten_run(job, line, bin, count, powers + bin);
    }
    blank(powers + end, columns_end - end);
}
OZ_CPU_TASK(flatten_row)

static void flatten(oz_backend *backend, const oz_dechirped *from, oz_stack_shape shape,
                    oz_buffer *powers)
{
    if (oz_cpu_failed(backend))
        return;
    flatten_job job = {.from = *from,
                       .shape = shape,
                       .values = oz_cpu_data(from->values),
                       .gains = (const float *)oz_cpu_data(from->gains) + from->first_row,
                       .level = oz_cpu_data(from->level),
                       .penalties = oz_cpu_data(from->penalties),
                       .shifts = oz_cpu_data(from->shifts),
                       .powers = oz_cpu_data(powers),
                       .margin = (shape.columns - from->bins) / 2};
    oz_cpu_run(backend, &flatten_row_task, &job, (size_t)shape.rates * shape.rows);
}

/* ---- Paths ---- */

typedef struct {
    oz_stack_shape shape;
    const float *powers;
    const int32_t *offsets;
    size_t paths, reach, rate_tasks;
    float bar;
    float *heights, *choices;
} path_job;

/* Left to itself, the compiler pairs the rows and gives up the vectors. */
OZ_INLINE void sum_block(const float *start, const int32_t *offsets, size_t rows, size_t columns,
                         float *sums)
{
    typedef float octet __attribute__((vector_size(32), aligned(4), may_alias));
    octet totals[BLOCK / 8] = {0};
    for (size_t row = 0; row < rows; row++) {
        const octet *cells = (const octet *)(start + row * columns + offsets[row]);
#pragma GCC unroll 8
        for (size_t i = 0; i < BLOCK / 8; i++)
            totals[i] += cells[i];
    }
    memcpy(sums, totals, sizeof totals);
}

OZ_INLINE void sweep_block(const path_job *job, size_t rate, size_t column, size_t count)
{
    const size_t rows = job->shape.rows;
    const size_t columns = job->shape.columns;
    const float *start = job->powers + rate * rows * columns + column;
    float best[BLOCK] = {0};
    float choices[BLOCK] = {0};
    for (size_t path = 0; path < job->paths; path++) {
        const int32_t *offsets = job->offsets + path * rows;
        float sums[BLOCK] = {0};
        if (count == BLOCK)
            sum_block(start, offsets, rows, columns, sums);
        for (size_t row = 0; count < BLOCK && row < rows; row++) {
            const float *cells = start + row * columns + offsets[row];
            for (size_t i = 0; i < count; i++)
                sums[i] += cells[i];
        }
        for (size_t i = 0; i < count; i++) {
            choices[i] = sums[i] > best[i] ? (float)path : choices[i];
            best[i] = sums[i] > best[i] ? sums[i] : best[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        job->heights[rate * columns + column + i] = best[i] > job->bar ? best[i] - job->bar : 0;
        job->choices[rate * columns + column + i] = choices[i];
    }
}

static void clear_ends(float *row, size_t columns, size_t reach)
{
    for (size_t i = 0; i < OZ_MIN(reach, columns); i++)
        row[i] = row[columns - 1 - i] = 0;
}

OZ_INLINE void sweep_blocks(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const path_job *job = context;
    const size_t rate = task / job->rate_tasks;
    const size_t first = job->reach + task % job->rate_tasks * TASK_BLOCKS * BLOCK;
    const size_t columns = job->shape.columns;
    const size_t end =
        OZ_MIN(first + (size_t)TASK_BLOCKS * BLOCK, columns - OZ_MIN(job->reach, columns));
    if (first == job->reach) {
        clear_ends(job->heights + rate * columns, columns, job->reach);
        clear_ends(job->choices + rate * columns, columns, job->reach);
    }
    size_t column = first;
    for (; column + BLOCK <= end; column += BLOCK)
        sweep_block(job, rate, column, BLOCK);
    if (column < end)
        sweep_block(job, rate, column, end - column);
}
OZ_CPU_TASK(sweep_blocks)

static void best_paths(oz_backend *backend, const oz_buffer *powers, oz_stack_shape shape,
                       const oz_buffer *offsets, uint32_t paths, uint32_t reach, float bar,
                       oz_buffer *heights, oz_buffer *choices)
{
    if (oz_cpu_failed(backend))
        return;
    const size_t inner = shape.columns - OZ_MIN(2 * (size_t)reach, shape.columns);
    path_job job = {.shape = shape,
                    .powers = oz_cpu_data(powers),
                    .offsets = oz_cpu_data(offsets),
                    .paths = paths,
                    .reach = reach,
                    .rate_tasks = inner / TASK_BLOCKS / BLOCK + 1,
                    .bar = bar,
                    .heights = oz_cpu_data(heights),
                    .choices = oz_cpu_data(choices)};
    oz_cpu_run(backend, &sweep_blocks_task, &job, shape.rates * job.rate_tasks);
}

const oz_sweep_ops oz_cpu_sweep_ops = {flatten, best_paths};
