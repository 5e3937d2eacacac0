#include <math.h>
#include <stdlib.h>

#include "compute/series/marks.h"
#include "core/error.h"

struct oz_shape {
    oz_backend *backend;
    oz_buffer *floats;
    uint32_t points;
    double values[];
};

oz_shape *oz_shape_create(oz_backend *backend, const double *values, uint32_t points)
{
    if (points > OZ_MAX_GAUSSIAN_POINTS) {
        oz_set_error(&backend->error, OZMA_ERROR_MEMORY,
                     "a Gaussian's profile has %u points, but the limit is %u", points,
                     OZ_MAX_GAUSSIAN_POINTS);
        return NULL;
    }
    oz_shape *shape = malloc(sizeof *shape + points * sizeof *values);
    if (!shape) {
        (void)oz_out_of_memory(&backend->error);
        return NULL;
    }
    float floats[OZ_MAX_GAUSSIAN_POINTS];
    for (uint32_t i = 0; i < points; i++) {
        shape->values[i] = values[i];
        floats[i] = (float)values[i];
    }
    shape->backend = backend;
    shape->points = points;
    shape->floats = backend->memory->allocate(backend, points * sizeof(float));
    if (!shape->floats) {
        free(shape);
        return NULL;
    }
    backend->memory->write(backend, shape->floats, 0, floats, points * sizeof(float));
    return shape;
}

void oz_shape_destroy(oz_shape *shape)
{
    if (shape)
        shape->backend->memory->release(shape->backend, shape->floats);
    free(shape);
}

static uint32_t distance(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

static oz_gaussian fit_height(const oz_gaussian_rule *rule, const double *points, uint32_t centre)
{
    double near = 0, weights = 0, far = 0, far_count = 0;
    for (uint32_t i = 0; i < rule->shape->points; i++) {
        const uint32_t away = distance(i, centre);
        if (away <= rule->reach) {
            near += rule->shape->values[away] * points[i];
            weights += rule->shape->values[away];
        } else if (away - rule->reach > rule->reach) {
            far += points[i];
            far_count++;
        }
    }
    const double baseline = far / far_count;
    return (oz_gaussian){centre, baseline, near / weights - baseline, NAN, NAN};
}

static void fit_misfits(const oz_gaussian_rule *rule, const double *points, oz_gaussian *fit)
{
    if (!(fit->baseline > 0))
        return;
    const uint32_t count = rule->shape->points;
    const double height = fit->amplitude / fit->baseline;
    double misfit = 0, flat_misfit = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double rise = height * rule->shape->values[distance(i, fit->centre)];
        const double variance = 1 + 2 * sqrt(fmax(rise, 0));
        const double seen = points[i] / fit->baseline - 1;
        misfit += (seen - rise) * (seen - rise) / variance;
        flat_misfit += seen * seen / variance;
    }
    fit->misfit = misfit * rule->weight / count;
    fit->flat_misfit = flat_misfit * rule->weight / count;
}

oz_gaussian oz_fit_gaussian(const oz_gaussian_rule *rule, const double *points, uint32_t centre)
{
    oz_gaussian fit = fit_height(rule, points, centre);
    fit_misfits(rule, points, &fit);
    return fit;
}

/* The misfits are squared distances of the points from the model and from a flat line. By the
 * triangle inequality, a model that is too near the flat line cannot pass on both. */
static double height_needed(const oz_gaussian_rule *rule)
{
    const double gap = sqrt(rule->least_flat_misfit) - sqrt(rule->most_misfit);
    if (!(gap > 0))
        return 0;
    const oz_shape *shape = rule->shape;
    double too_low = 0;
    for (int bit = 3; bit >= -5; bit--) {
        const double height = too_low + ldexp(1, bit);
        double sum = 0;
        for (uint32_t away = 0; away < shape->points; away++) {
            const double rise = height * shape->values[away];
            sum += (away ? 2 : 1) * rise * rise / (1 + 2 * sqrt(rise));
        }
        if (sum * rule->weight / shape->points < gap * gap)
            too_low = height;
    }
    return too_low;
}

typedef struct {
    oz_finder *finder;
    const oz_series *series;
    const oz_gaussian_rule *rule;
    oz_gaussian_fn *visit;
    void *context;
} search;

static bool examine(void *context, oz_record mark)
{
    const search *s = context;
    const oz_gaussian_rule *rule = s->rule;
    oz_sighting sighting;
    if (mark.power < rule->least_flat_misfit ||
        !oz_sight(s->finder, s->series, mark.index, &sighting))
        return true;
    double highest = 0;
    for (uint32_t i = 0; i < sighting.count; i++)
        highest = fmax(highest, sighting.points[i]);
    for (uint32_t i = 0; i < rule->centres && highest > rule->least_point; i++) {
        oz_gaussian fit = fit_height(rule, sighting.points, rule->first_centre + i);
        if (!(fit.amplitude >= rule->least_height * fit.baseline))
            continue;
        fit_misfits(rule, sighting.points, &fit);
        if (fit.misfit <= rule->most_misfit && fit.flat_misfit >= rule->least_flat_misfit &&
            !s->visit(s->context, &sighting, &fit))
            return false;
    }
    return true;
}

ozma_status oz_find_gaussians(oz_finder *finder, const oz_series *series,
                              const oz_gaussian_rule *rule, oz_gaussian_fn *visit, void *context)
{
    oz_backend *backend = finder->backend;
    if (rule->centres == 0 || !oz_finder_takes(finder, series, rule->shape->points))
        return backend->error.status;
    const oz_gaussian_test test = {
        .reach = OZ_MIN(rule->reach, series->points),
        .first_centre = rule->first_centre,
        .centres = rule->centres,
        .weight = (float)rule->weight,
        .least_point = (float)rule->least_point,
        .least_height = (float)fmax(rule->least_height, height_needed(rule)),
        .most_misfit = (float)rule->most_misfit,
        .least_flat_misfit = (float)rule->least_flat_misfit,
    };
    search s = {finder, series, rule, visit, context};
    backend->series->screen_gaussians(backend, series, &test, rule->shape->floats, finder->marks);
    return oz_visit_marks(finder, series, examine, &s);
}
