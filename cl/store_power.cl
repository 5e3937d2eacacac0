/* Stores the powers of each spectrum as a row. Needs bins.cl. */

INLINE void store(const float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        global float *bin;
        if (find_bin(job, place, spectrum, i, &bin))
            *bin = power_of(points[i]);
    }
}
