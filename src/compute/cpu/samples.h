/* Packed samples to windowed floats, in two steps: gathering makes one channel plain (adjacent
 * samples, the host's byte order, I first), and converting takes plain samples of any scalar. */
#ifndef OZMA_COMPUTE_CPU_SAMPLES_H
#define OZMA_COMPUTE_CPU_SAMPLES_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "compute/cpu/cpu.h"
#include "compute/spectra.h"
#include "core/sample.h"

#define OZ_MAX_SAMPLE_BYTES 16

typedef struct {
    ozma_scalar scalar;
    size_t values; /* in a sample */
    size_t value_bytes, sample_bytes, frame_bytes;
    bool swap_bytes, swap_iq;
} oz_packing;

static inline oz_packing oz_packing_of(const oz_transform_spec *spec)
{
    size_t value_bytes = oz_scalar_bytes(spec->type.scalar);
    bool host_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    return (oz_packing){.scalar = spec->type.scalar,
                        .values = spec->type.is_complex ? 2 : 1,
                        .value_bytes = value_bytes,
                        .sample_bytes = ozma_sample_bytes(spec->type),
                        .frame_bytes = oz_frame_bytes(spec->type, spec->channels),
                        .swap_bytes = value_bytes > 1 && spec->type.big_endian != host_is_big,
                        .swap_iq = spec->type.is_complex && spec->swap_iq};
}

static inline const char *oz_first_sample(const oz_packing *packing, const oz_spectra_run *run)
{
    return (const char *)oz_cpu_data(run->samples) + run->first_frame * packing->frame_bytes +
           run->channel * packing->sample_bytes;
}

OZ_INLINE bool oz_is_plain(const oz_packing *packing)
{
    return packing->frame_bytes == packing->sample_bytes && !packing->swap_bytes &&
           !packing->swap_iq;
}

#define OZ_SAME(value) (value)

#define OZ_DEFINE_GATHER(name, type, reverse)                                                 \
    OZ_INLINE void name(const oz_packing *packing, const type *restrict from, size_t samples, \
                        type *restrict to)                                                    \
    {                                                                                         \
        size_t step = packing->frame_bytes / sizeof(type);                                    \
        size_t values = samples * packing->values;                                            \
        size_t first = packing->swap_iq;                                                      \
        if (packing->values == 1) {                                                           \
            for (size_t i = 0; i < samples; i++)                                              \
                to[i] = from[i * step];                                                       \
        } else {                                                                              \
            for (size_t i = 0; i < samples; i++) {                                            \
                to[2 * i] = from[i * step + first];                                           \
                to[2 * i + 1] = from[i * step + 1 - first];                                   \
            }                                                                                 \
        }                                                                                     \
        if (packing->swap_bytes)                                                              \
            for (size_t i = 0; i < values; i++)                                               \
                to[i] = reverse(to[i]);                                                       \
    }

/* The same bytes are moved as integers and read as floats. */
typedef uint16_t oz_bits16 __attribute__((may_alias));
typedef uint32_t oz_bits32 __attribute__((may_alias));
typedef uint64_t oz_bits64 __attribute__((may_alias));

OZ_DEFINE_GATHER(oz_gather_8, uint8_t, OZ_SAME)
OZ_DEFINE_GATHER(oz_gather_16, oz_bits16, __builtin_bswap16)
OZ_DEFINE_GATHER(oz_gather_32, oz_bits32, __builtin_bswap32)
OZ_DEFINE_GATHER(oz_gather_64, oz_bits64, __builtin_bswap64)

OZ_INLINE void oz_gather(const oz_packing *packing, const void *from, size_t samples, void *to)
{
    if (oz_is_plain(packing))
        memcpy(to, from, samples * packing->sample_bytes);
    else if (packing->value_bytes == 1)
        oz_gather_8(packing, from, samples, to);
    else if (packing->value_bytes == 2)
        oz_gather_16(packing, from, samples, to);
    else if (packing->value_bytes == 4)
        oz_gather_32(packing, from, samples, to);
    else
        oz_gather_64(packing, from, samples, to);
}

/* Returns the number of clipped values. An unsigned value becomes a signed one when its top bit is
 * flipped. Adding `ends` then brings the values near either end of the range below 2 * `margin`.
 * Clipping is rare, and a minimum costs far less than a count. */
