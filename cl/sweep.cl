/* Sums along straight paths through dechirped rows: the kernels' side of src/compute/sweep.h. */

#define BLANK_POWER 1.0f
#define HIGHEST_POWER 1e30f
#define COMPANY_ROWS 2
#define COMPANY_SHARE (1.0f / 3)

typedef struct {
    global const float *values, *gains, *level, *penalties;
    global const int *shifts;
    int bins;
    uint rows, is_circular;
} dechirped;

/* `line` counts through the rows of all rates. */
float power_at(const dechirped *from, uint line, int bin)
{
    int bins = from->bins;
    int home = bin + from->shifts[line];
    float gain = from->gains[line % from->rows];
    bool wraps = bin < 0 || bin >= bins;
    if (home < 0 || home >= bins || gain == 0.0f || (wraps && !from->is_circular) ||
        from->penalties[home] > 1.0f)
        return BLANK_POWER;
    if (wraps)
        bin = (bin % bins + bins) % bins;
    float power = from->values[line * bins + bin] / (gain * from->level[home]);
    return power < HIGHEST_POWER ? power : HIGHEST_POWER;
}

bool is_alone(const dechirped *from, uint line, int bin, float power)
{
    uint row = line % from->rows;
    bool has_earlier = row >= COMPANY_ROWS;
    bool has_later = row + COMPANY_ROWS < from->rows;
    float least = (power - 1.0f) * COMPANY_SHARE;
    for (int beside = bin - COMPANY_ROWS; beside <= bin + COMPANY_ROWS; beside++) {
        if ((has_earlier && power_at(from, line - COMPANY_ROWS, beside) - 1.0f > least) ||
            (has_later && power_at(from, line + COMPANY_ROWS, beside) - 1.0f > least))
            return false;
    }
    return has_earlier || has_later;
}

/* One work-item a cell. */
kernel void flatten(global const float *restrict values, global const int *restrict shifts,
                    int bins, uint is_circular, global const float *restrict gains, uint first_row,
                    global const float *restrict level, global const float *restrict penalties,
                    float bright, uint rates, uint rows, uint columns,
                    global float *restrict powers)
{
    uint cell = get_global_id(0);
    if (cell >= rates * rows * columns)
        return;
    const dechirped from = {values, gains + first_row, level, penalties, shifts, bins,
                            rows,   is_circular};
    uint line = cell / columns;
    int bin = (int)(cell % columns) - ((int)columns - bins) / 2;
    float power = power_at(&from, line, bin);
    powers[cell] = power > bright && is_alone(&from, line, bin, power) ? BLANK_POWER : power;
}

/* One work-item for each rate and column. Neighbours read neighbouring cells, and each path reads
 * nearly those of the one before, so the cache serves them. */
kernel void best_paths(global const float *restrict powers, uint rates, uint rows, uint columns,
                       global const int *restrict offsets, uint paths, uint reach, float bar,
                       global float *restrict heights, global float *restrict choices)
{
    uint item = get_global_id(0);
    if (item >= rates * columns)
        return;
    uint column = item % columns;
    uint start = item / columns * rows * columns + column;
    bool is_inside = column >= reach && column + reach < columns;
    float best = 0.0f;
    uint choice = 0;
    for (uint path = 0; is_inside && path < paths; path++) {
        float sum = 0.0f;
        for (uint row = 0; row < rows; row++)
            sum += powers[start + row * columns + offsets[path * rows + row]];
        choice = sum > best ? path : choice;
        best = fmax(best, sum);
    }
    heights[item] = fmax(best - bar, 0.0f);
    choices[item] = (float)choice;
}
