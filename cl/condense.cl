/* Adds rows of power to the points of a series. A work-item takes one bin of one point.
 * Needs matrix.cl. */

kernel void condense_rows(MATRIX_PARAMETERS, global const float *restrict penalties, uint sum_rows,
                          uint first_row, float most, float level_scale,
                          global float *restrict points)
{
    const matrix m = MATRIX;
    const uint bin = get_global_id(0) % m.bins;
    const uint point = first_row / sum_rows + get_global_id(0) / m.bins;
    if (point > (first_row + m.rows - 1) / sum_rows)
        return;
    const uint first = max(point * sum_rows, first_row);
    const uint end = min((point + 1) * sum_rows, first_row + m.rows);
    const float level = bin_level(&m, bin), unit = level_scale > 0.0f ? level * level_scale : 1.0f;
    const float blank = level_scale > 0.0f ? 0.0f : 1.0f;
    const bool is_masked = penalties[bin] > 1.0f;
    float sum = first > point * sum_rows ? points[point * m.bins + bin] : 0.0f;
    for (uint row = first - first_row; row < end - first_row; row++) {
        const bool is_blank = is_masked || row_gain(&m, row) == 0.0f;
        sum += is_blank ? blank : fmin(cell_power(&m, row, bin), most) * unit;
    }
    points[point * m.bins + bin] = sum;
}
