/* Sums the powers of a task's spectra in order, and stores them as one row. Needs bins.cl. */

#define STORE_SUMS

INLINE void begin_sums(float *sums, const fft_job *job, fft_place place, fft_task task)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        global float *bin;
        sums[i] = find_bin(job, place, task.index, i, &bin) && task.resumes ? *bin : 0.0f;
    }
}

INLINE void add_to_sums(float *sums, const float2 *points)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        sums[i] += power_of(points[i]);
}

INLINE void store_sums(const float *sums, const fft_job *job, fft_place place, fft_task task)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        global float *bin;
        if (find_bin(job, place, task.index, i, &bin))
            *bin = sums[i];
    }
}
