#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/harness.h"
#include "compute/reference.h"

typedef struct {
    uint32_t rows, bins;
    bool has_gains, has_level;
    float bar; /* noise is below 4, and one cell in 64 is up to 16 times that */
} matrix_shape;

static const matrix_shape shapes[] = {
    {1, 1, false, false, -1},     {3, 1, true, false, 1},
    {1, 3, false, true, 1},       {7, 37, true, true, 0},
    {3, 3640, true, true, 5},
#define TINY_SHAPES 5
    {3640, 3, true, true, 2},     {16, 4096, true, true, 1000},
    {300, 1024, true, false, 62}, {1, (1 << 20) + 1, false, true, 3},
    {61681, 17, true, true, 40},
};

static const uint32_t counts[] = {1, 3, 257, 3640, 0, 2, 4096, 65537, (1 << 20) + 1};
#define TINY_COUNTS 4

typedef struct {
    host_matrix host;
    oz_matrix device;
    float *bars;
    uint32_t cells;
} test_matrix;

/* With `exact`, every divisor is a power of two and the powers are few: a device cannot round them
 * differently, and there are many ties. */
static float *random_divisors(uint32_t count, bool exact, uint64_t *seed)
{
    float *divisors = test_memory(count * sizeof(float));
    for (uint32_t i = 0; i < count; i++)
        divisors[i] =
            exact ? (float)(1 << test_random(seed) % 5) / 4 : (float)(0.5 + 2 * test_uniform(seed));
    return divisors;
}

static test_matrix random_matrix(const matrix_shape *shape, bool exact)
{
    uint64_t seed = shape->rows + shape->bins;
    uint32_t cells = shape->rows * shape->bins;
    host_matrix host = {test_memory(cells * sizeof(float)),
                        shape->has_gains ? random_divisors(shape->rows, exact, &seed) : NULL,
                        shape->has_level ? random_divisors(shape->bins, exact, &seed) : NULL,
                        shape->rows, shape->bins};
    for (uint32_t row = 2; host.gains && row < host.rows; row += 11)
        host.gains[row] = 0;
    for (uint32_t i = 0; i < cells; i++) {
        float gain = host.gains ? host.gains[i / host.bins] : 1;
        float level = host.level ? host.level[i % host.bins] : 1;
        float power = (float)(test_random(&seed) % 32) / 8;
        if (test_random(&seed) % 64 == 0)
            power *= (float)(1 + test_random(&seed) % 16) + 0.25F;
        host.values[i] = gain != 0 ? power * gain * level : i % 2 ? NAN : 1e30F;
    }
    float *bars = test_memory(host.bins * sizeof(float));
    for (uint32_t bin = 0; bin < host.bins; bin++)
        bars[bin] = bin % 7 == 1 ? INFINITY : shape->bar + (float)(bin % 3) / 8;
    oz_matrix device = {test_upload(host.values, cells * sizeof(float)), host.rows, host.bins,
                        test_upload(host.gains, host.rows * sizeof(float)),
                        test_upload(host.level, host.bins * sizeof(float))};
    return (test_matrix){host, device, bars, cells};
}

static double power_at(const test_matrix *matrix, uint32_t index)
{
    return reference_power(&matrix->host, index / matrix->host.bins, index % matrix->host.bins);
}

static void check_record(const test_matrix *matrix, oz_record record, uint32_t index)
{
    double expected = power_at(matrix, index);
    if (record.index != index || !(fabs(record.power - expected) <= 1e-6 * expected))
        ck_abort_msg("{%u, %.9g}, not {%u, %.9g}", record.index, record.power, index, expected);
}

typedef struct {
    oz_selection selection;
    oz_tally tally;
    const uint32_t *counts;
    oz_buffer *offsets;
} tallied;

