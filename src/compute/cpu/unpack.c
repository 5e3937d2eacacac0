#include "compute/unpack.h"

#include "compute/cpu/samples.h"

#define PIECE_SAMPLES ((size_t)1024)

uint64_t oz_unpack(const oz_transform_spec *spec, const void *frames, unsigned channel,
                   size_t count, float *to)
{
    const oz_packing packing = oz_packing_of(spec, false);
    _Alignas(64) char plain[PIECE_SAMPLES * OZ_MAX_SAMPLE_BYTES];
    float scales[PIECE_SAMPLES];
    for (size_t i = 0; i < PIECE_SAMPLES; i++)
        scales[i] = spec->scale;
    uint64_t invalid = 0;
    for (size_t done = 0; done < count; done += PIECE_SAMPLES) {
        size_t samples = OZ_MIN(PIECE_SAMPLES, count - done);
        oz_row_health health = {.varied = 1};
        oz_gather(&packing, (const char *)frames + done * packing.frame_bytes, channel, samples,
                  plain);
        oz_convert(&packing, plain, samples, plain, scales, to + done * packing.values, &health);
        invalid += health.invalid;
    }
    return invalid;
}
