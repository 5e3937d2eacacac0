/* Loads windowed samples times the falling chirp, then zeros, which fill at least half of SIZE.
 * Needs samples.cl, window.cl, dechirp.cl and chirp.cl. */

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    global const stored_sample *samples = (global const stored_sample *)job->input +
                                          job->input_offset + spectrum_start(spectrum, job->length);
    UNROLLED
    for (uint i = 0; i < POINTS / 2; i++) {
        uint n = first_input(place) + i * INPUT_STEP;
        float weight = window_weight(job->window, phasor(half_steps(job, n)).y);
        float2 factor = conjugate(chirp(job, n)) * (n < job->length ? weight : 0.0f);
        points[i] = multiply(read_sample(samples, min(n, job->length - 1)), factor);
        points[i + POINTS / 2] = 0.0f;
    }
    dechirp(points, POINTS / 2, job, spectrum, first_input(place), INPUT_STEP);
}
