/* What the native level operations share. They work on strips of bins, which vectorise. */
#ifndef OZMA_COMPUTE_CPU_LEVEL_H
#define OZMA_COMPUTE_CPU_LEVEL_H

#include <string.h>

#include "compute/cpu/cpu.h"
#include "compute/level.h"

enum {
    OZ_STRIP = OZ_FIT_BLOCK
};

typedef float oz_strip[OZ_STRIP];

void oz_cpu_row_gains(oz_backend *backend, const oz_buffer *means, const oz_buffer *health,
                      uint32_t rows, oz_grouping grouping, oz_gain_rule rule, const oz_gains *gains,
                      oz_buffer *totals, oz_buffer *scratch);
void oz_cpu_fit_level(oz_backend *backend, const oz_profile *profile, oz_sections sections,
                      const oz_buffer *penalties, const oz_fit_rule *rule, const oz_fit *fit,
                      oz_buffer *scratch);

/* Unlike fminf and fmaxf these are one instruction. Both give `b` if either is NaN. */
OZ_INLINE float oz_lower(float a, float b)
{
    return a < b ? a : b;
}

OZ_INLINE float oz_higher(float a, float b)
{
    return a > b ? a : b;
}

OZ_INLINE float oz_as_level(float value)
{
    return oz_lower(oz_higher(value, OZ_LEAST_LEVEL), FLT_MAX);
}

/* Copies `count` values from bin `first` on, mirroring the band at its ends. */
OZ_INLINE void oz_copy_mirrored(float *to, const float *from, uint32_t bins, int64_t first,
                                size_t count)
{
    if (first >= 0 && (size_t)first + count <= bins) {
        memcpy(to, from + first, count * sizeof *to);
        return;
    }
    const int64_t period = OZ_MAX(2 * ((int64_t)bins - 1), 1);
    int64_t phase = (first % period + period) % period;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[phase < bins ? phase : period - phase];
        phase = phase + 1 < period ? phase + 1 : 0;
    }
}

OZ_INLINE void oz_order_strips(float *restrict low, float *restrict high)
{
    for (int i = 0; i < OZ_STRIP; i++) {
        const float a = low[i];
        const float b = high[i];
        low[i] = oz_lower(a, b);
        high[i] = oz_higher(a, b);
    }
}

/* Sorts each bin's values across the strips, with Batcher's merge-exchange network. */
OZ_INLINE void oz_sort_strips(oz_strip *strips, uint32_t count)
{
    uint32_t top = 1;
    while (2 * top < count)
        top *= 2;
    for (uint32_t bit = top; bit > 0; bit /= 2) {
        for (uint32_t span = 2 * top; span > bit; span /= 2) {
            const bool opening = span == 2 * top;
            const uint32_t distance = opening ? bit : span - bit;
            for (uint32_t i = 0; i + distance < count; i++) {
                if (!(i & bit) == opening)
                    oz_order_strips(strips[i], strips[i + distance]);
            }
        }
    }
}

/* The running median of the strip that starts at `first`, over values `stride` bins apart. */
OZ_INLINE void oz_running_median(oz_strip medians, const float *values, uint32_t bins,
                                 uint32_t first, int stride)
{
    oz_strip strips[2 * OZ_MEDIAN_REACH + 1];
    for (int i = 0; i <= 2 * OZ_MEDIAN_REACH; i++)
        oz_copy_mirrored(strips[i], values, bins,
                         (int64_t)first + (int64_t)(i - OZ_MEDIAN_REACH) * stride, OZ_STRIP);
    oz_sort_strips(strips, 2 * OZ_MEDIAN_REACH + 1);
    memcpy(medians, strips[OZ_MEDIAN_REACH], sizeof(oz_strip));
}

#endif
