#include "simulate/noise.h"

#include "simulate/vector.h"

/* Generators that run side by side. Part of the definition of the noise, whatever the CPU. */
enum {
    LANES = 16,
    PAIRS = OZ_NOISE_CHUNK / 2
};

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t oz_random_word(uint64_t key, uint64_t index)
{
    uint64_t word = key + (index + 1) * 0x9e3779b97f4a7c15U;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31);
}

OZ_INLINE uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

/* xoshiro128++ (Blackman and Vigna, 2021), seeded afresh in every lane of every chunk. */
OZ_INLINE void random_bits(uint64_t key, uint64_t chunk, uint32_t bits[OZ_NOISE_CHUNK])
{
    uint32_t a[LANES], b[LANES], c[LANES], d[LANES];
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint64_t low = oz_random_word(key, 2 * (chunk * LANES + lane));
        uint64_t high = oz_random_word(key, 2 * (chunk * LANES + lane) + 1);
        a[lane] = (uint32_t)low;
        b[lane] = (uint32_t)(low >> 32);
        c[lane] = (uint32_t)high;
        d[lane] = (uint32_t)(high >> 32);
    }
    for (size_t at = 0; at < OZ_NOISE_CHUNK; at += LANES) {
        /* Unrolled, GCC would leave this loop scalar. */
#pragma GCC unroll 2
        for (size_t lane = 0; lane < LANES; lane++) {
            bits[at + lane] = rotate(a[lane] + d[lane], 7) + a[lane];
            uint32_t carried = b[lane] << 9;
            c[lane] ^= a[lane];
            d[lane] ^= b[lane];
            b[lane] ^= c[lane];
            a[lane] ^= d[lane];
            c[lane] ^= carried;
            d[lane] = rotate(d[lane], 11);
        }
    }
}

/* Box and Muller's transform. Short loops keep more iterations in flight than one long one. */
OZ_VECTORISED void oz_noise_chunk(uint64_t key, uint64_t chunk, float values[OZ_NOISE_CHUNK])
{
    uint32_t bits[OZ_NOISE_CHUNK];
    random_bits(key, chunk, bits);

    float radius[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        float uniform = ((float)(int32_t)(bits[i] >> 1) + 0.5F) * 0x1p-31F;
        radius[i] = -2 * oz_logarithm(uniform);
    }
    for (size_t i = 0; i < PAIRS; i++) {
        oz_phasor direction = oz_phasor_at(bits[PAIRS + i]);
        values[2 * i] = sqrtf(radius[i]) * direction.re;
        values[2 * i + 1] = sqrtf(radius[i]) * direction.im;
    }
}
