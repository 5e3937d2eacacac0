#include "compute/drift_reference.h"

#include <math.h>
#include <stdlib.h>

#include "compute/harness.h"

static bool is_live(const drift_matrix *m, uint32_t row, int64_t bin)
{
    if (bin < 0 || bin >= m->bins)
        return false;
    const float value = m->values[(size_t)row * m->bins + (size_t)bin];
    return !m->level || (m->gains[row] != 0 && !signbit(value) && !isnan(value));
}

double reference_excess(const drift_matrix *m, uint32_t row, int64_t bin)
{
    if (!is_live(m, row, bin))
        return 0;
    const double value = m->values[(size_t)row * m->bins + (size_t)bin];
    return m->level ? fmin(value / m->gains[row] / m->level[bin] - 1, OZ_MOST_EXCESS) : value;
}

/* ---- The level ---- */

static int compare_doubles(const void *a, const void *b)
{
    return OZ_COMPARE(*(const double *)a, *(const double *)b);
}

static double ranked(const double *values, int count, int rank)
{
    double sorted[count];
    for (int i = 0; i < count; i++)
        sorted[i] = values[i];
    qsort(sorted, (size_t)count, sizeof *sorted, compare_doubles);
    return sorted[rank];
}

static int reach_of(int block, int count)
{
    return OZ_MIN(OZ_MIN(block, count - 1 - block), OZ_BROAD_REACH);
}

static double bend(const double *smooth, int block, int reach)
{
    return fabs((smooth[block - reach] + smooth[block + reach]) / 2 / smooth[block] - 1);
}

typedef enum {
    SMOOTH,
    FINE,
    OWN
} choice;

/* `slack` multiplies every limit. */
static choice choose(const double *blocks, const double *smooth, int block, int count,
                     const oz_broad_rule *rule, double slack)
{
    const int reach = reach_of(block, count);
    for (int near = block - 1; near <= block + 1; near++) {
        if (near > 0 && near < count - 1 && bend(smooth, near, 1) > slack * rule->step)
            return OWN;
    }
    double dips = 0;
    const int first = OZ_MAX(block - OZ_DIP_REACH, 0);
    const int end = OZ_MIN(block + OZ_DIP_REACH + 1, count);
    for (int near = first; near < end; near++)
        dips += pow(fmin(blocks[near] / smooth[near] - 1, 0), 2) / (end - first);
    const bool is_plain = reach >= OZ_END_BLOCKS && dips <= slack * rule->dips &&
                          bend(smooth, block, reach) <= slack * rule->bend;
    return rule->is_cutout || is_plain ? SMOOTH : FINE;
}

void reference_broad_level(const float *means, const float *fine, uint32_t bins,
                           const oz_broad_rule *rule, double *level, bool *tied)
{
    const uint32_t width = rule->block_bins;
    const int count = (int)OZ_MAX(bins / width, 1U);
    double blocks[count];
    double smooth[count];
    for (int block = 0; block < count; block++) {
        const uint32_t first = (uint32_t)block * width;
        const uint32_t end = block + 1 < count ? first + width : bins;
        blocks[block] = 0;
        for (uint32_t bin = first; bin < end; bin++)
            blocks[block] += means[bin] > rule->clean_high * fine[bin] ? fine[bin] : means[bin];
        blocks[block] /= end - first;
    }
    for (int block = 0; block < count; block++) {
        const int reach = reach_of(block, count);
        smooth[block] =
            rule->scale * (rule->is_cutout ? ranked(blocks, count, count / 8)
                                           : ranked(blocks + block - reach, 2 * reach + 1, reach));
    }
    for (uint32_t bin = 0; bin < bins; bin++) {
        const int block = OZ_MIN((int)(bin / width), count - 1);
        const double place = OZ_CLAMP((bin + 0.5) / width - 0.5, 0, count - 1);
        const int below = (int)place;
        const double broad =
            smooth[below] +
            (place - below) * (smooth[OZ_MIN(below + 1, count - 1)] - smooth[below]);
        const choice chosen = choose(blocks, smooth, block, count, rule, 0.999);
        tied[bin] = chosen != choose(blocks, smooth, block, count, rule, 1.001);
        const bool is_broad = chosen == SMOOTH || fine[bin] > OZ_BROAD_HUMP * broad;
        level[bin] = chosen == OWN ? means[bin] : is_broad ? broad : fine[bin];
    }
}

/* ---- Trees ---- */

static int64_t offset(uint32_t inputs, uint32_t rest, uint32_t input)
{
    int64_t sum = 0;
    for (; inputs > 1; inputs /= 2, rest /= 2) {
        sum += input >= inputs / 2 ? (rest + 1) / 2 : 0;
        input %= inputs / 2;
    }
    return sum;
}

/* The bits of a float rise by 2^23 with each doubling, and evenly between. */
static double soft_clip(double value, double clip)
{
    if (value <= clip)
        return value;
    int high = 0;
    int low = 0;
    const double between = 2 * (frexp(value, &high) - frexp(clip, &low));
    return clip * (1 + (high - low + between) / 16);
}

double reference_tree_sum(const drift_matrix *m, const oz_storey *storey, uint32_t set,
                          int32_t path, uint32_t start)
{
    const double radix = storey->radix;
    const int64_t shear = (int64_t)floor(path / radix);
    const int64_t first_shear = (int64_t)floor(storey->first_path / radix);
    const int64_t shears =
        (int64_t)floor((storey->first_path + (storey->paths - 1.0)) / radix) - first_shear + 1;
    double sum = 0;
    for (uint32_t t = 0; t < storey->radix && set * storey->radix + t < storey->inputs; t++) {
        const uint32_t input = set * storey->radix + t;
        const int64_t column = storey->first_column + (int64_t)start + shear * t +
                               offset(storey->radix, (uint32_t)(path - shear * storey->radix), t);
        double box = 0;
        for (uint32_t i = 0; i < storey->box; i++)
            box += reference_excess(m, input, column + i);
        sum += storey->box
                   ? soft_clip(box, storey->clip)
                   : reference_excess(m, (uint32_t)(input * shears + shear - first_shear), column);
    }
    return sum;
}

/* ---- Ridges ---- */

double reference_share(const oz_ridge *ridge, uint32_t row, int64_t bin)
{
    const double low = ridge->bin + (double)ridge->low + (double)ridge->slope * row;
    const double share = fmin(low + ridge->width, (double)bin + 1) - fmax(low, (double)bin);
    return row >= ridge->row && row < ridge->row + ridge->rows ? fmax(share, 0) : 0;
}

oz_ridge_sum reference_ridge_sum(const drift_matrix *m, const oz_ridge *ridge,
                                 oz_correlation correlation)
{
    double excess = 0;
    double cells = 0;
    double covered = 0;
    double variance = 0;
    for (uint32_t row = 0; row < m->rows; row++) {
        for (int64_t bin = 0; bin < m->bins && m->gains[row] != 0; bin++) {
            const double share = reference_share(ridge, row, bin);
            if (share == 0)
                continue;
            excess += share * reference_excess(m, row, bin);
            cells += is_live(m, row, bin) ? share : 0;
            covered += share;
            variance += share * share;
            for (int lag = 1; lag <= OZ_RIDGE_LAGS && bin + lag < m->bins; lag++)
                variance +=
                    2 * correlation.lags[lag - 1] * share * reference_share(ridge, row, bin + lag);
        }
    }
    return (oz_ridge_sum){(float)excess, (float)cells,
                          covered > 0 ? (float)(variance * cells / covered) : 0};
}