static tallied tally(oz_backend *backend, const test_matrix *matrix, bool peaks_only)
{
    const oz_matrix *device = &matrix->device;
    uint32_t chunks = oz_chunk_count(device->rows, device->bins);
    tallied result = {
        .selection = {*device, test_upload(matrix->bars, device->bins * sizeof(float)), peaks_only},
        .offsets = test_blank((chunks + 1) * sizeof(uint32_t))};
    oz_buffer *totals = test_blank(3 * sizeof(oz_tally));
    oz_buffer *scratch = test_blank(oz_tally_scratch(chunks));
    backend->select->tally(backend, &result.selection, result.offsets, totals, sizeof(oz_tally),
                           scratch);
    test_check_tail(scratch);
    const oz_tally *written = test_download(totals, 2 * sizeof(oz_tally));
    ck_assert_uint_eq(written[0].count, UINT32_MAX);
    result.tally = written[1];
    result.counts = test_download(result.offsets, chunks * sizeof(uint32_t));
    backend->select->prefix_sum(backend, result.offsets, chunks,
                                test_blank(oz_prefix_sum_scratch(chunks)));
    return result;
}

static const oz_record *compact(oz_backend *backend, const tallied *found, uint32_t skip,
                                uint32_t count, uint32_t at)
{
    oz_buffer *buffer = test_blank((at + count) * sizeof(oz_record));
    backend->select->compact(backend, &found->selection, found->offsets, skip, count, buffer, at);
    const oz_record *records = test_download(buffer, (at + count) * sizeof(oz_record));
    for (uint32_t i = 0; i < at; i++)
        ck_assert_uint_eq(records[i].index, UINT32_MAX);
    return records + at;
}

static void check_strongest(const test_matrix *matrix, oz_record strongest)
{
    uint32_t best = 0;
    double most = 0;
    for (uint32_t row = 0; row < matrix->host.rows; row++) {
        for (uint32_t bin = 0; bin < matrix->host.bins; bin++) {
            double power = reference_power(&matrix->host, row, bin);
            if (isfinite(matrix->bars[bin]) && power > most) {
                best = row * matrix->host.bins + bin;
                most = power;
            }
        }
    }
    ck_assert_uint_eq(strongest.index, best);
    ck_assert_double_eq(strongest.power, most);
}

START_TEST(selects_what_the_reference_selects)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    bool peaks_only = _i % 2;
    test_matrix matrix = random_matrix(&shapes[_i / 2], true);
    tallied found = tally(backend, &matrix, peaks_only);
    check_strongest(&matrix, found.tally.strongest);

    uint32_t *indices = test_memory(matrix.cells * sizeof *indices);
    size_t count_bytes = OZ_CEIL_DIV(matrix.cells, OZ_CHUNK_CELLS) * sizeof(uint32_t);
    uint32_t *chunk_counts = test_memory(count_bytes);
    uint32_t total = 0;
    for (uint32_t index = 0; index < matrix.cells; index++) {
        if (reference_selected(&matrix.host, matrix.bars, peaks_only, index)) {
            indices[total++] = index;
            chunk_counts[index / OZ_CHUNK_CELLS]++;
        }
    }
    ck_assert_uint_eq(found.tally.count, total);
    ck_assert_mem_eq(found.counts, chunk_counts, count_bytes);

    const uint32_t parts[][3] = {{0, total, 0}, {total / 3, total / 2, 5}, {total, 0, 1}};
    for (size_t part = 0; part < OZ_COUNT(parts); part++) {
        uint32_t skip = parts[part][0];
        const oz_record *records = compact(backend, &found, skip, parts[part][1], parts[part][2]);
        for (uint32_t i = 0; i < parts[part][1]; i++)
            check_record(&matrix, records[i], indices[skip + i]);
    }
}

/* Many powers lie within a rounding of their bars and of their neighbours. Whichever way the device
 * rounds, it must find again exactly what it counted, and do so with any number of threads. */
