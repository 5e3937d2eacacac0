/* Times the searches for pulses, triplets and Gaussians on noise, at the shapes of two SETI@home
 * work units, and says what the whole of each unit would take.
 *
 *     series [DEVICE [PLANES [KINDS [THREADS]]]]
 *
 * PLANES is the number of chirp rates in a call. KINDS has some of the letters p, t and g. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/series/finder.h"
#include "core/clock.h"

#define CELLS (UINT32_C(1) << 20)
#define PROFILE_POINTS 64U

/* Pairs double with the FFT length. */
typedef struct {
    const char *name;
    double beams; /* that cross the sky in the unit */
    double pairs; /* for each point of FFT length, with pulses and with triplets */
    uint32_t shortest[3], longest[3]; /* FFT lengths for each kind */
    double shares[3];                 /* of the pairs */
} unit;

static const char kind_letters[] = "ptg";
static const char *const kind_names[] = {"pulses", "triplets", "Gaussians"};
static const unit units[] = {
    {"07mr07ai", 1, 2.929, {32, 8, 1}, {8192, 32768, 0}, {1, 1, 0}},
    {"16dc18ab", 8.759, 3.016, {8, 8, 8}, {4096, 4096, 16384}, {0.5, 1, 1}},
};

typedef struct {
    oz_backend *backend;
    oz_finder *finder;
    oz_series series;
    oz_folds *folds;
    oz_gaussian_rule rule;
    double least_score;
} bench;

/* Within a few percent of the power that noise exceeds once in exp(20) profiles. */
static double fold_threshold(const void *context, uint32_t sums, uint32_t width)
{
    (void)context;
    const double odds = 17.7 + log(width);
    return sums + sqrt(2 * sums * odds) + 0.7 * odds;
}

static bool on_pulse(void *context, const oz_sighting *sighting, const oz_pulse *pulse)
{
    return context && sighting && pulse;
}

static bool on_triplet(void *context, const oz_sighting *sighting, const oz_triplet *triplet)
{
    return context && sighting && triplet;
}

static bool on_gaussian(void *context, const oz_sighting *sighting, const oz_gaussian *gaussian)
{
    return context && sighting && gaussian;
}

/* One thread is timed by its own clock, which other programs do not disturb. */
static double seconds_now(const bench *b)
{
    const bool is_alone =
        strcmp(b->backend->info.id, "cpu") == 0 && b->backend->info.compute_units == 1;
    return is_alone ? (double)clock() / CLOCKS_PER_SEC : oz_now();
}

/* The least of a few calls, after one that builds the kernels. */
static double time_call(bench *b, size_t kind)
{
    double best = INFINITY, spent = 0;
    for (int round = 0; round < 6 && spent < 0.03; round++) {
        const double start = seconds_now(b);
        if (kind == 0)
            oz_find_pulses(b->finder, &b->series, b->folds, &b->least_score, on_pulse, b);
        else if (kind == 1)
            oz_find_triplets(b->finder, &b->series, 9.7, on_triplet, b);
        else
            oz_find_gaussians(b->finder, &b->series, &b->rule, on_gaussian, b);
        best = fmin(best, seconds_now(b) - start);
        spent += round ? best : 0;
    }
    return best;
}

/* Returns the additions of one segment. */
static double make_folds(bench *b)
{
    const uint32_t points = b->series.points;
    oz_period_range ranges[3];
    double additions = 0;
    for (uint32_t n = 3; n <= 5; n++) {
        ranges[n - 3] = (oz_period_range){n, (n - 1) * points / n, (n - 1) * points / (n + 1) + 1};
        for (uint32_t span = ranges[n - 3].shortest; span <= ranges[n - 3].longest; span++)
            additions += n * floor(span / (n - 1.0));
    }
    const uint32_t levels = (uint32_t)OZ_MAX(ilogb(points) - 3, 1);
    b->folds = oz_folds_create(b->backend,
                               &(oz_folds_spec){points, levels, ranges, 3, fold_threshold, NULL});
    return additions;
}

