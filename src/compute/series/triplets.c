#include <math.h>

#include "compute/series/marks.h"

typedef struct {
    oz_finder *finder;
    const oz_series *series;
    double threshold;
    oz_triplet_fn *visit;
    void *context;
} search;

/* The end of the run of high points that follows `point`. */
static uint32_t next_low(const search *s, const oz_sighting *sighting, uint32_t point)
{
    do
        point++;
    while (point < sighting->count && sighting->points[point] >= s->threshold);
    return point;
}

static bool visit_couple(const search *s, const oz_sighting *sighting, uint32_t first,
                         uint32_t last)
{
    const double *z = sighting->points;
    const uint32_t lower = (first + last) / 2;
    oz_triplet triplet = {.first = first, .last = last, .peak = fmax(z[first], z[last])};
    for (triplet.middle = lower; triplet.middle <= (first + last + 1) / 2; triplet.middle++) {
        if (z[triplet.middle] < s->threshold || next_low(s, sighting, lower) >= last)
            continue;
        triplet.peak = fmax(triplet.peak, z[triplet.middle]);
        if (!s->visit(s->context, sighting, &triplet))
            return false;
    }
    return true;
}

static bool examine(void *context, oz_record mark)
{
    const search *s = context;
    oz_sighting sighting;
    if (!oz_sight(s->finder, s->series, mark.index, &sighting))
        return true;
    uint32_t *highs = s->finder->highs;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sighting.count; i++)
        if (sighting.points[i] >= s->threshold)
            highs[count++] = i;
    for (uint32_t a = 0; a < count; a++) {
        const uint32_t low = next_low(s, &sighting, highs[a]);
        for (uint32_t b = a + 1; b < count && low < sighting.count; b++)
            if (low < (highs[a] + highs[b]) / 2 && !visit_couple(s, &sighting, highs[a], highs[b]))
                return false;
    }
    return true;
}

ozma_status oz_find_triplets(oz_finder *finder, const oz_series *series, double threshold,
                             oz_triplet_fn *visit, void *context)
{
    oz_backend *backend = finder->backend;
    if (!oz_finder_takes(finder, series, UINT32_MAX))
        return backend->error.status;
    search s = {finder, series, threshold, visit, context};
    backend->series->screen_triplets(backend, series, (float)threshold, finder->marks);
    return oz_visit_marks(finder, series, examine, &s);
}
