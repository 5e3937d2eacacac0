/* Order statistics of a few values. The LEVEL_ constants come from src/compute/level.h. */

/* The band is mirrored about its first and its last bin. */
uint mirrored(int bin, uint bins)
{
    if ((uint)bin < bins)
        return bin;
    const uint period = max(2 * (bins - 1), 1u);
    const uint phase = abs(bin) % period;
    return phase < bins ? phase : period - phase;
}

/* Batcher's odd-even merge sort: whether, in merging runs of `run`, `at` meets at + step. */
bool meets(int at, int run, int step)
{
    return step <= run && at / step % 2 == (step < run) &&
           at / (2 * run) == (at + step) / (2 * run);
}

/* Sorts up to 32 values, none of them NaN, by a network: its fixed indices keep them in registers,
 * and for a fixed rank the compiler drops the rest of it. */
/* clang-format off */
#define DEFINE_RANK(name, COUNT)                                    \
    float name(const float *values, uint rank)                      \
    {                                                               \
        float sorted[COUNT];                                        \
        _Pragma("unroll")                                           \
        for (int i = 0; i < COUNT; i++)                             \
            sorted[i] = values[i];                                  \
        _Pragma("unroll")                                           \
        for (int pass = 0; pass < 25; pass++) {                     \
            const int run = 1 << pass / 5, step = 16 >> pass % 5;   \
            _Pragma("unroll")                                       \
            for (int i = 0; i < COUNT; i++) {                       \
                const int j = i + step;                             \
                if (run < COUNT && j < COUNT && meets(i, run, step)) { \
                    const float low = fmin(sorted[i], sorted[j]);   \
                    sorted[j] = fmax(sorted[i], sorted[j]);         \
                    sorted[i] = low;                                \
                }                                                   \
            }                                                       \
        }                                                           \
        float found = sorted[0];                                    \
        _Pragma("unroll")                                           \
        for (int i = 1; i < COUNT; i++)                             \
            found = i == rank ? sorted[i] : found;                  \
        return found;                                               \
    }
/* clang-format on */

#define MEDIAN_COUNT (2 * LEVEL_MEDIAN_REACH + 1)
DEFINE_RANK(rank_of_window, MEDIAN_COUNT)
DEFINE_RANK(rank_of_5, 5)
DEFINE_RANK(rank_of_16, 16)
DEFINE_RANK(rank_of_32, 32)

float running_median(global const float *values, uint bins, int bin, int stride)
{
    float window[MEDIAN_COUNT];
#pragma unroll
    for (int i = 0; i < MEDIAN_COUNT; i++)
        window[i] = values[mirrored(bin + (i - LEVEL_MEDIAN_REACH) * stride, bins)];
    return rank_of_window(window, LEVEL_MEDIAN_REACH);
}