START_TEST(compacts_exactly_what_it_counted)
{
    const oz_record *first = NULL;
    for (unsigned threads = 1; threads <= 5; threads += 4) {
        oz_backend *backend = test_open_with_threads(threads);
        if (!backend)
            return;
        test_matrix matrix = random_matrix(&(matrix_shape){41, 1001, true, true, 3}, false);
        tallied found = tally(backend, &matrix, _i);
        ck_assert_uint_gt(found.tally.count, 1000);
        const oz_record *records = compact(backend, &found, 0, found.tally.count, 0);
        for (uint32_t chunk = 0, i = 0; i < found.tally.count; chunk++) {
            for (uint32_t end = i + found.counts[chunk]; i < end; i++) {
                if (records[i].index / OZ_CHUNK_CELLS != chunk ||
                    (i > 0 && records[i].index <= records[i - 1].index))
                    ck_abort_msg("record %u has the index %u", i, records[i].index);
                check_record(&matrix, records[i], records[i].index);
            }
        }
        if (first)
            ck_assert_mem_eq(records, first, found.tally.count * sizeof *records);
        first = records;
    }
}

START_TEST(finds_nothing_under_a_full_mask)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    test_matrix matrix = random_matrix(&shapes[4], true);
    for (uint32_t bin = 0; bin < matrix.host.bins; bin++)
        matrix.bars[bin] = INFINITY;
    oz_tally result = tally(backend, &matrix, false).tally;
    ck_assert_uint_eq(result.count, 0);
    check_strongest(&matrix, result.strongest);
}

START_TEST(sums_prefixes)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    uint32_t count = counts[_i];
    uint64_t seed = count;
    size_t bytes = (count + 1) * sizeof(uint32_t);
    uint32_t *values = test_memory(bytes);
    uint32_t *expected = test_memory(bytes);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = (uint32_t)(test_random(&seed) % 4000);
        expected[i + 1] = expected[i] + values[i];
    }
    values[count] = UINT32_MAX;
    oz_buffer *buffer = test_upload(values, bytes);
    oz_buffer *scratch = test_blank(oz_prefix_sum_scratch(count));
    backend->select->prefix_sum(backend, buffer, count, scratch);
    ck_assert_mem_eq(test_download(buffer, bytes), expected, bytes);
    test_check_tail(scratch);
}

static int compare_records(const void *left, const void *right)
{
    const oz_record *a = left;
    const oz_record *b = right;
    if (a->power != b->power)
        return a->power > b->power ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

START_TEST(sorts_by_power_then_index)
{
    static const float ties[] = {0, 1, 1.5F, 1e30F, INFINITY};
    oz_backend *backend = test_open();
    if (!backend)
        return;
    uint32_t count = counts[_i];
    uint64_t seed = count;
    size_t bytes = count * sizeof(oz_record);
    oz_record *records = test_memory(bytes);
    for (uint32_t i = 0; i < count; i++) {
        size_t kind = test_random(&seed) % 16;
        records[i].index = (uint32_t)test_random(&seed);
        records[i].power = kind < OZ_COUNT(ties) ? ties[kind] : (float)exp(test_normal(&seed));
    }
    oz_buffer *buffer = test_upload(records, bytes);
    oz_buffer *scratch = test_blank(oz_sort_scratch(count));
    backend->select->sort(backend, buffer, count, scratch);
    qsort(records, count, sizeof *records, compare_records);
    ck_assert_mem_eq(test_download(buffer, bytes), records, bytes);
    test_check_tail(scratch);
}

START_TEST(sums_along_paths)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    test_matrix matrix = random_matrix(&shapes[_i], false);
    uint32_t rows = matrix.host.rows;
    uint32_t bins = matrix.host.bins;
    oz_path paths[37] = {{0, rows, 0, bins, 0}, {0, rows + 2, -3, bins + 6, 0},
                         {rows, 2, 0, 1, 0},    {0, 0, 0, 1, 0},
                         {0, 1, 0, 0, 0},       {0, rows, (int32_t)bins - 1, 1, -0.5F},
                         {0, rows, 0, 2, 0.1F}, {rows - 1, 1, (int32_t)bins, 4, 0}};
    uint64_t seed = 1;
    for (size_t i = 8; i < OZ_COUNT(paths); i++)
        paths[i] = (oz_path){(uint32_t)(test_random(&seed) % rows),
                             (uint32_t)(1 + test_random(&seed) % OZ_MIN(rows, 500)),
                             (int32_t)(test_random(&seed) % (bins + 8)) - 4,
                             (uint32_t)(1 + test_random(&seed) % 70), (float)test_normal(&seed)};
    oz_buffer *device_paths = test_upload(paths, sizeof paths);
    const float *sums[2];
    for (size_t repeat = 0; repeat < 2; repeat++) {
        oz_buffer *buffer = test_blank(OZ_COUNT(paths) * sizeof(float));
        backend->select->path_sums(backend, &matrix.device, device_paths, OZ_COUNT(paths), buffer);
        sums[repeat] = test_download(buffer, OZ_COUNT(paths) * sizeof(float));
    }
    ck_assert_mem_eq(sums[0], sums[1], OZ_COUNT(paths) * sizeof(float));
    for (size_t i = 0; i < OZ_COUNT(paths); i++) {
        double expected = reference_path_sum(&matrix.host, &paths[i]);
        ck_assert_msg(fabs(sums[0][i] - expected) <= 5e-5 * expected, "path %zu: %.9g, not %.9g", i,
                      sums[0][i], expected);
    }
}

