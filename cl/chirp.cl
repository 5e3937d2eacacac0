/* Bluestein's algorithm finds a DFT of any length as a convolution: multiply the samples by a
 * falling chirp, and filter them with a rising one. A last chirp would only turn the bins, so
 * powers need none. Needs fft.cl. */

/* The phase of count / (2 length) turns. Whole turns overflow, which drops them exactly. */
INLINE uint half_steps(const fft_job *job, ulong count)
{
    return (uint)((count * job->half_step.x + mul_hi(count, job->half_step.y)) >> 32);
}

/* exp(i pi n^2 / length) */
INLINE float2 chirp(const fft_job *job, uint n)
{
    return phasor(half_steps(job, (ulong)n * n));
}
