/* Turns packed samples into complex floats about another centre, at a lower rate. */
#ifndef OZMA_EXPORT_TUNER_H
#define OZMA_EXPORT_TUNER_H

#include "export/resampler.h"
#include "export/selection.h"

typedef struct {
    oz_transform_spec reading;
    oz_bounds channels;
    oz_dechirp shift;
    oz_resampler *resampler;
    uint64_t next_frame; /* from output 0; it starts below 0, and wraps round */
    uint64_t invalid_values;
    float cosines[OZ_RESAMPLER_PIECE], sines[OZ_RESAMPLER_PIECE]; /* of the shift, within a piece */
    float unpacked[2 * OZ_RESAMPLER_PIECE];
} oz_tuner;

/* Moves `center`, in cycles a frame, to 0. A tone keeps its amplitude, also if it was real. The
 * first oz_resampler_lead frames come before output 0. NULL if memory is short. */
oz_tuner *oz_tuner_create(const oz_transform_spec *reading, oz_bounds channels, double center,
                          double ratio);
void oz_tuner_destroy(oz_tuner *tuner); /* takes NULL */
/* Takes at most a piece of frames, or NULL for silence, and returns as oz_resample does. */
size_t oz_tune(oz_tuner *tuner, const void *frames, size_t count, const float **tuned);

#endif
