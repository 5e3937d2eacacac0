#include "compute/crests.h"

#include <math.h>

#include "compute/harness.h"
#include "compute/reference.h"

#define TOLERANCE 2e-5 /* of a value or of its row's mean, whichever is larger */
#define FIRST_RATE 2
#define AT 3

typedef struct {
    oz_backend *backend;
    oz_crests *crests;
    oz_planes shape;
    uint32_t bins;
    oz_buffer *input, *dechirps; /* no dechirps for cosines */
    double *expected;
} trial;

static size_t all_rows(const trial *t)
{
    return (size_t)t->shape.planes * t->shape.rows;
}

static oz_crest_output run(const trial *t, bool stores)
{
    oz_crest_output output = {stores ? test_blank(all_rows(t) * t->bins * sizeof(float)) : NULL,
                              test_blank(all_rows(t) * sizeof(float)),
                              test_blank((AT + t->shape.planes) * sizeof(float)), AT};
    const oz_crest_ops *ops = t->backend->crests;
    if (t->dechirps)
        ops->spectra(t->backend, t->crests, t->input, t->dechirps, FIRST_RATE, t->shape, &output);
    else
        ops->cosines(t->backend, t->crests, t->input, t->shape, &output);
    return output;
}

/* Returns the row's peak. */
static double check_row(const trial *t, size_t row, const float *values, float mean)
{
    const double *expected = t->expected + row * t->bins;
    double sum = 0;
    double top = 0;
    for (uint32_t k = 0; k < t->bins; k++) {
        sum += expected[k];
        top = k > 0 ? fmax(top, expected[k]) : 0;
    }
    const double wanted = sum / t->bins;
    for (uint32_t k = 0; k < t->bins; k++)
        if (!(fabs(values[k] - expected[k]) <= TOLERANCE * fmax(wanted, expected[k])))
            ck_abort_msg("length %u, row %zu, bin %u: %g, not %g", t->shape.length, row, k,
                         values[k], expected[k]);
    ck_assert_double_le(fabs(mean - wanted), TOLERANCE * wanted);
    return sum > 0 ? top / wanted : 0;
}

static void check(trial *t)
{
    const oz_crest_spec spec = {.lengths = t->dechirps ? t->shape.length : 0,
                                .cosine_length = t->dechirps ? 0 : t->shape.length,
                                .most_cells = t->shape.rows * t->shape.length,
                                .most_planes = t->shape.planes};
    oz_backend *backend = t->backend;
    const uint64_t before = backend->statistics.device_bytes;
    t->crests = backend->crests->create(backend, &spec);
    ck_assert_msg(t->crests, "%s", backend->error.message);
    ck_assert_uint_eq(backend->statistics.device_bytes - before,
                      backend->crests->memory(backend, &spec));

    const size_t mean_bytes = all_rows(t) * sizeof(float);
    const size_t peak_bytes = (AT + t->shape.planes) * sizeof(float);
    const oz_crest_output stored = run(t, true);
    const float *values = test_download(stored.values, mean_bytes * t->bins);
    const float *means = test_download(stored.means, mean_bytes);
    const float *peaks = test_download(stored.peaks, peak_bytes);
    ck_assert(isnan(peaks[AT - 1]));
    for (size_t plane = 0; plane < t->shape.planes; plane++) {
        double highest = 0;
        for (size_t row = plane * t->shape.rows; row < (plane + 1) * t->shape.rows; row++)
            highest = fmax(highest, check_row(t, row, values + row * t->bins, means[row]));
        ck_assert_double_eq_tol(peaks[AT + plane], highest, 2 * TOLERANCE * fmax(highest, 1));
    }
    const oz_crest_output unstored = run(t, false);
    ck_assert_mem_eq(test_download(unstored.means, mean_bytes), means, mean_bytes);
    ck_assert_mem_eq(test_download(unstored.peaks, peak_bytes), peaks, peak_bytes);
    backend->crests->destroy(backend, t->crests);
}