static double time_length(bench *b, const unit *u, size_t kind, uint32_t length)
{
    oz_series *s = &b->series;
    s->matrix.bins = length;
    s->matrix.rows = CELLS / length;
    s->bins = length - 1;
    s->points = kind == 2 ? PROFILE_POINTS : (uint32_t)lround(s->matrix.rows / u->beams);
    s->sum_rows = kind == 2 ? s->matrix.rows / PROFILE_POINTS : 1;
    s->stride = s->points / 2;
    s->segments = OZ_CEIL_DIV(s->matrix.rows / s->sum_rows - s->points, s->stride) + 1;
    b->rule.weight = s->sum_rows;
    const double additions = kind == 0 ? make_folds(b) * s->bins * s->segments : 0;
    const double seconds = b->backend->error.status ? NAN : time_call(b, kind) / s->planes;
    const double pairs = u->pairs * u->shares[kind] * (length > 8192 && kind == 1 ? 8192 : length);
    printf("%-8s %-9s fft %5u points %6u %9.1f us a pair %8.3f s", u->name, kind_names[kind],
           length, s->points, seconds * 1e6, seconds * pairs);
    if (kind == 0)
        printf(" %8.1f G additions/s", additions / seconds * 1e-9);
    putchar('\n');
    oz_folds_destroy(b->folds);
    b->folds = NULL;
    return seconds * pairs;
}

static oz_buffer *make_noise(oz_backend *backend, uint32_t planes)
{
    static float noise[CELLS];
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < CELLS; i++)
        noise[i] = (float)-log(1 - erand48(seed));
    oz_buffer *powers = backend->memory->allocate(backend, planes * sizeof noise);
    for (size_t plane = 0; plane < planes; plane++)
        backend->memory->write(backend, powers, plane * sizeof noise, noise, sizeof noise);
    return powers;
}

static void time_units(bench *b, const char *kinds)
{
    for (const unit *u = units; u < units + OZ_COUNT(units); u++) {
        for (size_t kind = 0; kind < 3; kind++) {
            if (!strchr(kinds, kind_letters[kind]) || u->shares[kind] == 0)
                continue;
            double seconds = 0;
            for (uint32_t length = u->shortest[kind]; length <= u->longest[kind]; length *= 2)
                seconds += time_length(b, u, kind, length);
            printf("%-8s %-9s in all %.3f s\n", u->name, kind_names[kind], seconds);
        }
    }
}

int main(int argc, char **argv)
{
    ozma_device_options options;
    ozma_device_options_init(&options);
    options.id = argc > 1 ? argv[1] : "auto";
    options.threads = argc > 4 ? (unsigned)strtoul(argv[4], NULL, 10) : 0;
    const uint32_t planes = argc > 2 ? (uint32_t)OZ_CLAMP(strtoul(argv[2], NULL, 10), 1, 256) : 32;
    ozma_device *device = NULL;
    ozma_error error;
    if (ozma_device_open(&options, &device, &error) != OZMA_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    oz_backend *backend = device->backend;
    printf("%s, %u planes a call\n", backend->info.name, planes);
    double values[PROFILE_POINTS];
    for (uint32_t d = 0; d < PROFILE_POINTS; d++)
        values[d] = exp(-0.693 * d * d / (3.1 * 3.1));
    oz_shape *shape = oz_shape_create(backend, values, PROFILE_POINTS);
    oz_buffer *powers = make_noise(backend, planes);
    bench b = {
        .backend = backend,
        .finder =
            oz_finder_create(backend, (oz_finder_limits){planes * (CELLS / 8), CELLS / 8, 32768}),
        .series = {.matrix.values = powers, .planes = planes, .pitch = CELLS, .first_bin = 1},
        .rule = {shape, 3, 3, 58, 1, 3, 3.2 / 3, 1.42, 2.1},
        .least_score = 0.97};
    if (backend->error.status == OZMA_OK)
        time_units(&b, argc > 3 ? argv[3] : kind_letters);
    const bool has_failed = backend->error.status != OZMA_OK;
    if (has_failed)
        fprintf(stderr, "%s\n", backend->error.message);
    oz_finder_destroy(b.finder);
    oz_shape_destroy(shape);
    backend->memory->release(backend, powers);
    ozma_device_close(device);
    return has_failed;
}