START_TEST(marks_warm_cells)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const float threshold = 2;
    test_matrix matrix = random_matrix(&shapes[_i], true);
    uint32_t rows = matrix.host.rows;
    uint32_t words = OZ_CEIL_DIV(matrix.host.bins, 32);
    uint32_t last_words = OZ_MIN(words, 150);
    const oz_patch patches[] = {
        {0, OZ_MIN(rows, 40), 0, OZ_MIN(words, 3)},
        {rows - OZ_MIN(rows, 2), OZ_MIN(rows, 2), words - last_words, last_words + 1}};
    for (const oz_patch *patch = patches; patch < patches + OZ_COUNT(patches); patch++) {
        size_t bytes = (size_t)patch->rows * patch->words * sizeof(uint32_t);
        oz_buffer *buffer = test_blank(bytes);
        backend->select->warm_cells(backend, &matrix.device, *patch, threshold, buffer);
        const uint32_t *bits = test_download(buffer, bytes);
        for (uint32_t i = 0; i < 8 * bytes; i++) {
            uint32_t row = patch->row + i / 32 / patch->words;
            uint32_t bin = 32 * patch->word + i % (32 * patch->words);
            bool warm =
                bin < matrix.host.bins && reference_warmth(&matrix.host, row, bin) > threshold;
            if ((bits[i / 32] >> i % 32 & 1) != warm)
                ck_abort_msg("row %u, bin %u should be %s", row, bin, warm ? "warm" : "cold");
        }
    }
}

Suite *select_suite(void)
{
    Suite *suite = suite_create("select");
    for (test_device device = 0; device < TEST_ALL_DEVICES; device++) {
        TCase *tcase = test_device_case(suite, device);
        bool tiny = device >= TEST_OCLGRIND;
        int shape_count = tiny ? TINY_SHAPES : OZ_COUNT(shapes);
        int count_count = tiny ? TINY_COUNTS : OZ_COUNT(counts);
        tcase_add_loop_test(tcase, selects_what_the_reference_selects, 0, 2 * shape_count);
        tcase_add_loop_test(tcase, sums_prefixes, 0, count_count);
        tcase_add_loop_test(tcase, sorts_by_power_then_index, 0, count_count);
        tcase_add_loop_test(tcase, sums_along_paths, 0, shape_count);
        tcase_add_loop_test(tcase, marks_warm_cells, 0, shape_count);
        if (tiny)
            continue;
        tcase_add_loop_test(tcase, compacts_exactly_what_it_counted, 0, 2);
        tcase_add_test(tcase, finds_nothing_under_a_full_mask);
    }
    return suite;
}
