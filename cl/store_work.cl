/* Stores complex points for the next stage, whose tiles have NEXT_LANES of NEXT_COLUMNS. */

typedef global float2 *store_state; /* the item's first point in the first spectrum */

INLINE void begin_store(store_state *first, const fft_job *job, fft_place place, fft_task task)
{
    *first =
        (global float2 *)job->output + work_address(first_output(place), NEXT_COLUMNS, NEXT_LANES);
}

INLINE void store(store_state *first, const float2 *points, const fft_job *job, fft_place place,
                  uint spectrum)
{
    global float2 *work = *first + (size_t)spectrum * SIZE;
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        work[work_address(i * OUTPUT_STEP, NEXT_COLUMNS, NEXT_LANES)] = points[i];
}

INLINE void end_store(store_state *first, const fft_job *job, fft_place place, fft_task task)
{
}
