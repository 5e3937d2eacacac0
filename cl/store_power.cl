/* Sums the powers of a task's spectra in order, and stores them as one row, rising in frequency.
 *
 *   CENTRED    the row starts at the most negative frequency, not at 0
 *   PADDED     the spectrum is shorter than SIZE
 */

typedef struct {
    float sums[POINTS];
} store_state;

/* Where point i belongs. False if rows do not hold it. */
INLINE bool find_bin(const fft_job *job, fft_place place, fft_task task, uint i, global float **bin)
{
    global float *row = (global float *)job->output + job->output_offset;
    row += (size_t)task.index * job->bins;
    if (!PADDED) {
        *bin = row + first_output(place) + (CENTRED ? i ^ (POINTS / 2) : i) * OUTPUT_STEP;
        return CENTRED || i < POINTS / 2;
    }
    uint k = first_output(place) + i * OUTPUT_STEP;
    uint shifted = CENTRED ? k + job->bins / 2 : k;
    *bin = row + (shifted < job->bins ? shifted : shifted - job->bins);
    return i < POINTS / 2 && k < job->bins;
}

INLINE void begin_store(store_state *state, const fft_job *job, fft_place place, fft_task task)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        global float *bin;
        state->sums[i] = find_bin(job, place, task, i, &bin) && task.resumes ? *bin : 0.0f;
    }
}

INLINE void store(store_state *state, const float2 *points, const fft_job *job, fft_place place,
                  uint spectrum)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        state->sums[i] += fma(points[i].x, points[i].x, points[i].y * points[i].y);
}

INLINE void end_store(store_state *state, const fft_job *job, fft_place place, fft_task task)
{
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        global float *bin;
        if (find_bin(job, place, task, i, &bin))
            *bin = state->sums[i];
    }
}
