/* Reads packed samples. Needs phase.cl.
 *
 *   BITS          of a value: 8, 16, 32 or 64
 *   IS_FLOAT, IS_SIGNED, IS_COMPLEX, SWAP_BYTES, SWAP_IQ
 *   SYMMETRIC     the lowest integer is read as one higher
 *   ALL_FINITE    is defined if floats need no check
 *   CHANNELS      interleaved
 *   SUMMED        channels whose powers add: kernels count each as a spectrum of its own
 */

#if BITS == 8
typedef uchar stored_value;
typedef uchar2 stored_pair;
typedef char signed_value;
#elif BITS == 16
typedef ushort stored_value;
typedef ushort2 stored_pair;
typedef short signed_value;
#elif BITS == 32
typedef uint stored_value;
typedef uint2 stored_pair;
typedef int signed_value;
#else
typedef ulong stored_value;
typedef ulong2 stored_pair;
#endif

#if IS_COMPLEX
typedef stored_pair stored_sample;
#else
typedef stored_value stored_sample;
#endif

#define TOP_BIT ((stored_value)1 << (BITS - 1))

INLINE stored_value in_device_order(stored_value value)
{
#if !SWAP_BYTES
    return value;
#elif BITS == 16
    return as_ushort(as_uchar2(value).s10);
#elif BITS == 32
    return as_uint(as_uchar4(value).s3210);
#else
    return as_ulong(as_uchar8(value).s76543210);
#endif
}

INLINE stored_value plain_value(stored_value stored)
{
    stored_value value = in_device_order(stored);
#if SYMMETRIC
    return max((signed_value)value, (signed_value)(TOP_BIT + 1));
#else
    return value;
#endif
}

/* Where a spectrum starts, in samples from the first of the launch. */
INLINE size_t spectrum_start(uint spectrum, uint length)
{
    return (size_t)(spectrum / SUMMED) * length * CHANNELS + spectrum % SUMMED;
}

/* The bits of I and Q; the second is 0 for a real sample. */
INLINE stored_pair bits_of(stored_sample sample)
{
#if IS_COMPLEX
    return (stored_pair)(plain_value(sample.x), plain_value(sample.y));
#else
    return (stored_pair)(plain_value(sample), (stored_value)0);
#endif
}

INLINE stored_pair read_bits(global const stored_sample *samples, size_t frame)
{
    return bits_of(samples[frame * CHANNELS]);
}

#if IS_FLOAT

INLINE float to_float(stored_value bits)
{
#if BITS == 32
    return as_float(bits);
#else
    /* Not every device has doubles. Infinities and NaNs overflow, like all that is too large. */
    ulong mantissa = (bits & ((1ul << 52) - 1)) | (1ul << 52);
    float magnitude = ldexp(convert_float_rte(mantissa), (int)((bits >> 52) & 0x7ff) - 1075);
    return bits & TOP_BIT ? -magnitude : magnitude;
#endif
}

INLINE bool is_invalid(stored_value bits)
{
#ifdef ALL_FINITE
    return false;
#else
    return !isfinite(to_float(bits));
#endif
}

INLINE bool is_clipped(stored_value bits)
{
    return false;
}

INLINE float decode(stored_value bits)
{
    return is_invalid(bits) ? 0.0f : to_float(bits);
}

#else

INLINE bool is_invalid(stored_value bits)
{
    return false;
}

INLINE bool is_clipped(stored_value bits)
{
    uint at_each_end = BITS == 32 ? 256 : 1; /* 24-bit samples are stored in 32 */
    /* The two ends of the range meet where the values wrap around. */
    uint wrapped = bits + (IS_SIGNED ? TOP_BIT : 0) + at_each_end;
    return (wrapped & (stored_value) - (2 * at_each_end)) == 0;
}

INLINE float decode(stored_value bits)
{
    return IS_SIGNED ? (float)(signed_value)bits : (float)(signed_value)(bits ^ TOP_BIT) + 0.5f;
}

#endif

INLINE float2 read_sample(global const stored_sample *samples, size_t frame)
{
    stored_pair bits = read_bits(samples, frame);
    float2 sample = (float2)(decode(bits.x), IS_COMPLEX ? decode(bits.y) : 0.0f);
    return SWAP_IQ ? sample.yx : sample;
}
