#include "compute/cpu/rounding.h"

#include <fftw3.h>
#include <float.h>
#include <stdlib.h>

#include "compute/cpu/bank.h"
#include "compute/cpu/cpu.h"
#include "compute/cpu/planner.h"
#include "core/bytes.h"
#include "core/numbers.h"

#if OZ_HAVE_AVX2
#include <immintrin.h>
#endif

enum {
    FLOOR_BINS = 16,
    FLOOR_BLOCKS = 32 /* after which a noise floor is measured again */
};

/* Rounding adds step^2 / 12 to the noise. */
static const float steps_in_floor = 12;
/* A burst may end within a block, so the floor follows it up only slowly: by the first factor at
 * a measurement, from no lower than the second times what was measured. */
static const float floor_rise = 1.25F;
static const float floor_fall = 1e-4F;

struct oz_rounder {
    oz_backend *cpu;
    unsigned least_bits;
    float *probe;
    fftwf_plan along;
    float probe_window[OZ_BANK_BLOCK];
    union {
        int8_t narrow[OZ_BLOCK_FLOATS];
        int16_t wide[OZ_BLOCK_FLOATS];
    } rounded;
};

oz_rounder *oz_rounder_create(oz_backend *cpu, unsigned least_bits)
{
    oz_rounder *rounder = calloc(1, sizeof *rounder);
    if (!rounder)
        return NULL;
    rounder->cpu = cpu;
    rounder->least_bits = least_bits;
    rounder->probe = fftwf_alloc_real(OZ_BLOCK_FLOATS);
    fftwf_complex *probe = (fftwf_complex *)rounder->probe;
    if (probe && oz_ready_planner(OZ_BANK_BLOCK))
        rounder->along =
            fftwf_plan_dft_1d(OZ_BANK_BLOCK, probe, probe, FFTW_FORWARD, FFTW_ESTIMATE);
    if (!rounder->along) {
        oz_rounder_destroy(rounder);
        return NULL;
    }
    /* Its sidelobes fall by 30 dB an octave, so that a carrier does not hide the floor. */
    for (size_t t = 0; t < OZ_BANK_BLOCK; t++)
        rounder->probe_window[t] = (float)pow(sin(M_PI * (double)t / OZ_BANK_BLOCK), 4);
    return rounder;
}

void oz_rounder_destroy(oz_rounder *rounder)
{
    if (!rounder)
        return;
    fftwf_destroy_plan(rounder->along);
    fftwf_free(rounder->probe);
    free(rounder);
}

/* Of FLOOR_BINS bins. The sums side by side become vectors. */
static double group_power(const float *values)
{
    double sums[4] = {0};
    for (size_t i = 0; i < (size_t)2 * FLOOR_BINS; i += OZ_COUNT(sums)) {
        for (size_t j = 0; j < OZ_COUNT(sums); j++)
            sums[j] += (double)values[i + j] * values[i + j];
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* The deviation of a value of white noise as weak as the quietest part of the block's flat band.
 */
static float measure_floor(oz_rounder *rounder, const float *block)
{
    const double window_power = 35.0 / 128 * OZ_BANK_BLOCK;
    for (size_t t = 0; t < OZ_BANK_BLOCK; t++) {
        rounder->probe[2 * t] = block[2 * t] * rounder->probe_window[t];
        rounder->probe[2 * t + 1] = block[2 * t + 1] * rounder->probe_window[t];
    }
    fftwf_execute(rounder->along);
    const size_t reach = (size_t)(OZ_BANK_FLAT * OZ_BANK_BLOCK) / FLOOR_BINS * FLOOR_BINS;
    double least = INFINITY;
    for (size_t first = OZ_BANK_BLOCK - reach; first < OZ_BANK_BLOCK + reach; first += FLOOR_BINS)
        least = fmin(least, group_power(rounder->probe + 2 * (first % OZ_BANK_BLOCK)));
    return (float)sqrt(least / (2 * FLOOR_BINS) / window_power);
}

typedef struct {
    oz_rounder *rounder;
    const float *block;
    unsigned bits;
    float factor;
} rounding_job;

/* The sum has no bits left for a fraction, and its lowest are those of the integer. */
OZ_INLINE uint32_t nearest(float value)
{
    return oz_bits_of_float(value + 0x1.8p23F);
}

OZ_INLINE void round_row(void *context, size_t index, unsigned worker)
{
    (void)index;
    (void)worker;
    const rounding_job job = *(rounding_job *)context;
    const float *restrict from = job.block;
    if (job.bits == 8) {
        for (size_t i = 0; i < OZ_BLOCK_FLOATS; i++)
            job.rounder->rounded.narrow[i] = (int8_t)nearest(from[i] * job.factor);
    } else {
        for (size_t i = 0; i < OZ_BLOCK_FLOATS; i++)
            job.rounder->rounded.wide[i] = (int16_t)nearest(from[i] * job.factor);
    }
}
OZ_CPU_TASK(round_row)

#if OZ_HAVE_AVX2
/* Narrows a vector in one instruction, which compilers do not find. */
__attribute__((target("avx512f"))) static void round_to_bytes_avx512(const float *from,
                                                                     float factor, int8_t *to)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < OZ_BLOCK_FLOATS; i += 16) {
        const __m512i whole = _mm512_cvtps_epi32(_mm512_loadu_ps(from + i) * factor);
        _mm_storeu_si128((void *)(to + i), _mm512_cvtepi32_epi8(whole));
    }
}
#endif

static void round_values(rounding_job job)
{
#if OZ_HAVE_AVX2
    if (job.bits == 8 && oz_cpu_of(job.rounder->cpu)->avx512) {
        round_to_bytes_avx512(job.block, job.factor, job.rounder->rounded.narrow);
        return;
    }
#endif
    oz_cpu_run(job.rounder->cpu, &round_row_task, &job, 1);
}

static unsigned choose_bits(oz_rounder *rounder, oz_noise_floor *known, const float *block,
                            float peak)
{
    if (peak == 0)
        return 8;
    if (!(peak > 0x1p-100F && peak <= FLT_MAX))
        return 32;
    /* A peak that rises only asks for more bits. One that falls may take the floor down too. */
    if (!known->blocks_left || 2 * peak < known->peak) {
        const float measured = measure_floor(rounder, block);
        const float most = known->peak > 0
                               ? fmaxf(floor_rise * known->deviation, floor_fall * measured)
                               : measured;
        *known = (oz_noise_floor){fminf(measured, most), peak, FLOOR_BLOCKS};
    }
    known->blocks_left--;
    const float steps = peak / known->deviation * steps_in_floor;
    return steps <= INT8_MAX ? rounder->least_bits : steps <= INT16_MAX ? 16 : 32;
}

oz_bank_output oz_round_block(oz_rounder *rounder, oz_noise_floor *known, const float *block,
                              float peak)
{
    const unsigned bits = choose_bits(rounder, known, block, peak);
    if (bits == 32)
        return (oz_bank_output){block, bits, 1};
    const float scale = peak / (bits == 8 ? INT8_MAX : INT16_MAX);
    round_values((rounding_job){rounder, block, bits, scale > 0 ? 1 / scale : 0});
    return (oz_bank_output){&rounder->rounded, bits, scale};
}
