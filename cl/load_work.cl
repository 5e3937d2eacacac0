/* Loads what the stage before stored.
 *
 *   FILTERED    multiply by the filter, and conjugate, so that a forward transform leads back
 */

#define TILE_LANES (COLUMNS > 1 ? LANES : 1)

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    uint first = work_address(first_input(place), COLUMNS, TILE_LANES);
    global const float2 *work =
        (global const float2 *)job->input + job->input_offset + (size_t)spectrum * SIZE + first;
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        uint offset = work_address(i * INPUT_STEP, COLUMNS, TILE_LANES);
        points[i] = work[offset];
        if (FILTERED)
            points[i] = conjugate(multiply(points[i], (job->filter + first)[offset]));
    }
}
