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

double oz_random_share(uint64_t key, uint64_t index)
{
    return ((double)(oz_random_word(key, index) >> 12) + 0.5) * 0x1p-52;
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

/* Marsaglia and Tsang (2000): with d = shape - 1/3 and t = normal / sqrt(9 d), the value
 * d (1 + t)^3 is gamma distributed, if it is accepted with the chance tested here. Where it is not,
 * `key` supplies further tries. Returns 1 + t. */
static double accepted_root(double d, double t, double uniform, uint64_t key)
{
    for (uint64_t word = 0;
         t <= -1 || log(uniform) >= 3 * d * (log1p(t) - t + t * t / 2 - t * t * t / 3); word += 3) {
        t = sqrt(-2 * log(oz_random_share(key, word)) / (9 * d)) *
            cos(2 * M_PI * oz_random_share(key, word + 1));
        uniform = oz_random_share(key, word + 2);
    }
    return 1 + t;
}

OZ_VECTORISED void oz_gamma_chunk(uint64_t key, uint64_t chunk, double shape,
                                  float values[OZ_NOISE_CHUNK])
{
    float normal[OZ_NOISE_CHUNK];
    uint32_t bits[OZ_NOISE_CHUNK];
    oz_noise_chunk(key, chunk, normal);
    random_bits(~key, chunk, bits);

    /* A value is refused with a chance under 3 d t^4 / (4 (1 - |t|)), so all but about one in
     * 36 d pass without a logarithm. */
    double d = shape - 1.0 / 3;
    float pace = (float)(1 / sqrt(9 * d)), scale = (float)(d / shape), bound = (float)(0.75 * d);
    unsigned char is_doubtful[OZ_NOISE_CHUNK];
    for (size_t i = 0; i < OZ_NOISE_CHUNK; i++) {
        float t = normal[i] * pace, root = 1 + t;
        float refusal = (float)(int32_t)(bits[i] >> 1) * 0x1p-31F;
        values[i] = scale * (root * root * root);
        is_doubtful[i] = refusal * (1 - fabsf(t)) <= bound * (t * t) * (t * t);
    }
    const unsigned char *end = is_doubtful + OZ_NOISE_CHUNK;
    for (const unsigned char *at = is_doubtful; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        size_t i = (size_t)(at - is_doubtful);
        double root = accepted_root(d, normal[i] * pace, 1 - (bits[i] + 0.5) * 0x1p-32,
                                    oz_random_word(key + 1, chunk * OZ_NOISE_CHUNK + i));
        values[i] = (float)(d / shape * root * root * root);
    }
}
