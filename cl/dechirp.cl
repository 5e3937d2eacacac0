/* Turns samples back by a chirp, whose phase is exact in 64 bits. Needs fft.cl and samples.cl.
 *
 *   DECHIRPS        0 to leave the samples as they are
 *   NATIVE_SINES    is defined if the hardware's sines are good enough
 */

INLINE float2 turn_back(uint phase)
{
#ifdef NATIVE_SINES
    float angle = (float)as_int(phase) * (M_PI_F * 0x1p-31f);
    return (float2)(native_cos(angle), -native_sin(angle));
#else
    return conjugate(phasor(phase));
#endif
}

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
        points[i] = multiply(points[i], turn_back((uint)(phase >> 32)));
#endif
}
