#include "search/sky.h"

#include <string.h>

/* Marsaglia and Tsang's method, for a shape of at least 1. */
static double gamma_value(double shape, uint64_t *seed)
{
    const double base = shape - 1.0 / 3;
    for (;;) {
        const double normal = test_normal(seed);
        const double root = 1 + normal / sqrt(9 * base);
        const double cube = root * root * root;
        const double uniform = test_uniform(seed);
        const double square = normal * normal;
        if (root > 0 && (uniform < 1 - 0.0331 * square * square ||
                         log(uniform) < square / 2 + base * (1 - cube + log(cube))))
            return base * cube / shape;
    }
}

sky make_sky(uint32_t rows, uint32_t bins, double shape, uint64_t seed)
{
    enum {
        MOST_FRESH = 1 << 22 /* later cells are drawn from these, which is quicker */
    };
    const size_t cells = (size_t)rows * bins;
    sky s = {.rows = rows,
             .bins = bins,
             .shape = shape,
             .bin_hz = 2.7939677238464355,
             .row_s = 18.253611008,
             .cells = scene_memory((cells + 1) * sizeof(float)),
             .bits = 32,
             .search = make_scene(8, 0, 0)};
    s.search.options.fft_count = 0;
    for (size_t i = 0; i < cells; i++)
        s.cells[i] = i < MOST_FRESH ? (float)gamma_value(shape, &seed)
                                    : s.cells[test_random(&seed) % MOST_FRESH];
    return s;
}

double sky_hz(const sky *s, double bin)
{
    return SKY_LOW_HZ + bin * s->bin_hz;
}

float *sky_cell(const sky *s, uint32_t row, uint32_t bin)
{
    return &s->cells[(size_t)row * s->bins + bin];
}

void add_sky_tone(const sky *s, double bin, double bins_per_row, double snr)
{
    enum {
        STEPS = 256
    };
    const double excess = snr * sqrt(fmax(fabs(bins_per_row), 1) / (s->rows * s->shape));
    for (uint32_t step = 0; step < s->rows * STEPS; step++) {
        const double place = round(bin + bins_per_row * (step + 0.5) / STEPS);
        *sky_cell(s, step / STEPS, (uint32_t)place) += (float)(excess / STEPS);
    }
}

void add_bandpass(sky *s, uint32_t coarse_channels)
{
    const uint32_t width = s->bins / coarse_channels;
    const uint32_t middle = s->falls ? width - 1 - width / 2 : width / 2;
    uint64_t seed = width;
    double gain = 0;
    s->coarse_channels = coarse_channels;
    for (uint32_t bin = 0; bin < s->bins; bin++) {
        if (bin % width == 0)
            gain = 1e10 * (0.7 + 0.6 * test_uniform(&seed));
        const double place = 2 * ((double)(bin % width) - middle) / width;
        const double level = gain * (1 - 0.5 * pow(sin(place * M_PI / 2), 12)) *
                             (1 + 0.01 * cos(5 * M_PI * place)) * (bin % width == middle ? 30 : 1);
        for (uint32_t row = 0; row < s->rows; row++)
            *sky_cell(s, row, bin) *= (float)level;
    }
}

void rescale_sky(const sky *s, double mean, double deviation)
{
    for (size_t i = 0; i < (size_t)s->rows * s->bins; i++)
        s->cells[i] = (float)(mean + (s->cells[i] - 1) * sqrt(s->shape) * deviation);
}

static void put(FILE *file, const char *keyword, const void *value, size_t bytes)
{
    const uint32_t length = (uint32_t)strlen(keyword);
    fwrite(&length, sizeof length, 1, file);
    fputs(keyword, file);
    if (bytes)
        fwrite(value, bytes, 1, file);
}

static void put_header(FILE *file, const sky *s)
{
    put(file, "HEADER_START", NULL, 0);
    put(file, "telescope_id", &(int32_t){4}, 4);
    put(file, "data_type", &(int32_t){1}, 4);
    put(file, "nifs", &(int32_t){1}, 4);
    put(file, "nbits", &s->bits, 4);
    put(file, "nchans", &s->bins, 4);
    put(file, "fch1", &(double){sky_hz(s, s->falls ? s->bins - 1 : 0) / 1e6}, 8);
    put(file, "foff", &(double){(s->falls ? -s->bin_hz : s->bin_hz) / 1e6}, 8);
    put(file, "tstart", &(double){60000}, 8);
    put(file, "tsamp", &s->row_s, 8);
    put(file, "HEADER_END", NULL, 0);
}

const char *write_sky(const sky *s)
{
    const char *path = test_temp_path("sky.fil");
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    put_header(file, s);
    const size_t bits = (size_t)s->bits;
    const size_t row_bytes = s->bins * bits / 8;
    uint8_t *packed = scene_memory(row_bytes);
    for (uint32_t row = 0; row < s->rows; row++) {
        memset(packed, 0, row_bytes);
        for (uint32_t bin = 0; bin < s->bins; bin++) {
            const float value = *sky_cell(s, row, s->falls ? s->bins - 1 - bin : bin);
            if (bits == 32) {
                memcpy(packed + bin * sizeof value, &value, sizeof value);
                continue;
            }
            const unsigned code = (unsigned)fmin(fmax(roundf(value), 0), (1U << bits) - 1);
            packed[bin * bits / 8] |= (uint8_t)(code << bin * bits % 8);
        }
        ck_assert_uint_eq(fwrite(packed, 1, row_bytes, file), row_bytes);
    }
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

result search_written_sky(const sky *s, const char *path)
{
    ozma_open_options open;
    ozma_open_options_init(&open);
    open.coarse_channels = s->coarse_channels;
    return search_file(&s->search, path, &open);
}

result search_sky(const sky *s)
{
    return search_written_sky(s, write_sky(s));
}
