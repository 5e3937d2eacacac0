/* Where the last stage's points go in a row of power, which rises in frequency. Needs fft.cl.
 *
 *   CENTRED    the row starts at the most negative frequency, not at 0
 *   PADDED     the spectrum is shorter than SIZE
 */

/* The bin of point i, in a row counted from the first of the launch. False if rows omit it. */
INLINE bool find_bin(const fft_job *job, fft_place place, uint row, uint i, global float **bin)
{
    global float *bins = (global float *)job->output + job->output_offset + (size_t)row * job->bins;
    if (!PADDED) {
        *bin = bins + first_output(place) + (CENTRED ? i ^ (POINTS / 2) : i) * OUTPUT_STEP;
        return CENTRED || i < POINTS / 2;
    }
    uint k = first_output(place) + i * OUTPUT_STEP;
    uint shifted = CENTRED ? k + job->bins / 2 : k;
    *bin = bins + (shifted < job->bins ? shifted : shifted - job->bins);
    return i < POINTS / 2 && k < job->bins;
}
