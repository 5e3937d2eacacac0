/* A pure tone is a carrier. A signal with a width is a carrier under random symbols of constant
 * power, one for each cycle of its width: its spectrum is flat, and its energy hardly varies with
 * the seed. */
#include "simulate/emitter.h"

#include "core/numbers.h"
#include "core/window.h"
#include "simulate/noise.h"
#include "simulate/signals.h"
#include "simulate/vector.h"

enum {
    PIECE = 512,
    PARTIAL_SUMS = 8
};
/* Bounds the sum of a pulse's weights, 2.3, times the modulus of a symbol. */
static const double burst_crest = 2.4;

void oz_pulse_init(oz_symbol_shape *pulse)
{
    enum {
        LENGTH = OZ_PULSE_SYMBOLS * OZ_PULSE_PHASES
    };
    for (uint32_t phase = 0; phase <= OZ_PULSE_PHASES; phase++) {
        for (uint32_t symbol = 0; symbol < OZ_PULSE_SYMBOLS; symbol++) {
            uint32_t n = (symbol + 1) * OZ_PULSE_PHASES - phase;
            double x = M_PI * (n - LENGTH / 2.0) / OZ_PULSE_PHASES;
            double sinc = x == 0 ? 1 : sin(x) / x;
            pulse->weights[phase][symbol] =
                (float)(sinc * oz_window_value(OZMA_WINDOW_BLACKMAN, n, LENGTH));
        }
    }
}

/* offset / rate in 64 bits. A double has only 53, so the division's remainder supplies the rest. */
static uint64_t phase_step(double offset_hz, double rate_hz)
{
    double turns = fabs(offset_hz) / rate_hz;
    double rest = fma(-turns, rate_hz, fabs(offset_hz)) / rate_hz;
    double whole;
    double fraction = modf(turns * 0x1p64, &whole);
    uint64_t step = (uint64_t)whole + (uint64_t)llround(fraction + rest * 0x1p64);
    return offset_hz < 0 ? 0 - step : step;
}

/* drift / (2 rate^2), to twice a double's precision. */
static void set_chirp(double chirp[2], double drift_hz_s, double rate_hz)
{
    double pace = drift_hz_s / 2 / rate_hz;
    double pace_rest = fma(-pace, rate_hz, drift_hz_s / 2) / rate_hz;
    chirp[0] = pace / rate_hz;
    chirp[1] = (fma(-chirp[0], rate_hz, pace) + pace_rest) / rate_hz;
}

static uint64_t fixed_phase(double turns)
{
    return (uint64_t)(int64_t)((turns - rint(turns)) * 0x1p63) << 1;
}

/* The phase of chirp * factor turns. No product is rounded, so whole turns cost no precision. */
static uint64_t chirp_times(const double chirp[2], double factor)
{
    uint64_t phase = 0;
    for (size_t i = 0; i < 2; i++) {
        double product = chirp[i] * factor;
        phase += fixed_phase(product) + fixed_phase(fma(chirp[i], factor, -product));
    }
    return phase;
}

oz_emitter oz_emitter_of(const ozma_signal *signal, const ozma_info *info, uint64_t key)
{
    /* Noise of deviation 1 has a power of 2 / rate in each hertz, whether real or complex. */
    double power = pow(10, signal->strength_db / 10) * oz_reference_hz(signal) * 2 / info->rate_hz;
    double amplitude = sqrt(info->type.is_complex ? power : 2 * power);
    int64_t first = llround(signal->start_s * info->rate_hz);
    int64_t end = first + llround(signal->duration_s * info->rate_hz);
    const int64_t origin = first;
    const oz_envelope envelope = oz_envelope_of(signal, info->rate_hz);
    first -= llround(oz_envelope_skirt(envelope));
    end += llround(oz_envelope_skirt(envelope));
    /* A signal that reaches an end of the recording goes on, so that no filter sees an edge. */
    oz_emitter emitter = {.is_complex = info->type.is_complex,
                          .first = first > 0 ? first : INT64_MIN,
                          .end = end < (int64_t)info->samples ? end : INT64_MAX,
                          .phase_step =
                              phase_step(fmod(signal->offset_hz, info->rate_hz), info->rate_hz),
                          .origin = origin,
                          .amplitude = amplitude,
                          .peak = signal->width_hz > 0 ? burst_crest * amplitude : amplitude,
                          .symbols_per_sample = signal->width_hz / info->rate_hz,
                          .key = key,
                          .envelope = envelope};
    set_chirp(emitter.chirp, signal->drift_hz_s, info->rate_hz);
    return emitter;
}

uint64_t oz_emitter_step_at(const oz_emitter *emitter, int64_t sample)
{
    double age = (double)(OZ_CLAMP(sample, emitter->first, emitter->end) - emitter->origin);
    return emitter->phase_step + chirp_times(emitter->chirp, 2 * age + 1);
}

