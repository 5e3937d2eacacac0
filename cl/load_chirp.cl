/* Loads the chirp whose transform is Bluestein's filter, scaled for the way back. Needs chirp.cl.
 */

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        uint n = first_input(place) + i * INPUT_STEP;
        uint distance = i < POINTS / 2 ? n : SIZE - n;
        points[i] = chirp(job, distance) * (distance < job->length ? 1.0f / SIZE : 0.0f);
    }
}
