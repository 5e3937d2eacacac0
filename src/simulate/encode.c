#include "simulate/encode.h"

#include "core/numbers.h"
#include "core/sample.h"
#include "simulate/vector.h"

typedef struct {
    float gain, shift, lowest, highest;
    uint32_t zero;
} quantiser;

/* An unsigned type's zero lies between two integers. Its half is taken off before rounding and the
 * rest is added after, since adding all of it first would cost precision and so add a bias. */
static quantiser quantiser_for(ozma_scalar scalar, double gain)
{
    double full_scale = oz_scalar_full_scale(scalar), zero = oz_scalar_zero(scalar);
    return (quantiser){.gain = (float)(gain * full_scale),
                       .shift = (float)(ceil(zero) - zero),
                       .lowest = (float)-full_scale,
                       .highest = floorf(nextafterf((float)full_scale, 0)),
                       .zero = (uint32_t)ceil(zero)};
}

OZ_INLINE uint32_t quantise(quantiser q, float value)
{
    float level = value * q.gain - q.shift;
    return (uint32_t)(int32_t)rintf(OZ_CLAMP(level, q.lowest, q.highest)) + q.zero;
}

static void reverse_bytes(unsigned char *bytes, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++, bytes += width) {
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            unsigned char byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
    }
}

#define STORE_EACH(stored_type, expression)                     \
    for (size_t i = 0; i < count; i++) {                        \
        stored_type stored = (stored_type)(expression);         \
        memcpy(to + i * sizeof stored, &stored, sizeof stored); \
    }

OZ_VECTORISED void oz_encode(ozma_sample_type type, const float *restrict values, size_t count,
                             double gain, unsigned char *restrict to)
{
    quantiser q = quantiser_for(type.scalar, gain);
    size_t width = oz_scalar_bytes(type.scalar);
    if (type.scalar == OZMA_F32)
        STORE_EACH(float, values[i] * q.gain)
    else if (type.scalar == OZMA_F64)
        STORE_EACH(double, values[i] * gain)
    else if (width == 1)
        STORE_EACH(uint8_t, quantise(q, values[i]))
    else if (width == 2)
        STORE_EACH(uint16_t, quantise(q, values[i]))
    else
        STORE_EACH(uint32_t, quantise(q, values[i]))

    if (type.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        reverse_bytes(to, count, width);
}