/* The first plane is not dechirped, so its first bins are by far its largest. Row 1 is silent. */
static void check_spectra(oz_backend *backend, oz_planes shape)
{
    const size_t frames = (size_t)shape.rows * shape.length;
    uint64_t seed = shape.length;
    float *samples = test_memory(2 * frames * sizeof *samples);
    for (size_t i = 0; i < 2 * frames; i++)
        samples[i] = i / 2 / shape.length == 1 ? 0 : (float)(test_normal(&seed) + 0.5);
    oz_dechirp *dechirps = test_memory((FIRST_RATE + shape.planes) * sizeof *dechirps);
    for (uint32_t p = 1; p < shape.planes; p++)
        dechirps[FIRST_RATE + p] = (oz_dechirp){test_random(&seed), test_random(&seed)};

    trial t = {.backend = backend,
               .shape = shape,
               .bins = shape.length,
               .input = test_upload(samples, 2 * frames * sizeof *samples),
               .dechirps = test_upload(dechirps, (FIRST_RATE + shape.planes) * sizeof *dechirps),
               .expected = test_memory(shape.planes * frames * sizeof(double))};
    double complex *series = test_memory(2 * (size_t)shape.length * sizeof *series);
    double complex *spectrum = series + shape.length;
    for (size_t row = 0; row < all_rows(&t); row++) {
        const float *from = samples + 2 * (row % shape.rows) * shape.length;
        for (size_t n = 0; n < shape.length; n++)
            series[n] = from[2 * n] + I * from[2 * n + 1];
        reference_dechirp(dechirps[FIRST_RATE + row / shape.rows], (uint32_t)(row % shape.rows),
                          shape.length, series);
        reference_transform(series, shape.length, spectrum);
        for (size_t k = 0; k < shape.length; k++)
            t.expected[row * shape.length + k] = pow(cabs(spectrum[k]), 2);
    }
    check(&t);
}

/* The plain sum, as the real part of a transform of twice the length. */
static void check_cosines(oz_backend *backend, oz_planes shape)
{
    const size_t length = shape.length;
    const size_t cells = (size_t)shape.planes * shape.rows * length;
    uint64_t seed = length;
    float *rows = test_memory(cells * sizeof *rows);
    for (size_t i = 0; i < cells; i++)
        rows[i] = i / length == 1 ? 0 : (float)-log(test_uniform(&seed));

    trial t = {.backend = backend,
               .shape = shape,
               .bins = shape.length / 2,
               .input = test_upload(rows, cells * sizeof *rows),
               .expected = test_memory(cells / 2 * sizeof(double))};
    double complex *padded = test_memory(4 * length * sizeof *padded);
    double complex *spectrum = padded + 2 * length;
    for (size_t row = 0; row < all_rows(&t); row++) {
        for (size_t k = 0; k < length; k++)
            padded[k] = rows[row * length + k];
        reference_transform(padded, 2 * shape.length, spectrum);
        for (size_t d = 0; d < t.bins; d++) {
            double complex half_bin = cexp(-I * M_PI * (double)d / (2.0 * (double)length));
            t.expected[row * t.bins + d] = pow(creal(half_bin * spectrum[d]), 2);
        }
    }
    check(&t);
}

START_TEST(every_length_matches_the_plain_loop)
{
    oz_backend *backend = test_open();
    for (uint32_t length = OZ_CREST_LEAST_LENGTH; length <= 1 << 17; length *= 2) {
        /* At one length, the rows are enough for several tasks. */
        const oz_planes shape = {2, (length == 2048 ? 140000 : 5000) / length + 1, length};
        check_spectra(backend, shape);
        if (length >= OZ_CREST_LEAST_COSINES)
            check_cosines(backend, shape);
    }
}
END_TEST

/* Each length is a program or two, so these are few. The tests of work units run the others. */
START_TEST(one_and_two_stages_match_the_plain_loop)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    check_spectra(backend, (oz_planes){3, 301, 32});
    check_spectra(backend, (oz_planes){2, 3, 16384});
    check_cosines(backend, (oz_planes){3, 37, 64});
    check_cosines(backend, (oz_planes){1, 3, 131072});
}
END_TEST

START_TEST(small_shapes_match_the_plain_loop)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    check_spectra(backend, (oz_planes){2, 3, 512});
    check_cosines(backend, (oz_planes){1, 1, 4096});
}
END_TEST

Suite *crests_suite(void)
{
    Suite *suite = suite_create("crests");
    for (test_device device = 0; device < TEST_ALL_DEVICES; device++)
        tcase_add_test(test_device_case(suite, device),
                       device < TEST_OPENCL     ? every_length_matches_the_plain_loop
                       : device < TEST_OCLGRIND ? one_and_two_stages_match_the_plain_loop
                                                : small_shapes_match_the_plain_loop);
    return suite;
}
