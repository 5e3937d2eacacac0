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

enum {
    OZ_FEW = 16
};

/* The same network, spelled out for one bin. A loop over bins then keeps its values in vector
 * registers, and skips the exchanges whose results it does not use. */
OZ_INLINE void oz_sort_few(float values[OZ_FEW])
{
    static const uint8_t pairs[][2] = {
        {0, 8},   {1, 9},   {2, 10}, {3, 11}, {4, 12}, {5, 13},  {6, 14},  {7, 15},  {0, 4},
        {1, 5},   {2, 6},   {3, 7},  {8, 12}, {9, 13}, {10, 14}, {11, 15}, {4, 8},   {5, 9},
        {6, 10},  {7, 11},  {0, 2},  {1, 3},  {4, 6},  {5, 7},   {8, 10},  {9, 11},  {12, 14},
        {13, 15}, {2, 8},   {3, 9},  {6, 12}, {7, 13}, {2, 4},   {3, 5},   {6, 8},   {7, 9},
        {10, 12}, {11, 13}, {0, 1},  {2, 3},  {4, 5},  {6, 7},   {8, 9},   {10, 11}, {12, 13},
        {14, 15}, {1, 8},   {3, 10}, {5, 12}, {7, 14}, {1, 4},   {3, 6},   {5, 8},   {7, 10},
        {9, 12},  {11, 14}, {1, 2},  {3, 4},  {5, 6},  {7, 8},   {9, 10},  {11, 12}, {13, 14}};
#pragma GCC unroll 64
    for (size_t i = 0; i < OZ_COUNT(pairs); i++) {
        const float a = values[pairs[i][0]];
        const float b = values[pairs[i][1]];
        values[pairs[i][0]] = oz_lower(a, b);
        values[pairs[i][1]] = oz_higher(a, b);
    }
}

_Static_assert(2 * OZ_MEDIAN_REACH == OZ_FEW, "a running median sorts all its values but one");

/* The running median of the strip that starts at `first`, over values `stride` bins apart. The
 * stride is at most OZ_WIDE_STRIDE. */
OZ_INLINE void oz_running_median(float *restrict medians, const float *values, uint32_t bins,
                                 uint32_t first, size_t stride)
{
    float near[OZ_STRIP + OZ_FEW * OZ_WIDE_STRIDE];
    oz_copy_mirrored(near, values, bins, first - (int64_t)(OZ_MEDIAN_REACH * stride),
                     OZ_STRIP + OZ_FEW * stride);
    for (size_t bin = 0; bin < OZ_STRIP; bin++) {
        float few[OZ_FEW];
#pragma GCC unroll 16
        for (size_t i = 0; i < OZ_FEW; i++)
            few[i] = near[bin + i * stride];
        oz_sort_few(few);
        const float last = near[bin + OZ_FEW * stride];
        medians[bin] = oz_lower(oz_higher(last, few[OZ_MEDIAN_REACH - 1]), few[OZ_MEDIAN_REACH]);
    }
}

#endif
