#include "detectors/field.h"

#include <math.h>
#include <stdlib.h>

static const double noise = 3e-4;

field field_of_noise(field_shape shape, uint64_t seed)
{
    const uint32_t stride = (shape.points + 1) / 2, columns = shape.bins + 3;
    const uint32_t points = shape.points + (shape.segments - 1) * stride - (shape.segments > 1);
    const uint32_t rows = (points + 1) * shape.sum_rows - 1;
    field f = {.series = {.matrix = {.rows = rows, .bins = columns},
                          .planes = shape.planes,
                          .pitch = (size_t)rows * columns + 5,
                          .first_bin = 1,
                          .bins = shape.bins,
                          .sum_rows = shape.sum_rows,
                          .points = shape.points,
                          .stride = stride,
                          .segments = shape.segments}};
    f.values = test_memory(shape.planes * f.series.pitch * sizeof(float));
    if (shape.is_levelled) {
        f.gains = test_memory(rows * sizeof(float));
        f.level = test_memory(columns * sizeof(float));
        for (uint32_t row = 0; row < rows; row++)
            f.gains[row] = row == 2 ? 0 : (float)(0.5 + test_uniform(&seed));
        for (uint32_t bin = 0; bin < columns; bin++)
            f.level[bin] = (float)(noise * (0.5 + test_uniform(&seed)));
    }
    for (size_t i = 0; i < shape.planes * f.series.pitch; i++) {
        const size_t row = i % f.series.pitch / columns, bin = i % f.series.pitch % columns;
        if (row >= rows || bin < 1 || bin > shape.bins)
            f.values[i] = NAN;
        else
            f.values[i] = (float)(-log(test_uniform(&seed)) *
                                  (f.gains ? f.gains[row] * f.level[bin] : noise));
    }
    return f;
}

typedef struct {
    float *values;
    uint32_t bin, first_point;
} place;

static place place_of(const field *f, uint32_t number)
{
    const oz_series *s = &f->series;
    const uint32_t segment = number % s->segments, all = s->matrix.rows / s->sum_rows;
    return (place){f->values + number / (s->segments * s->bins) * s->pitch,
                   1 + number / s->segments % s->bins,
                   segment + 1 < s->segments ? segment * s->stride : all - s->points};
}

void field_add(field *f, uint32_t number, uint32_t point, double power)
{
    const place at = place_of(f, number);
    for (uint32_t i = 0; i < f->series.sum_rows; i++) {
        const size_t row = (at.first_point + point) * f->series.sum_rows + i;
        at.values[row * f->series.matrix.bins + at.bin] +=
            (float)(power * (f->gains ? f->gains[row] * f->level[at.bin] : noise));
    }
}

void field_upload(field *f)
{
    oz_matrix *matrix = &f->series.matrix;
    matrix->values = test_upload(f->values, f->series.planes * f->series.pitch * sizeof(float));
    matrix->gains = test_upload(f->gains, matrix->rows * sizeof(float));
    matrix->level = test_upload(f->level, matrix->bins * sizeof(float));
}

oz_finder *field_finder(oz_backend *backend, const field *f, bool folds)
{
    const oz_finder_limits limits = {oz_segment_count(&f->series), f->series.points,
                                     folds ? f->series.points : 0};
    const uint64_t before = backend->statistics.device_bytes;
    oz_finder *finder = oz_finder_create(backend, limits);
    ck_assert_msg(finder, "%s", backend->error.message);
    ck_assert_uint_eq(backend->statistics.device_bytes - before, oz_finder_bytes(backend, limits));
    return finder;
}

double field_segment(const field *f, uint32_t number, double *points)
{
    const oz_series *s = &f->series;
    const place at = place_of(f, number);
    double mean = 0;
    for (uint32_t point = 0; point < s->points; point++) {
        points[point] = 0;
        for (uint32_t i = 0; i < s->sum_rows; i++) {
            const size_t row = (at.first_point + point) * s->sum_rows + i;
            const double value = at.values[row * s->matrix.bins + at.bin];
            if (f->gains)
                points[point] += f->gains[row] == 0 ? 1 : value / f->gains[row] / f->level[at.bin];
            else
                points[point] += value;
        }
        mean += points[point] / s->points;
    }
    for (uint32_t point = 0; point < s->points; point++)
        points[point] /= mean;
    return mean;
}

uint32_t field_check_sighting(const field *f, const oz_sighting *sighting)
{
    const oz_series *s = &f->series;
    const oz_segment at = sighting->place;
    const uint32_t number = (at.plane * s->bins + at.bin - 1) * s->segments + at.segment;
    double *points = calloc(s->points, sizeof *points);
    if (!points)
        abort();
    double worst = fabs(sighting->mean / field_segment(f, number, points) - 1);
    for (uint32_t i = 0; i < s->points; i++)
        worst = fmax(worst, fabs(sighting->points[i] - points[i]) / (1 + points[i]));
    free(points);
    if (!(worst < 1e-6) || sighting->count != s->points ||
        at.first_point != place_of(f, number).first_point)
        ck_abort_msg("segment %u is not as it was given: out by %g", number, worst);
    return number;
}