OZ_INLINE void make_carrier(const oz_emitter *emitter, int64_t first, size_t count, float *re,
                            float *im)
{
    /* The parabola is laid out from a multiple of PIECE, so that it does not depend on `first`. */
    uint64_t skipped = (uint64_t)first % PIECE;
    double age = (double)(first - (int64_t)skipped - emitter->origin), square = age * age;
    uint64_t bend = chirp_times(emitter->chirp, 1);
    uint64_t slope = chirp_times(emitter->chirp, 2 * age);
    uint64_t phase = chirp_times(emitter->chirp, square) +
                     chirp_times(emitter->chirp, fma(age, age, -square)) +
                     skipped * (slope + skipped * bend) + (uint64_t)first * emitter->phase_step;
    uint64_t step = emitter->phase_step + slope + (2 * skipped + 1) * bend;
    uint32_t phases[PIECE];
    for (size_t i = 0; i < count; i++, phase += step, step += 2 * bend)
        phases[i] = (uint32_t)(phase >> 32);

    float amplitude = (float)emitter->amplitude;
    for (size_t i = 0; i < count; i++) {
        oz_phasor carrier = oz_phasor_at(phases[i]);
        re[i] = amplitude * carrier.re;
        im[i] = amplitude * carrier.im;
    }
}

/* The sum of the pulses of `symbols`, a `fraction` of a symbol after the middle one. */
OZ_INLINE float shape(const oz_symbol_shape *pulse, const float *symbols, double fraction)
{
    size_t phase = OZ_MIN((size_t)(fraction * OZ_PULSE_PHASES), OZ_PULSE_PHASES - 1);
    float share = (float)(fraction * OZ_PULSE_PHASES - (double)phase);
    const float *early = pulse->weights[phase], *late = pulse->weights[phase + 1];
    float sums[PARTIAL_SUMS] = {0};
    for (size_t at = 0; at < OZ_PULSE_SYMBOLS; at += PARTIAL_SUMS)
        for (size_t i = at; i < at + PARTIAL_SUMS; i++)
            sums[i - at] += symbols[i] * (early[i] + share * (late[i] - early[i]));
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

OZ_INLINE void modulate(const oz_emitter *emitter, const oz_symbol_shape *pulse, int64_t first,
                        size_t count, float *re, float *im)
{
    double pace = emitter->symbols_per_sample;
    double first_symbol = floor((double)first * pace);
    float symbols_re[PIECE + OZ_PULSE_SYMBOLS + 2], symbols_im[PIECE + OZ_PULSE_SYMBOLS + 2];
    for (size_t i = 0; i < OZ_COUNT(symbols_re); i++) {
        uint64_t word = oz_random_word(emitter->key, (uint64_t)(int64_t)first_symbol + i);
        oz_phasor symbol = oz_phasor_at((uint32_t)word);
        symbols_re[i] = symbol.re;
        symbols_im[i] = symbol.im;
    }
    for (size_t i = 0; i < count; i++) {
        double position = (double)(first + (int64_t)i) * pace, symbol = floor(position);
        size_t at = (size_t)(symbol - first_symbol);
        oz_phasor envelope = {shape(pulse, symbols_re + at, position - symbol),
                              shape(pulse, symbols_im + at, position - symbol)};
        oz_phasor carrier = {re[i], im[i]};
        re[i] = carrier.re * envelope.re - carrier.im * envelope.im;
        im[i] = carrier.re * envelope.im + carrier.im * envelope.re;
    }
}

static void apply_envelope(const oz_emitter *emitter, int64_t first, size_t count, float *re,
                           float *im)
{
    for (size_t i = 0; i < count; i++) {
        double age = (double)(first + (int64_t)i - emitter->origin);
        float gain = (float)sqrt(oz_envelope_power(emitter->envelope, age, age + 1));
        re[i] *= gain;
        im[i] *= gain;
    }
}

OZ_VECTORISED void oz_emitter_add(const oz_emitter *emitter, const oz_symbol_shape *pulse,
                                  int64_t first, size_t count, float *values)
{
    int64_t end = OZ_MIN(first + (int64_t)count, emitter->end);
    size_t length;
    for (int64_t at = OZ_MAX(first, emitter->first); at < end; at += (int64_t)length) {
        int64_t sent = at - emitter->delay;
        length = OZ_MIN((size_t)(end - at), PIECE - (uint64_t)sent % PIECE);
        size_t offset = (size_t)(at - first);
        float re[PIECE], im[PIECE];
        make_carrier(emitter, sent, length, re, im);
        if (emitter->symbols_per_sample > 0)
            modulate(emitter, pulse, sent, length, re, im);
        if (emitter->envelope.period > 0 || emitter->envelope.beam > 0)
            apply_envelope(emitter, sent, length, re, im);
        if (emitter->is_complex) {
            for (size_t i = 0; i < length; i++) {
                values[2 * (offset + i)] += re[i];
                values[2 * (offset + i) + 1] += im[i];
            }
        } else {
            for (size_t i = 0; i < length; i++)
                values[offset + i] += re[i];
        }
    }
}
