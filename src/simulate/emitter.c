/* A tone is a carrier. A burst is a carrier under random symbols of constant power, one for each
 * cycle of its width: its spectrum is flat, and its energy hardly varies with the seed. */
#include "simulate/emitter.h"

#include "core/error.h"
#include "core/numbers.h"
#include "core/parse.h"
#include "core/window.h"
#include "simulate/noise.h"
#include "simulate/vector.h"

enum {
    PIECE = 512,
    MAX_STRENGTH_DB = 200,
    PARTIAL_SUMS = 8
};
/* Bounds the sum of a pulse's weights, 2.3, times the modulus of a symbol. */
static const double burst_crest = 2.4;

void ozma_signal_init(ozma_signal *signal, ozma_kind kind, double offset_hz, double strength_db)
{
    *signal = (ozma_signal){.kind = kind,
                            .offset_hz = offset_hz,
                            .width_hz = NAN,
                            .duration_s = NAN,
                            .strength_db = strength_db};
}

void oz_pulse_init(oz_pulse *pulse)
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

static ozma_status check_band(const ozma_signal *signal, const char *name, const ozma_info *info,
                              ozma_error *error)
{
    if (signal->kind == OZMA_SPIKE && !(signal->width_hz > 0))
        return oz_fail(error, OZMA_ERROR_USAGE, "a burst needs a width above 0");
    double margin = signal->kind == OZMA_SPIKE ? signal->width_hz / 2 : 0;
    double high = info->rate_hz / 2, low = info->type.is_complex ? -high : 0;
    double seconds =
        fmin(signal->duration_s, (double)info->samples / info->rate_hz - signal->start_s);
    double sweep = signal->drift_hz_s * seconds;
    if (!isnan(signal->drift_hz_s) && signal->offset_hz + fmin(sweep, 0) - margin >= low &&
        signal->offset_hz + fmax(sweep, 0) + margin <= high)
        return OZMA_OK;
    char text[3][OZ_NUMBER_SIZE];
    return oz_fail(
        error, OZMA_ERROR_USAGE,
        "the %s at an offset of %s Hz does not fit the band, which runs from %s to %s Hz", name,
        oz_format_number(text[0], signal->offset_hz), oz_format_number(text[1], low),
        oz_format_number(text[2], high));
}

/* A signal that reaches an end of the recording goes on past it, so that no filter sees an edge. */
static ozma_status place_in_time(oz_emitter *emitter, const char *name, const ozma_info *info,
                                 ozma_error *error)
{
    const ozma_signal *signal = &emitter->signal;
    double samples = (double)info->samples;
    double first = round(signal->start_s * info->rate_hz);
    double length = isnan(signal->duration_s) ? samples : round(signal->duration_s * info->rate_hz);
    char text[2][OZ_NUMBER_SIZE];
    if (!(first >= 0 && first < samples))
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "the %s starts at %s s, outside the recording, which lasts %s s", name,
                       oz_format_number(text[0], signal->start_s),
                       oz_format_number(text[1], samples / info->rate_hz));
    if (length < 1)
        return oz_fail(error, OZMA_ERROR_USAGE, "the %s's duration, %s s, is under one sample",
                       name, oz_format_number(text[0], signal->duration_s));
    emitter->origin = (int64_t)first;
    emitter->first = first > 0 ? (int64_t)first : INT64_MIN;
    emitter->end = first + length < samples ? (int64_t)(first + length) : INT64_MAX;
    return OZMA_OK;
}

ozma_status oz_emitter_init(oz_emitter *emitter, const ozma_signal *signal, const ozma_info *info,
                            uint64_t key, ozma_error *error)
{
    if (signal->kind != OZMA_TONE && signal->kind != OZMA_SPIKE)
        return oz_fail(error, OZMA_ERROR_USAGE, "only tones and bursts can be simulated");
    bool is_burst = signal->kind == OZMA_SPIKE;
    const char *name = is_burst ? "burst" : "tone";
    if (!(fabs(signal->strength_db) <= MAX_STRENGTH_DB))
        return oz_fail(error, OZMA_ERROR_USAGE, "a %s's strength must be from -%d to %d dB", name,
                       MAX_STRENGTH_DB, MAX_STRENGTH_DB);
    ozma_status status = check_band(signal, name, info, error);
    if (status != OZMA_OK)
        return status;

    /* Noise of deviation 1 has a power of 2 / rate in each hertz, whether real or complex. */
    double power =
        pow(10, signal->strength_db / 10) * (is_burst ? signal->width_hz : 1) * 2 / info->rate_hz;
    double amplitude = sqrt(info->type.is_complex ? power : 2 * power);
    *emitter = (oz_emitter){.signal = *signal,
                            .is_complex = info->type.is_complex,
                            .phase_step = phase_step(signal->offset_hz, info->rate_hz),
                            .amplitude = amplitude,
                            .peak = is_burst ? burst_crest * amplitude : amplitude,
                            .symbols_per_sample = is_burst ? signal->width_hz / info->rate_hz : 0,
                            .key = key};
    set_chirp(emitter->chirp, signal->drift_hz_s, info->rate_hz);
    return place_in_time(emitter, name, info, error);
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
OZ_INLINE float shape(const oz_pulse *pulse, const float *symbols, double fraction)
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

OZ_INLINE void modulate(const oz_emitter *emitter, const oz_pulse *pulse, int64_t first,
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

OZ_VECTORISED void oz_emitter_add(const oz_emitter *emitter, const oz_pulse *pulse, int64_t first,
                                  size_t count, float *values)
{
    int64_t end = OZ_MIN(first + (int64_t)count, emitter->end);
    size_t length;
    for (int64_t at = OZ_MAX(first, emitter->first); at < end; at += (int64_t)length) {
        length = OZ_MIN((size_t)(end - at), PIECE - (uint64_t)at % PIECE);
        size_t offset = (size_t)(at - first);
        float re[PIECE], im[PIECE];
        make_carrier(emitter, at, length, re, im);
        if (emitter->signal.kind == OZMA_SPIKE)
            modulate(emitter, pulse, at, length, re, im);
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
