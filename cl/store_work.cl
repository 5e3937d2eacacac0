/* Stores complex points for the next stage, whose tiles have NEXT_LANES of NEXT_COLUMNS. */

INLINE void store(const float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    global float2 *work = (global float2 *)job->output + job->output_offset +
                          (size_t)spectrum * SIZE +
                          work_address(first_output(place), NEXT_COLUMNS, NEXT_LANES);
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        work[work_address(i * OUTPUT_STEP, NEXT_COLUMNS, NEXT_LANES)] = points[i];
}