#define OZ_DEFINE_CONVERT_INTEGERS(name, type, signed_type, margin)                    \
    OZ_INLINE uint32_t name(const type *restrict from, size_t count, bool is_unsigned, \
                            const float *restrict window, float *restrict to)          \
    {                                                                                  \
        const type top = (type)((type)1 << (8 * sizeof(type) - 1));                    \
        const type ends = (type)((is_unsigned ? 0 : top) + (margin));                  \
        if (is_unsigned) {                                                             \
            for (size_t i = 0; i < count; i++)                                         \
                to[i] = ((float)(signed_type)(from[i] ^ top) + 0.5F) * window[i];      \
        } else {                                                                       \
            for (size_t i = 0; i < count; i++)                                         \
                to[i] = (float)(signed_type)from[i] * window[i];                       \
        }                                                                              \
        type least = top;                                                              \
        for (size_t i = 0; i < count; i++)                                             \
            least = OZ_MIN(least, (type)(from[i] + ends));                             \
        uint32_t clipped = 0;                                                          \
        if (least < 2 * (margin))                                                      \
            for (size_t i = 0; i < count; i++)                                         \
                clipped += (type)(from[i] + ends) < 2 * (margin);                      \
        return clipped;                                                                \
    }

/* Returns the number of invalid values. */
#define OZ_DEFINE_CONVERT_FLOATS(name, type)                                                       \
    OZ_INLINE uint32_t name(const type *restrict from, size_t count, const float *restrict window, \
                            float *restrict to)                                                    \
    {                                                                                              \
        uint32_t invalid = 0;                                                                      \
        for (size_t i = 0; i < count; i++) {                                                       \
            float value = (float)from[i];                                                          \
            bool finite = fabsf(value) <= FLT_MAX;                                                 \
            invalid += !finite;                                                                    \
            to[i] = (finite ? value : 0) * window[i];                                              \
        }                                                                                          \
        return invalid;                                                                            \
    }

OZ_DEFINE_CONVERT_INTEGERS(oz_convert_8, uint8_t, int8_t, 1)
OZ_DEFINE_CONVERT_INTEGERS(oz_convert_16, uint16_t, int16_t, 1)
OZ_DEFINE_CONVERT_INTEGERS(oz_convert_32, uint32_t, int32_t, 256)
OZ_DEFINE_CONVERT_FLOATS(oz_convert_floats, float)
OZ_DEFINE_CONVERT_FLOATS(oz_convert_doubles, double)

/* Converts part of a spectrum, whose first sample is `first`, and adds to `health`. The window has
 * a factor for each value. */
OZ_INLINE void oz_convert(const oz_packing *packing, const void *plain, size_t samples,
                          const void *first, const float *window, float *to, oz_row_health *health)
{
    size_t count = samples * packing->values;
    switch (packing->scalar) {
    case OZMA_I8:
    case OZMA_U8:
        health->clipped += oz_convert_8(plain, count, packing->scalar == OZMA_U8, window, to);
        break;
    case OZMA_I16:
    case OZMA_U16:
        health->clipped += oz_convert_16(plain, count, packing->scalar == OZMA_U16, window, to);
        break;
    case OZMA_I32:
    case OZMA_U32:
        health->clipped += oz_convert_32(plain, count, packing->scalar == OZMA_U32, window, to);
        break;
    case OZMA_F32:
        health->invalid += oz_convert_floats(plain, count, window, to);
        break;
    case OZMA_F64:
        health->invalid += oz_convert_doubles(plain, count, window, to);
        break;
    }
    size_t size = packing->sample_bytes;
    if (!health->varied)
        health->varied = memcmp(plain, first, size) != 0 ||
                         memcmp(plain, (const char *)plain + size, (samples - 1) * size) != 0;
}

/* Several threads may add to one row at once. */
OZ_INLINE void oz_add_health(oz_row_health *row, const oz_row_health *part)
{
    if (part->clipped)
        __atomic_fetch_add(&row->clipped, part->clipped, __ATOMIC_RELAXED);
    if (part->invalid)
        __atomic_fetch_add(&row->invalid, part->invalid, __ATOMIC_RELAXED);
    if (part->varied)
        __atomic_store_n(&row->varied, 1, __ATOMIC_RELAXED);
}

#endif
