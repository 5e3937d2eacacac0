#include "compute/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/window.h"
#include "support/support.h"

static size_t value_bytes(ozma_sample_type type)
{
    return ozma_sample_bytes(type) / (type.is_complex ? 2 : 1);
}

static bool is_float(ozma_sample_type type)
{
    return type.scalar == OZMA_F32 || type.scalar == OZMA_F64;
}

static bool is_signed(ozma_sample_type type)
{
    return type.scalar == OZMA_I8 || type.scalar == OZMA_I16 || type.scalar == OZMA_I32;
}

/* The number of values of an integer type. */
static double range_of(ozma_sample_type type)
{
    return (double)(UINT64_C(1) << 8 * value_bytes(type));
}

static double stored_value(ozma_sample_type type, const uint8_t *bytes)
{
    size_t size = value_bytes(type);
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[type.big_endian ? i : size - 1 - i];
    if (type.scalar == OZMA_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type.scalar == OZMA_F32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    double range = range_of(type);
    return is_signed(type) && (double)bits >= range / 2 ? (double)bits - range : (double)bits;
}

static double read_value(const oz_transform_spec *spec, const uint8_t *bytes)
{
    double value = stored_value(spec->type, bytes);
    return spec->symmetric ? fmax(value, 1 - range_of(spec->type) / 2) : value;
}

static double centred_value(const oz_transform_spec *spec, const uint8_t *bytes)
{
    ozma_sample_type type = spec->type;
    double value = read_value(spec, bytes);
    if (is_float(type))
        return isfinite((float)value) ? value : 0;
    return is_signed(type) ? value : value - (range_of(type) - 1) / 2;
}

static const uint8_t *sample_at(const oz_transform_spec *spec, const uint8_t *frames,
                                unsigned channel, size_t n)
{
    return frames + (n * spec->channels + channel) * ozma_sample_bytes(spec->type);
}

void reference_windowed(const oz_transform_spec *spec, const uint8_t *frames, unsigned channel,
                        double complex *samples)
{
    for (uint32_t n = 0; n < spec->length; n++) {
        const uint8_t *sample = sample_at(spec, frames, channel, n);
        double complex value = centred_value(spec, sample);
        if (spec->type.is_complex) {
            double second = centred_value(spec, sample + value_bytes(spec->type));
            value = spec->swap_iq ? second + creal(value) * I : value + second * I;
        }
        samples[n] = spec->scale * oz_window_value(spec->window, n, spec->length) * value;
    }
}

void reference_dechirp(oz_dechirp dechirp, uint32_t spectrum, uint32_t length,
                       double complex *samples)
{
    for (uint32_t n = 0; n < length; n++) {
        uint64_t t = (uint64_t)spectrum * length + n;
        double turns =
            ldexp((double)(dechirp.frequency * t) + (double)(dechirp.curve * t * t), -64);
        samples[n] *= cexp(-2 * M_PI * I * turns);
    }
}

void reference_add_health(const oz_transform_spec *spec, const uint8_t *frames, unsigned channel,
                          oz_row_health *health)
{
    ozma_sample_type type = spec->type;
    size_t size = ozma_sample_bytes(type);
    size_t step = value_bytes(type);
    double range = is_float(type) ? 0 : range_of(type);
    double lowest = is_signed(type) ? -range / 2 : 0;
    double margin = step == 4 ? 255 : 0;
    const uint8_t *first = sample_at(spec, frames, channel, 0);
    for (uint32_t n = 0; n < spec->length; n++) {
        const uint8_t *sample = sample_at(spec, frames, channel, n);
        if (!health->varied && memcmp(sample, first, size) != 0)
            health->varied = 1;
        for (size_t at = 0; at < size; at += step) {
            double value = read_value(spec, sample + at);
            if (is_float(type))
                health->invalid += !isfinite((float)value);
            else
                health->clipped += value <= lowest + margin || value >= lowest + range - 1 - margin;
        }
    }
}

static double complex root_of_unity(uint64_t power, uint32_t length)
{
    return cexp(-2 * M_PI * I * (double)(power % length) / length);
}

/* Splits off the least prime factor. The samples lie `stride` apart, and `roots` are those of
 * stride * length. */
static void split(const double complex *samples, size_t stride, size_t length,
                  const double complex *roots, double complex *spectrum, double complex *work)
{
    if (length == 1) {
        *spectrum = *samples;
        return;
    }
    size_t factor = 2;
    while (length % factor != 0)
        factor++;
    size_t part = length / factor;
    for (size_t j = 0; j < factor; j++)
        split(samples + j * stride, stride * factor, part, roots, work + j * part, spectrum);
    for (size_t k = 0; k < length; k++) {
        const double complex *terms = work + k % part;
        double complex sum = terms[0];
        for (size_t j = 1; j < factor; j++)
            sum += terms[j * part] * roots[j * k % length * stride];
        spectrum[k] = sum;
    }
}

void reference_transform(const double complex *samples, uint32_t length, double complex *spectrum)
{
    double complex *roots = calloc(2 * (size_t)length, sizeof *roots);
    ck_assert_ptr_nonnull(roots);
    for (uint32_t k = 0; k < length; k++)
        roots[k] = root_of_unity(k, length);
    split(samples, 1, length, roots, spectrum, roots + length);
    free(roots);
}

double complex reference_coefficient(const double complex *samples, uint32_t length, uint32_t k)
{
    double complex root = root_of_unity(k, length);
    double complex sum = 0;
    for (uint32_t n = length; n-- > 0;)
        sum = sum * root + samples[n];
    return sum;
}

uint32_t reference_frequency(const oz_transform_spec *spec, uint32_t bin)
{
    return spec->type.is_complex ? (bin + spec->length - spec->length / 2) % spec->length : bin;
}

static bool has_cell(const host_matrix *matrix, int64_t row, int64_t bin)
{
    return row >= 0 && row < matrix->rows && bin >= 0 && bin < matrix->bins;
}

double reference_power(const host_matrix *matrix, int64_t row, int64_t bin)
{
    if (!has_cell(matrix, row, bin))
        return 0;
    double gain = matrix->gains ? matrix->gains[row] : 1;
    double level = matrix->level ? matrix->level[bin] : 1;
    return gain == 0 ? 0 : matrix->values[row * matrix->bins + bin] / (gain * level);
}

bool reference_selected(const host_matrix *matrix, const float *bars, bool peaks_only,
                        uint32_t index)
{
    int64_t row = index / matrix->bins;
    int64_t bin = index % matrix->bins;
    double power = reference_power(matrix, row, bin);
    bool selected = power > bars[bin];
    for (int near = 0; near < 9 && selected && peaks_only; near++) {
        int64_t r = row + near / 3 - 1;
        int64_t b = bin + near % 3 - 1;
        double other = reference_power(matrix, r, b);
        if (has_cell(matrix, r, b))
            selected = r * matrix->bins + b < index ? power > other : power >= other;
    }
    return selected;
}

double reference_path_sum(const host_matrix *matrix, const oz_path *path)
{
    double sum = 0;
    for (uint32_t i = 0; i < path->rows; i++) {
        float drift = path->slope * (float)i;
        int64_t first = path->bin + (int64_t)floorf(drift + 0.5F);
        for (uint32_t j = 0; j < path->bins; j++)
            sum += reference_power(matrix, (int64_t)path->row + i, first + j);
    }
    return sum;
}

double reference_warmth(const host_matrix *matrix, uint32_t row, uint32_t bin)
{
    double sum = 0;
    int cells = 0;
    for (int64_t r = (int64_t)row - OZ_NEAR_ROWS; r <= row + OZ_NEAR_ROWS; r++) {
        for (int64_t b = (int64_t)bin - OZ_NEAR_BINS; b <= bin + OZ_NEAR_BINS; b++) {
            sum += reference_power(matrix, r, b);
            cells += has_cell(matrix, r, b);
        }
    }
    return sum / cells;
}
