/* The power of single bins against time, and screens for pulses, triplets and Gaussians in it.
 *
 * A screen marks every segment that may hold a signal, and few others. It is generous by more than
 * its rounding errors, so it loses nothing. series/finder.h then examines the marked segments. */
#ifndef OZMA_COMPUTE_SERIES_H
#define OZMA_COMPUTE_SERIES_H

#include "compute/matrix.h"
#include "core/numbers.h"

/* A point of a bin is the sum of its powers in `sum_rows` rows, where a dead row counts as 1.
 * Segment s is the `points` points from s * stride, or the last so many if it would run past the
 * end. Detectors take each segment relative to its own mean. No power is negative. */
typedef struct {
    oz_matrix matrix; /* the first plane; the others have the same gains and level */
    uint32_t planes;  /* such as chirp rates */
    size_t pitch;     /* floats from one plane to the next */
    uint32_t first_bin, bins;
    uint32_t sum_rows;
    uint32_t points, stride, segments;
} oz_series;

/* Segments are numbered by plane, then bin, then time. There are at most 2^28. */
typedef struct {
    uint32_t plane, bin;
    uint32_t segment, first_point;
} oz_segment;

static inline uint32_t oz_segment_count(const oz_series *series)
{
    return series->planes * series->bins * series->segments;
}

static inline uint32_t oz_segment_start(const oz_series *series, uint32_t segment)
{
    uint32_t last = series->matrix.rows / series->sum_rows - series->points;
    return (uint32_t)OZ_MIN((uint64_t)segment * series->stride, last);
}

static inline oz_segment oz_segment_at(const oz_series *series, uint32_t number)
{
    uint32_t segment = number % series->segments, line = number / series->segments;
    return (oz_segment){line / series->bins, series->first_bin + line % series->bins, segment,
                        oz_segment_start(series, segment)};
}

/* The floats of a buffer, as one segment. */
static inline oz_series oz_lone_segment(const oz_buffer *values, uint32_t points)
{
    return (oz_series){.matrix = {.values = values, .rows = points, .bins = 1},
                       .planes = 1,
                       .bins = 1,
                       .sum_rows = 1,
                       .points = points,
                       .segments = 1};
}

/* Row r of the matrix is added to point (first_row + r) / sum_rows, in order, and the first row of
 * a point overwrites it. No power counts for more than `most`. A cell is blank, and counts as 1, if
 * its row is dead or its bin's penalty exceeds 1. With a level_scale above 0, powers are multiplied
 * by that and by their level, and blank cells count as 0. */
typedef struct {
    oz_matrix matrix;           /* has a level */
    const oz_buffer *penalties; /* at least 1 each */
    uint32_t sum_rows, first_row;
    float most, level_scale;
} oz_condensing;

/* How many points it adds to. */
static inline uint32_t oz_condensed_points(const oz_condensing *c)
{
    return OZ_CEIL_DIV(c->first_row % c->sum_rows + c->matrix.rows, c->sum_rows);
}

/* Both start as zeros. A screen raises the float of each segment that it marks, and sets the
 * uint32_t `any` to 1. It writes nothing else, so quiet data cost no memory traffic. */
typedef struct {
    oz_buffer *values, *any;
} oz_marks;

/* The relative margins by which screens overestimate sums of powers, and sums of squares. */
#define OZ_SUM_MARGIN 0x1p-14F
#define OZ_FIT_MARGIN 0x1p-7F

/* ---- Folds ---- */

#define OZ_MAX_FOLD_POINTS 65536U
#define OZ_MAX_FOLD_TERMS 8U

/* Level 0 of a fold is floor(period) wide, and adds `terms` stretches of the segment, which start
 * at the multiples of the period, rounded. Each further level adds the last half of the one before
 * to its first half; the middle of an odd width is dropped. */
typedef struct {
    uint32_t step;  /* the period in 256ths of a point */
    uint32_t terms; /* at least 3 */
} oz_fold_period;

static inline uint32_t oz_fold_width(oz_fold_period period)
{
    return period.step >> 8;
}

static inline uint32_t oz_fold_offset(oz_fold_period period, uint32_t term)
{
    return (term * period.step + 128) >> 8;
}

/* A pass holds four levels in registers. Its last is the first of the next. */
static inline uint32_t oz_fold_passes(uint32_t levels)
{
    return OZ_MAX((levels + 1) / 3, 1);
}

/* A profile whose values are sums of n points, with the peak H and the threshold X, both in means,
 * has the score (H - n) / (X - n) and the excess (H - X) / n. The mark is no less than the highest
 * score, or with `by_excess` than 1 + the highest excess, if that exceeds `least`. */
typedef struct {
    const oz_buffer *periods;    /* oz_fold_period, whose stretches lie inside a segment */
    const oz_buffer *thresholds; /* four floats for each pass of each period; infinite if unused */
    uint32_t count, passes;
    uint32_t widest; /* of the periods */
    float least;     /* not negative */
    bool by_excess;
    bool by_period; /* of a single segment: one mark for each period */
} oz_fold_screen;

/* ---- Gaussians ---- */

#define OZ_MAX_GAUSSIAN_POINTS 1024U

/* At a centre c of a segment z, the baseline is the mean of the points more than 2 * reach away.
 * The amplitude is the mean of z - baseline within `reach`, weighted by the shape, and the height
 * is amplitude / baseline. The model is e[i] = 1 + height * shape[|i - c|], with the variance v[i]
 * = 1 + 2 sqrt(e[i] - 1). The misfit is `weight` times the mean of (z / baseline - e)^2 / v, and
 * the flat misfit is the same with 1 for e in the numerator. Points outside the segment are left
 * out.
 */
typedef struct {
    uint32_t reach;
    uint32_t first_centre, centres;
    float weight;
    float least_point;  /* in means: some point must exceed it */
    float least_height; /* not negative */
    float most_misfit, least_flat_misfit;
} oz_gaussian_test;

typedef struct oz_series_ops {
    /* `points` has rows as wide as the matrix's. */
    void (*condense)(oz_backend *, const oz_condensing *, oz_buffer *points);
    /* The points of `count` segments from the number `first`, `pitch` floats apart, with zeros
     * between. */
    void (*gather)(oz_backend *, const oz_series *, uint32_t first, uint32_t count, uint32_t pitch,
                   oz_buffer *points);
    /* Marks with 1. See oz_triplet. */
    void (*screen_triplets)(oz_backend *, const oz_series *, float threshold, oz_marks);
    /* `shape` has a float for each point. The mark is no less than the highest flat misfit among
     * the centres that pass. */
    void (*screen_gaussians)(oz_backend *, const oz_series *, const oz_gaussian_test *,
                             const oz_buffer *shape, oz_marks);
    /* In bytes, for segments of up to `points`. */
    size_t (*fold_scratch)(oz_backend *, uint32_t points);
    void (*screen_folds)(oz_backend *, const oz_series *, const oz_fold_screen *, oz_marks,
                         oz_buffer *scratch);
} oz_series_ops;

#endif
