/* Loads a row of floats in the order that makes an FFT a cosine transform (Makhoul's): the even
 * elements rising, then the odd ones falling.
 *
 * Where another stage follows, two of them make one point, so SIZE is half the row's length. The
 * last stage parts them again, with load_parted.cl.
 */

INLINE void load(float2 *points, const fft_job *job, fft_place place, uint spectrum)
{
    global const float *row = (global const float *)job->input + (size_t)spectrum * job->length;
    UNROLLED
    for (uint i = 0; i < POINTS; i++) {
        uint n = first_input(place) + i * INPUT_STEP;
        bool rises = i < POINTS / 2;
#if COLUMNS > 1
        float4 four = ((global const float4 *)row)[rises ? n : SIZE - 1 - n];
        points[i] = rises ? four.s02 : four.s31;
#else
        points[i] = (float2)(row[rises ? 2 * n : 2 * (SIZE - n) - 1], 0.0f);
#endif
    }
}
