#include "compute/cpu/avx2.h"

#include "compute/cpu/cpu.h"

#if OZ_HAVE_AVX2

#include <float.h>
#include <immintrin.h>

#define LANES ((size_t)8)
#define STEP_VALUES ((size_t)32)

/* Arguments that choose between branches are constants wherever these are inlined. */
#define VECTOR_INLINE OZ_AVX2 OZ_INLINE

VECTOR_INLINE uint32_t count_bytes(__m256i mask)
{
    return (uint32_t)__builtin_popcount((unsigned)_mm256_movemask_epi8(mask));
}

/* Of a step's values. Adding 1, with the top bit flipped for unsigned types, wraps the two ends of
 * the range round to the two lowest signed values. */
VECTOR_INLINE uint32_t count_clipped(ozma_scalar scalar, const void *plain, size_t at)
{
    if (scalar == OZMA_F32)
        return 0;
    if (scalar == OZMA_I8 || scalar == OZMA_U8) {
        __m256i turn = _mm256_set1_epi8(scalar == OZMA_I8 ? 1 : INT8_MIN + 1);
        __m256i values = _mm256_loadu_si256((const void *)((const int8_t *)plain + at));
        return count_bytes(
            _mm256_cmpgt_epi8(_mm256_set1_epi8(INT8_MIN + 2), _mm256_add_epi8(values, turn)));
    }
    __m256i turn = _mm256_set1_epi16(scalar == OZMA_I16 ? 1 : INT16_MIN + 1);
    __m256i clipped[2];
    for (size_t i = 0; i < 2; i++) {
        __m256i values = _mm256_loadu_si256((const void *)((const int16_t *)plain + at + 16 * i));
        clipped[i] =
            _mm256_cmpgt_epi16(_mm256_set1_epi16(INT16_MIN + 2), _mm256_add_epi16(values, turn));
    }
    return count_bytes(_mm256_packs_epi16(clipped[0], clipped[1]));
}

VECTOR_INLINE __m256 load_values(ozma_scalar scalar, const void *plain, size_t at,
                                 uint32_t *invalid)
{
    if (scalar == OZMA_F32) {
        __m256 values = _mm256_loadu_ps((const float *)plain + at);
        __m256 bad = _mm256_cmp_ps(_mm256_andnot_ps(_mm256_set1_ps(-0.0F), values),
                                   _mm256_set1_ps(FLT_MAX), _CMP_NLE_UQ);
        *invalid += (uint32_t)__builtin_popcount((unsigned)_mm256_movemask_ps(bad));
        return _mm256_andnot_ps(bad, values);
    }
    const void *from = (const char *)plain + (scalar <= OZMA_U8 ? at : 2 * at);
    switch (scalar) {
    case OZMA_I8:
        return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(from)));
    case OZMA_U8:
        return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(from))) - 127.5F;
    case OZMA_I16:
        return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128(from)));
    default:
        return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128(from))) - 32767.5F;
    }
}

VECTOR_INLINE __m256 load_factors(bool is_complex, const float *window)
{
    if (!is_complex)
        return _mm256_loadu_ps(window);
    __m128 four = _mm_loadu_ps(window);
    return _mm256_permutevar_ps(_mm256_set_m128(four, four),
                                _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3));
}

VECTOR_INLINE size_t convert(ozma_scalar scalar, bool is_complex, const void *plain, size_t samples,
                             const float *window, float *to, oz_row_health *health)
{
    size_t end = (samples << is_complex) / STEP_VALUES * STEP_VALUES;
    uint32_t clipped = 0;
    uint32_t invalid = 0;
    for (size_t step = 0; step < end; step += STEP_VALUES, window += STEP_VALUES >> is_complex) {
        clipped += count_clipped(scalar, plain, step);
#pragma GCC unroll 4
        for (size_t i = 0; i < STEP_VALUES; i += LANES)
            _mm256_storeu_ps(to + step + i,
                             load_values(scalar, plain, step + i, &invalid) *
                                 load_factors(is_complex, window + (i >> is_complex)));
    }
    health->clipped += clipped;
    health->invalid += invalid;
    return end >> is_complex;
}

#define CONVERT_CASE(type)                                                          \
    case type:                                                                      \
        return is_complex ? convert(type, true, plain, samples, window, to, health) \
                          : convert(type, false, plain, samples, window, to, health)

OZ_AVX2 size_t oz_convert_avx2(ozma_scalar scalar, bool is_complex, const void *plain,
                               size_t samples, const float *window, float *to,
                               oz_row_health *health)
{
    switch (scalar) {
        CONVERT_CASE(OZMA_I8);
        CONVERT_CASE(OZMA_U8);
        CONVERT_CASE(OZMA_I16);
        CONVERT_CASE(OZMA_U16);
        CONVERT_CASE(OZMA_F32);
    default:
        return 0;
    }
}

/* Shuffles stay within the halves of a vector, so the sums lie as 0 1 4 5 2 3 6 7 until the last
 * call puts them in order. */
VECTOR_INLINE size_t add_powers(const float *values, size_t count, bool first, bool last,
                                float *sums)
{
    size_t end = count / LANES * LANES;
#pragma GCC unroll 4
    for (size_t i = 0; i < end; i += LANES) {
        __m256 low = _mm256_loadu_ps(values + 2 * i);
        __m256 high = _mm256_loadu_ps(values + 2 * i + LANES);
        __m256 real = _mm256_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0));
        __m256 imaginary = _mm256_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1));
        __m256 sum = first ? _mm256_setzero_ps() : _mm256_loadu_ps(sums + i);
        sum = _mm256_fmadd_ps(real, real, _mm256_fmadd_ps(imaginary, imaginary, sum));
        if (last)
            sum = _mm256_castpd_ps(
                _mm256_permute4x64_pd(_mm256_castps_pd(sum), _MM_SHUFFLE(3, 1, 2, 0)));
        _mm256_storeu_ps(sums + i, sum);
    }
    return end;
}

OZ_AVX2 size_t oz_add_powers_avx2(const float *values, size_t count, bool first, bool last,
                                  float *sums)
{
    if (first)
        return last ? add_powers(values, count, true, true, sums)
                    : add_powers(values, count, true, false, sums);
    return last ? add_powers(values, count, false, true, sums)
                : add_powers(values, count, false, false, sums);
}

VECTOR_INLINE __m256 multiply(__m256 real, __m256 imaginary, __m256 values)
{
    return _mm256_fmaddsub_ps(real, values,
                              imaginary * _mm256_permute_ps(values, _MM_SHUFFLE(2, 3, 0, 1)));
}

VECTOR_INLINE __m256 multiply_by(const float *factors, __m256 values)
{
    __m256 both = _mm256_loadu_ps(factors);
    return multiply(_mm256_moveldup_ps(both), _mm256_movehdup_ps(both), values);
}

OZ_AVX2 void oz_turn_steps_avx2(const float *coarse, size_t steps, const float *fine, size_t width,
                                const float *bends, const float *from, float *to)
{
    for (size_t step = 0, at = 0; step < steps; step++) {
        __m256 real = _mm256_set1_ps(coarse[2 * step]);
        __m256 imaginary = _mm256_set1_ps(coarse[2 * step + 1]);
#pragma GCC unroll 4
        for (size_t i = 0; i < 2 * width; i += LANES, at += LANES) {
            __m256 values =
                multiply_by(from + at, multiply(real, imaginary, _mm256_loadu_ps(fine + i)));
            _mm256_storeu_ps(to + at, bends ? multiply_by(bends + at, values) : values);
        }
    }
}

#endif
