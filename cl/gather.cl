/* Copies segments out of a series. A work-item takes eight points. Needs series.cl. */

kernel void gather_segments(SERIES_PARAMETERS, uint first_number, uint count, uint pitch,
                            global float *restrict points)
{
    const matrix m = MATRIX;
    const uint step = (pitch + 7) / 8;
    const uint index = get_global_id(0) / step, first = get_global_id(0) % step;
    if (index >= count)
        return;
    const uint number = first_number + index, row = number / s.segments;
    const line l =
        line_of(m, plane_pitch, &s, row / s.bins, s.first_bin + row % s.bins, number % s.segments);
    const float8 z = read_points(&l, first, step);
#define PUT(i)                    \
    if (first + i * step < pitch) \
        points[index * pitch + first + i * step] = z.s##i;
    FOR_EIGHT(PUT)
}
