/* Rows of floats and what to divide them by: the kernels' side of src/compute/matrix.h. */

typedef struct {
    global const float *values;
    uint rows, bins;
    global const float *gains; /* null for all 1 */
    global const float *level; /* null for all 1 */
} matrix;

/* A kernel takes MATRIX_PARAMETERS, which the host fills with OZ_CL_MATRIX, and then begins with
 * `const matrix m = MATRIX;`. */
#define MATRIX_PARAMETERS                                                           \
    global const float *restrict matrix_values, uint matrix_rows, uint matrix_bins, \
        global const float *restrict matrix_gains, global const float *restrict matrix_level
#define MATRIX                                                              \
    {                                                                       \
        matrix_values, matrix_rows, matrix_bins, matrix_gains, matrix_level \
    }

float row_gain(const matrix *m, uint row)
{
    return m->gains ? m->gains[row] : 1.0f;
}

float bin_level(const matrix *m, uint bin)
{
    return m->level ? m->level[bin] : 1.0f;
}

/* `index` and `bin` are multiples of four. */
float4 four_at(global const float *values, uint index)
{
    return *(global const float4 *)(values + index);
}

float4 four_levels(const matrix *m, uint bin)
{
    return m->level ? four_at(m->level, bin) : (float4)1.0f;
}

float power_of(float value, float gain, float level)
{
    return gain == 0.0f ? 0.0f : value / (gain * level);
}

float cell_power(const matrix *m, uint row, uint bin)
{
    return power_of(m->values[row * m->bins + bin], row_gain(m, row), bin_level(m, bin));
}
