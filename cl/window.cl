/* The window as a polynomial of WINDOW_DEGREE in sin^2(pi n / length), which keeps the small
 * weights at its ends accurate. Needs phase.cl. */

INLINE float window_weight(float4 terms, float sine)
{
    float square = sine * sine;
    float weight = WINDOW_DEGREE == 3 ? fma(terms.s3, square, terms.s2) : terms.s2;
    weight = WINDOW_DEGREE >= 2 ? fma(weight, square, terms.s1) : terms.s1;
    return WINDOW_DEGREE >= 1 ? fma(weight, square, terms.s0) : terms.s0;
}
