/* The kernels' side of src/compute/series.h. A group takes a tile: one segment of a few
 * neighbouring bins, whose number is a power of two and no more than the group's size.
 * Needs matrix.cl. */

typedef struct {
    uint first_bin, bins;
    uint sum_rows;
    uint points, stride, segments;
    uint last_start;
    uint tile_bins;
} series;

#define SERIES_PARAMETERS MATRIX_PARAMETERS, ulong plane_pitch, series s
#define MARK_PARAMETERS global uint *restrict marks, global uint *restrict any_mark

/* One segment of one bin. */
typedef struct {
    matrix m; /* its values start at the plane */
    uint bin, first_row, sum_rows;
    uint points; /* 0 if the bin is not searched */
    uint number;
} line;

line line_of(matrix m, ulong plane_pitch, const series *s, uint plane, uint bin, uint segment)
{
    const bool is_searched = bin - s->first_bin < s->bins;
    m.values += plane * plane_pitch;
    const line l = {m,
                    is_searched ? bin : s->first_bin,
                    (uint)min((ulong)segment * s->stride, (ulong)s->last_start) * s->sum_rows,
                    s->sum_rows,
                    is_searched ? s->points : 0,
                    (plane * s->bins + bin - s->first_bin) * s->segments + segment};
    return l;
}

/* Tiles start at multiples of their width, so that their reads are aligned. */
line tile_line(matrix m, ulong plane_pitch, const series *s, uint tile, uint bin_in_tile)
{
    const uint skipped = s->first_bin / s->tile_bins;
    const uint across = (s->first_bin + s->bins - 1) / s->tile_bins + 1 - skipped;
    const uint strip = tile / across;
    return line_of(m, plane_pitch, s, strip / s->segments,
                   (skipped + tile % across) * s->tile_bins + bin_in_tile, strip % s->segments);
}

/* Kahan's sum: `lost` carries what rounding has dropped. */
#define ADD_CAREFULLY(type, sum, lost, value) \
    do {                                      \
        const type term = (value) + lost;     \
        const type next = sum + term;         \
        lost = term - (next - sum);           \
        sum = next;                           \
    } while (0)

#define EIGHT_OF(array, at)                                                                      \
    (float8)(array[at.s0], array[at.s1], array[at.s2], array[at.s3], array[at.s4], array[at.s5], \
             array[at.s6], array[at.s7])

/* Eight points, `step` apart, so that eight reads are under way at once. 0 beyond the segment. */
float8 read_points(const line *l, uint first, uint step)
{
    const uint8 points = first + step * (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
    const int8 exists = points < (uint8)l->points;
    uint8 rows = l->first_row + (points & as_uint8(exists)) * l->sum_rows;
    float8 sum = 0.0f, lost = 0.0f;
    for (uint i = 0; i < l->sum_rows; i++, rows += 1) {
        const uint8 cells = rows * l->m.bins + l->bin;
        float8 power = EIGHT_OF(l->m.values, cells);
        if (l->m.gains || l->m.level) {
            const float8 gains = l->m.gains ? EIGHT_OF(l->m.gains, rows) : (float8)1.0f;
            power = select(power / (gains * bin_level(&l->m, l->bin)), (float8)1.0f, gains == 0.0f);
        }
        ADD_CAREFULLY(float8, sum, lost, power);
    }
    return select((float8)0.0f, sum, exists);
}

float sum_of_4(float4 v)
{
    return (v.x + v.y) + (v.z + v.w);
}

float highest_of_4(float4 v)
{
    return fmax(fmax(v.x, v.y), fmax(v.z, v.w));
}

#define FOR_EIGHT(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)

/* Each work-item reads its share of its own line, and returns the highest point of that. The group
 * leaves each bin's mean at the start of `means`, which has a float for each work-item. If `keeps`,
 * it also leaves the points in `tile`, the bins of each together. */
float survey_tile(const line *l, const series *s, local float *means, bool keeps, local float *tile)
{
    const uint item = get_local_id(0), items = get_local_size(0), step = items / s->tile_bins;
    float sum = 0.0f, lost = 0.0f, highest = 0.0f;
    for (uint first = item / s->tile_bins, at = item; first < s->points;
         first += 8 * step, at += 8 * items) {
        const float8 z = read_points(l, first, step);
        ADD_CAREFULLY(float, sum, lost, sum_of_4(z.lo + z.hi));
        highest = fmax(highest, highest_of_4(fmax(z.lo, z.hi)));
#define KEEP(i)                                \
    if (keeps && first + i * step < s->points) \
        tile[at + i * items] = z.s##i;
        FOR_EIGHT(KEEP)
    }
    means[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < s->tile_bins) {
        for (uint other = item + s->tile_bins; other < items; other += s->tile_bins)
            sum += means[other];
        means[item] = sum / s->points;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return highest;
}

/* Positive floats are ordered as their bits are. */
void raise_mark(MARK_PARAMETERS, uint index, float value)
{
    if (atomic_max(&marks[index], as_uint(value)) == 0)
        atomic_max(any_mark, 1);
}
