#include <string.h>

#include "compute/harness.h"
#include "core/error.h"

static const size_t sizes[] = {1, 3, 3640, (1 << 20) + 1};
#define TINY_SIZES 3

static uint8_t byte_at(uint64_t offset)
{
    return (uint8_t)(offset % 251 + offset / 4096);
}

static uint8_t *pattern(uint64_t offset, size_t bytes)
{
    uint8_t *data = test_memory(bytes);
    for (size_t i = 0; i < bytes; i++)
        data[i] = byte_at(offset + i);
    return data;
}

START_TEST(moves_only_the_bytes_named)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    size_t size = sizes[_i];
    uint8_t *expected = memset(test_memory(3 * size + 12), TEST_BLANK, 3 * size + 12);
    oz_buffer *source = test_blank(size + 3);
    oz_buffer *target = test_blank(3 * size + 12);

    uint8_t *data = pattern(0, size);
    memcpy(expected + size + 7, data, size);
    backend->memory->write(backend, source, 3, data, size);
    memset(data, 0, size);
    backend->memory->copy(backend, target, size + 7, source, 3, size);
    backend->memory->clear(backend, target, size);
    memset(expected, 0, size);
    ck_assert_mem_eq(test_download(target, 2 * size + 7), expected, 2 * size + 7);

    ck_assert_int_eq(backend->memory->read(backend, source, 3, data, size), OZMA_OK);
    ck_assert_mem_eq(data, expected + size + 7, size);
}

START_TEST(keeps_statistics)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    const oz_memory_ops *memory = backend->memory;
    uint8_t *data = test_memory(OZ_MIB);
    oz_buffer *large = memory->allocate(backend, OZ_MIB);
    oz_buffer *small = memory->allocate(backend, 4096);
    memory->write(backend, large, 0, data, 1000);
    memory->enter_stage(backend, OZMA_STAGE_LEVEL);
    memory->clear(backend, large, OZ_MIB);
    memory->enter_stage(backend, OZMA_STAGE_COUNT);
    memory->read(backend, large, 0, data, 10);
    memory->release(backend, large);
    memory->release(backend, NULL);
    ck_assert_int_eq(memory->finish(backend), OZMA_OK);

    const oz_statistics *statistics = &backend->statistics;
    ck_assert_uint_eq(statistics->bytes_to_device, 1000);
    ck_assert_uint_eq(statistics->bytes_from_device, 10);
    ck_assert_uint_eq(statistics->device_bytes, 4096);
    ck_assert_uint_eq(statistics->peak_device_bytes, OZ_MIB + 4096);
    ck_assert_double_gt(statistics->stage_seconds[OZMA_STAGE_LEVEL], 0);
    ck_assert_double_eq(statistics->stage_seconds[OZMA_STAGE_DETECT], 0);
    memory->release(backend, small);
}

START_TEST(refuses_a_buffer_beyond_the_device)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    ck_assert_ptr_null(backend->memory->allocate(backend, backend->largest_buffer + 1));
    ck_assert_int_eq(backend->memory->finish(backend), OZMA_ERROR_MEMORY);
    backend->error = (ozma_error){0};
}

#define SOURCE_START 12

typedef struct {
    uint64_t bad_offset;
} test_source;

static ozma_status read_pattern(const void *source, uint64_t offset, void *to, size_t bytes,
                                ozma_error *error)
{
    uint64_t bad = ((const test_source *)source)->bad_offset;
    if (offset % 4096 != SOURCE_START)
        return oz_fail(error, OZMA_ERROR_USAGE, "a piece is not aligned");
    if (bad >= offset && bad < offset + bytes)
        return oz_fail(error, OZMA_ERROR_INPUT, "a bad sector");
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)to)[i] = byte_at(offset + i);
    return OZMA_OK;
}

/* A ring of buffers, as a search uses it: each is loaded again right after a copy was called for,
 * which must still see the old contents. */
