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

/* Fixed indices keep `values` in registers: the value of a rank is the highest that has at most
 * that many below it. No value is NaN or negative. */
/* clang-format off */
#define DEFINE_RANK(name, COUNT)                                    \
    float name(const float *values, uint rank)                      \
    {                                                               \
        float found = 0.0f;                                         \
        _Pragma("unroll")                                           \
        for (int i = 0; i < COUNT; i++) {                           \
            uint below = 0;                                         \
            _Pragma("unroll")                                       \
            for (int j = 0; j < COUNT; j++)                         \
                below += values[j] < values[i];                     \
            found = below <= rank ? fmax(found, values[i]) : found; \
        }                                                           \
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
