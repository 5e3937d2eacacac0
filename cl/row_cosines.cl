/* For store_peaks.cl: the squares of the lower half of a cosine transform, from the FFT of the row
 * in the order of load_rows.cl. Needs fft.cl.
 *
 * Term k is the real part of point k, turned back by k / (4 SIZE). The imaginary part is term
 * SIZE - k, so the columns beyond the middle one would only repeat the others.
 */

#define ROW_BINS (SIZE / 2)

INLINE bool row_value(float2 point, fft_place place, uint i, uint *bin, float *value)
{
    uint first = first_output(place);
    float2 turned = multiply(point, phasor(-i * OUTPUT_STEP * TURN_OVER(4 * SIZE)));
    turned = multiply(turned, phasor(-first * TURN_OVER(4 * SIZE)));
    uint k = first + i * OUTPUT_STEP;
    bool is_lower = i < POINTS / 2;
    *bin = is_lower ? k : SIZE - k;
    *value = is_lower ? turned.x * turned.x : turned.y * turned.y;
    return is_lower ? 2 * place.column <= COLUMNS : place.column > 0 && 2 * place.column < COLUMNS;
}
