#include "export/tuner.h"

#include <stdlib.h>
#include <string.h>

#include "compute/unpack.h"

static double shift_angle(const oz_tuner *tuner, uint64_t frame)
{
    return -2 * M_PI * ldexp((double)oz_dechirp_phase(tuner->shift, frame), -64);
}

oz_tuner *oz_tuner_create(const oz_transform_spec *reading, oz_bounds channels, double center,
                          double ratio)
{
    oz_tuner *tuner = malloc(sizeof *tuner);
    oz_resampler *resampler = oz_resampler_create(ratio, 2 * (unsigned)oz_length(channels));
    if (!tuner || !resampler) {
        free(tuner);
        oz_resampler_destroy(resampler);
        return NULL;
    }
    *tuner = (oz_tuner){.reading = *reading,
                        .channels = channels,
                        .shift = oz_dechirp_about(0, 0, center),
                        .resampler = resampler,
                        .next_frame = -oz_resampler_lead(resampler)};
    if (!reading->type.is_complex)
        tuner->reading.scale *= 2; /* the negative frequency's half is filtered out */
    for (size_t n = 0; n < OZ_RESAMPLER_PIECE; n++) {
        tuner->cosines[n] = (float)cos(shift_angle(tuner, n));
        tuner->sines[n] = (float)sin(shift_angle(tuner, n));
    }
    return tuner;
}

void oz_tuner_destroy(oz_tuner *tuner)
{
    if (tuner)
        oz_resampler_destroy(tuner->resampler);
    free(tuner);
}

static inline void shift(const oz_tuner *tuner, bool is_complex, size_t count,
                         float *restrict reals, float *restrict imaginaries)
{
    const float first_cosine = (float)cos(shift_angle(tuner, tuner->next_frame));
    const float first_sine = (float)sin(shift_angle(tuner, tuner->next_frame));
    for (size_t n = 0; n < count; n++) {
        float cosine = first_cosine * tuner->cosines[n] - first_sine * tuner->sines[n];
        float sine = first_cosine * tuner->sines[n] + first_sine * tuner->cosines[n];
        float real = tuner->unpacked[is_complex ? 2 * n : n];
        float imaginary = is_complex ? tuner->unpacked[2 * n + 1] : 0;
        reals[n] = real * cosine - imaginary * sine;
        imaginaries[n] = real * sine + imaginary * cosine;
    }
}

size_t oz_tune(oz_tuner *tuner, const void *frames, size_t count, const float **tuned)
{
    for (unsigned i = 0; i < oz_length(tuner->channels); i++) {
        float *reals = oz_resampler_input(tuner->resampler, 2 * i);
        float *imaginaries = oz_resampler_input(tuner->resampler, 2 * i + 1);
        if (frames)
            tuner->invalid_values +=
                oz_unpack(&tuner->reading, frames, (unsigned)tuner->channels.first + i, count,
                          tuner->unpacked);
        else
            memset(tuner->unpacked, 0, sizeof tuner->unpacked);
        /* Each of these calls becomes a loop of its own. */
        if (tuner->reading.type.is_complex)
            shift(tuner, true, count, reals, imaginaries);
        else
            shift(tuner, false, count, reals, imaginaries);
    }
    tuner->next_frame += count;
    return oz_resample(tuner->resampler, count, tuned);
}
