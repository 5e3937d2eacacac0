/* What the files of the native drift operations share. */
#ifndef OZMA_COMPUTE_CPU_DRIFT_H
#define OZMA_COMPUTE_CPU_DRIFT_H

#include "compute/cpu/matrix.h"
#include "compute/drift.h"

/* NaN if the cell is void. The row is alive, and has a level. */
OZ_INLINE float oz_cpu_raw_excess(oz_cpu_row row, size_t bin)
{
    const oz_float_bits value = {row.values[bin]};
    const float excess = value.value / (row.gain * row.level[bin]) - 1;
    const float held = excess > OZ_MOST_EXCESS ? OZ_MOST_EXCESS : excess;
    return value.bits < 0 ? __builtin_nanf("") : held;
}

OZ_INLINE float oz_cpu_or_zero(float excess)
{
    return __builtin_isnan(excess) ? 0 : excess;
}

void oz_cpu_broad_level(oz_backend *backend, const oz_buffer *means, const oz_buffer *fine,
                        oz_sections sections, const oz_broad_rule *rule, oz_buffer *level,
                        oz_buffer *scratch);
void oz_cpu_ridge_sums(oz_backend *backend, const oz_matrix *matrix, oz_correlation correlation,
                       const oz_buffer *ridges, uint32_t count, oz_buffer *sums);
void oz_cpu_climb(oz_backend *backend, const oz_matrix *matrix, oz_correlation correlation,
                  oz_buffer *climbs, uint32_t count);
void oz_cpu_mark(oz_backend *backend, const oz_matrix *matrix, const oz_buffer *ridges,
                 uint32_t count, oz_mark mark, oz_buffer *values);

#endif
