#include "search/drift/ridge.h"

#include <math.h>

enum {
    LEAST_STRIPS = 4
};

oz_ridge oz_widen_ridge(oz_ridge ridge, double bins)
{
    ridge.low -= (float)bins;
    ridge.width += (float)(2 * bins);
    return ridge;
}

oz_ridge oz_turn_ridge(oz_ridge ridge, double slope)
{
    ridge.low += (float)((ridge.slope - slope) * oz_ridge_middle_row(&ridge));
    ridge.slope = (float)slope;
    return ridge;
}

double oz_strip_width(const oz_ridge *ridge)
{
    return fmaxf(fabsf(ridge->slope), 2);
}

uint32_t oz_strip_count(const oz_ridge *ridge)
{
    const uint32_t strips = (uint32_t)(ridge->width / oz_strip_width(ridge));
    return strips < LEAST_STRIPS ? 0 : strips;
}

oz_ridge oz_strip_of(const oz_ridge *ridge, uint32_t index)
{
    const uint32_t count = oz_strip_count(ridge);
    oz_ridge strip = *ridge;
    strip.width /= (float)count;
    strip.low += (float)index * strip.width;
    return strip;
}

double oz_ridge_gap(const oz_ridge *a, const oz_ridge *b, double row)
{
    return fabs(oz_ridge_centre(a, row) - oz_ridge_centre(b, row)) - (a->width + b->width) / 2.0;
}

bool oz_ridges_overlap(const oz_ridge *a, const oz_ridge *b)
{
    const double first = OZ_MAX(a->row, b->row);
    const double last = OZ_MIN(a->row + a->rows, b->row + b->rows) - 1.0;
    const double early = oz_ridge_centre(a, first) - oz_ridge_centre(b, first);
    const double late = oz_ridge_centre(a, last) - oz_ridge_centre(b, last);
    const double reach = (a->width + b->width) / 2.0;
    return first <= last && OZ_MIN(early, late) < reach && OZ_MAX(early, late) > -reach;
}

oz_bin_run oz_ridge_zones(const oz_ridge *ridge, uint32_t zones)
{
    const double middle = oz_ridge_centre(ridge, oz_ridge_middle_row(ridge));
    const double reach = (fabsf(ridge->slope) * (ridge->rows - 1.0) + ridge->width) / 2 + 1;
    const double first = (middle - reach) / (1 << OZ_ZONE_BITS);
    const double last = (middle + reach) / (1 << OZ_ZONE_BITS);
    return (oz_bin_run){(uint32_t)OZ_CLAMP(first, 0, zones - 1),
                        (uint32_t)OZ_CLAMP(last, 0, zones - 1) + 1};
}

bool oz_index_add(oz_ridge_index *index, const oz_ridge *ridge, uint32_t item)
{
    const oz_bin_run zones = oz_ridge_zones(ridge, index->zones);
    if (!index->heads)
        index->heads = calloc(index->zones, sizeof *index->heads);
    if (!index->heads || !OZ_RESERVE(&index->links, index->links.count + zones.end - zones.first))
        return false;
    for (uint32_t zone = zones.first; zone < zones.end; zone++) {
        index->links.items[index->links.count++] = (oz_zone_link){item, index->heads[zone]};
        index->heads[zone] = (uint32_t)index->links.count;
    }
    return true;
}

int64_t oz_index_find(const oz_ridge_index *index, const oz_ridge *ridge, oz_item_test *test,
                      const void *context)
{
    const oz_bin_run zones = oz_ridge_zones(ridge, index->zones);
    for (uint32_t zone = zones.first; index->heads && zone < zones.end; zone++) {
        for (uint32_t next = index->heads[zone]; next;) {
            const oz_zone_link *link = &index->links.items[next - 1];
            if (test(context, link->item, ridge))
                return link->item;
            next = link->next;
        }
    }
    return -1;
}

void oz_index_free(oz_ridge_index *index)
{
    free(index->heads);
    free(index->links.items);
    *index = (oz_ridge_index){.zones = index->zones};
}
