/* Turns samples back by a chirp, whose phase is exact in 64 bits. Needs fft.cl and samples.cl.
 *
 *   DECHIRPS    0 to leave the samples as they are
 */

/* `count` points hold the samples `first`, `first + step` and so on, of one spectrum. */
INLINE void dechirp(float2 *points, uint count, const fft_job *job, uint spectrum, uint first,
                    uint step)
{
#if DECHIRPS
    ulong frequency = job->dechirp.x;
    ulong curve = job->dechirp.y;
    ulong frame = job->first_frame + (ulong)(spectrum / SUMMED) * job->length + first;
    ulong phase = (frequency + curve * frame) * frame;
    ulong advance = (frequency + curve * (2 * frame + step)) * step;
    ulong bend = 2 * curve * step * step;
    UNROLLED
    for (uint i = 0; i < count; i++, phase += advance, advance += bend)
        points[i] = multiply(points[i], conjugate(phasor((uint)(phase >> 32))));
#endif
}
