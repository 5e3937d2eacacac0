/* Loads windowed samples. Needs samples.cl, window.cl and dechirp.cl.
 *
 * With DONE at 2, the load stands in for a first stage of that length: one team takes the sums of
 * the two halves, for the even bins, and another their differences. Reading every sample twice
 * costs less than a trip through global memory.
 */

/* Samples `first`, `first + step` and so on, of one spectrum. */
INLINE void read_windowed(float2 *points, const fft_job *job, uint spectrum, uint first, uint step)
{
    global const stored_sample *samples = (global const stored_sample *)job->input +
                                          job->input_offset + spectrum_start(spectrum, SIZE) +
                                          (size_t)first * CHANNELS;
    float2 start = phasor(first * TURN_OVER(2 * SIZE));
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        float sine = multiply(start, phasor(i * step * TURN_OVER(2 * SIZE))).y;
        points[i] = read_sample(samples, i * step) * window_weight(job->window, sine);
    }
    dechirp(points, POINTS, job, spectrum, first, step);
}

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
#if DONE == 1
    read_windowed(points, job, spectrum, first_input(place), INPUT_STEP);
#else
    read_windowed(points, job, spectrum, place.item, TEAM);
    float2 second_half[POINTS];
    read_windowed(second_half, job, spectrum, LENGTH + place.item, TEAM);
    float sign = place.column ? -1.0f : 1.0f;
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        points[i] = (float2)(fma(sign, second_half[i].x, points[i].x),
                             fma(sign, second_half[i].y, points[i].y));
#endif
}