START_TEST(loads_in_order)
{
    enum {
        LOADS = 2 * OZ_MAX_LOADS + 1,
        GAP = 5
    };
    oz_backend *backend = test_open();
    if (!backend)
        return;
    size_t size = sizes[_i];
    test_source source = {UINT64_MAX};
    oz_buffer *copies = test_blank(LOADS * size);
    oz_buffer *ring[OZ_MAX_LOADS];
    for (size_t i = 0; i < OZ_MAX_LOADS; i++)
        ring[i] = test_blank(GAP + size);
    backend->memory->finish(backend);
    uint64_t bytes_before = backend->statistics.bytes_to_device;

    for (size_t i = 0; i < LOADS + OZ_MAX_LOADS; i++) {
        oz_buffer *buffer = ring[i % OZ_MAX_LOADS];
        if (i >= OZ_MAX_LOADS) {
            ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
            backend->memory->copy(backend, copies, (i - OZ_MAX_LOADS) * size, buffer, GAP, size);
        }
        oz_load load = {read_pattern, &source, SOURCE_START + (i << 32) + 4096 * i,
                        buffer,       GAP,     size};
        if (i < LOADS)
            backend->memory->begin_load(backend, &load);
    }
    const uint8_t *got = test_download(copies, LOADS * size);
    for (size_t i = 0; i < LOADS; i++)
        ck_assert_mem_eq(got + i * size, pattern(SOURCE_START + (i << 32) + 4096 * i, size), size);
    ck_assert_uint_eq(((uint8_t *)test_download(ring[0], GAP + size))[GAP - 1], TEST_BLANK);
    backend->memory->finish(backend);
    ck_assert_uint_eq(backend->statistics.bytes_to_device - bytes_before, LOADS * size);
}

START_TEST(keeps_the_first_failure)
{
    oz_backend *backend = test_open();
    if (!backend)
        return;
    size_t size = 9 * OZ_MIB;
    test_source sources[] = {{size - 1}, {UINT64_MAX}};
    oz_buffer *untouched = test_blank(16);
    oz_buffer *buffers[] = {test_blank(size), test_blank(size)};
    for (size_t i = 0; i < 2; i++)
        backend->memory->begin_load(
            backend, &(oz_load){read_pattern, &sources[i], SOURCE_START, buffers[i], 0, size});
    ck_assert_int_eq(backend->memory->end_load(backend), OZMA_ERROR_INPUT);
    ck_assert_int_eq(backend->memory->end_load(backend), OZMA_ERROR_INPUT);
    backend->memory->clear(backend, untouched, 16);
    ck_assert_int_eq(backend->memory->read(backend, untouched, 0, &size, 1), OZMA_ERROR_INPUT);
    ck_assert_int_eq(backend->memory->finish(backend), OZMA_ERROR_INPUT);
    ck_assert_str_eq(backend->error.message, "a bad sector");

    backend->error = (ozma_error){0};
    test_download(untouched, 0);
    backend->memory->begin_load(
        backend, &(oz_load){read_pattern, &sources[1], SOURCE_START, buffers[0], 0, size});
    ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
    ck_assert_mem_eq(test_download(buffers[0], size), pattern(SOURCE_START, size), size);
}

Suite *memory_suite(void)
{
    Suite *suite = suite_create("memory");
    for (test_device device = 0; device <= TEST_OCLGRIND; device++) {
        if (device == TEST_PORTABLE)
            continue;
        TCase *tcase = test_device_case(suite, device);
        int size_count = device == TEST_OCLGRIND ? TINY_SIZES : OZ_COUNT(sizes);
        tcase_add_loop_test(tcase, moves_only_the_bytes_named, 0, size_count);
        tcase_add_loop_test(tcase, loads_in_order, 0, size_count);
        if (device == TEST_OCLGRIND)
            continue;
        tcase_add_test(tcase, keeps_statistics);
        tcase_add_test(tcase, refuses_a_buffer_beyond_the_device);
        tcase_add_test(tcase, keeps_the_first_failure);
    }
    return suite;
}
