/* For store_peaks.cl: rows of power, from 0 Hz upwards and round. Needs fft.cl. */

#define ROW_BINS SIZE

INLINE bool row_value(float2 point, fft_place place, uint i, uint *bin, float *value)
{
    *bin = first_output(place) + i * OUTPUT_STEP;
    *value = power_of(point);
    return true;
}
