/* What is particular to loads on OpenCL: their threads, and their order among other work. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "compute/opencl_support.h"

#define LOAD_BYTES (20 * OZ_MIB + 12)

static atomic_uint readers_seen;
static atomic_ullong bytes_read;

/* The source is the words 0, 1, 2..., and cannot be read from *source bytes on. */
static ozma_status read_words(const void *source, uint64_t offset, void *to, size_t bytes,
                              ozma_error *error)
{
    static _Thread_local bool is_seen;
    readers_seen += !is_seen;
    is_seen = true;
    if (source && offset + bytes > *(const uint64_t *)source)
        return oz_fail(error, OZMA_ERROR_INPUT, "unreadable at %u MiB", (unsigned)(offset >> 20));
    for (size_t i = 0; i < bytes / 4; i++)
        ((uint32_t *)to)[i] = (uint32_t)(offset / 4 + i);
    bytes_read += bytes;
    return OZMA_OK;
}

static void begin(oz_backend *backend, oz_buffer *to, uint64_t offset, const uint64_t *end)
{
    backend->memory->begin_load(backend, &(oz_load){read_words, end, offset, to, 0, LOAD_BYTES});
}

static void expect_words(oz_backend *backend, const oz_buffer *buffer, uint64_t offset)
{
    uint32_t *words = malloc(LOAD_BYTES);
    ck_assert_int_eq(backend->memory->read(backend, buffer, 0, words, LOAD_BYTES), OZMA_OK);
    size_t right = 0;
    while (right < LOAD_BYTES / 4 && words[right] == offset / 4 + right)
        right++;
    ck_assert_uint_eq(right, LOAD_BYTES / 4);
    free(words);
}

static const unsigned thread_counts[] = {1, 2, 7};

START_TEST(a_ring_of_loads_arrives_on_the_threads_allowed)
{
    oz_cl *cl = open_opencl((ozma_device_options){.threads = thread_counts[_i]});
    oz_backend *backend = &cl->base;
    oz_buffer *ring[OZ_MAX_LOADS];
    for (unsigned i = 0; i < OZ_MAX_LOADS; i++) {
        ring[i] = backend->memory->allocate(backend, LOAD_BYTES);
        begin(backend, ring[i], i * LOAD_BYTES, NULL);
    }
    for (unsigned i = 0; i < 2 * OZ_MAX_LOADS; i++) {
        ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
        expect_words(backend, ring[i % OZ_MAX_LOADS], i * LOAD_BYTES);
        if (i < OZ_MAX_LOADS)
            begin(backend, ring[i], (i + OZ_MAX_LOADS) * LOAD_BYTES, NULL);
        else
            backend->memory->release(backend, ring[i % OZ_MAX_LOADS]);
    }
    ck_assert_uint_le(readers_seen, thread_counts[_i]);
    close_opencl(cl);
}
END_TEST

START_TEST(reading_precedes_earlier_work_and_transfers_follow_it)
{
    oz_cl *cl = open_opencl((ozma_device_options){.threads = 4});
    oz_backend *backend = &cl->base;
    oz_buffer *buffer = backend->memory->allocate(backend, LOAD_BYTES);
    cl_event gate = clCreateUserEvent(cl->context, NULL);
    ck_assert_int_eq(clEnqueueBarrierWithWaitList(cl->queue, 1, &gate, NULL), CL_SUCCESS);
    backend->memory->clear(backend, buffer, LOAD_BYTES);
    begin(backend, buffer, 0, NULL);
    while (bytes_read == 0)
        usleep(1000);
    usleep(100000); /* time for an early transfer, which the clearing would wipe out */
    clSetUserEventStatus(gate, CL_COMPLETE);
    ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
    expect_words(backend, buffer, 0);
    clReleaseEvent(gate);
    backend->memory->release(backend, buffer);
    close_opencl(cl);
}
END_TEST

START_TEST(the_earliest_failure_is_reported_and_passes)
{
    oz_cl *cl = open_opencl((ozma_device_options){.threads = 7});
    oz_backend *backend = &cl->base;
    oz_buffer *buffers[2];
    const uint64_t end = 16 * OZ_MIB;
    for (unsigned i = 0; i < 2; i++) {
        buffers[i] = backend->memory->allocate(backend, LOAD_BYTES);
        begin(backend, buffers[i], i * LOAD_BYTES, &end);
    }
    for (unsigned i = 0; i < 2; i++) {
        ck_assert_int_eq(backend->memory->end_load(backend), OZMA_ERROR_INPUT);
        ck_assert_str_eq(backend->error.message, "unreadable at 16 MiB");
    }
    backend->error = (ozma_error){0};
    begin(backend, buffers[0], 4096, NULL);
    ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
    expect_words(backend, buffers[0], 4096);
    for (unsigned i = 0; i < 2; i++)
        backend->memory->release(backend, buffers[i]);
    close_opencl(cl);
}
END_TEST

START_TEST(small_writes_survive_until_their_turn)
{
    oz_cl *cl = open_opencl((ozma_device_options){.time_stages = true});
    oz_backend *backend = &cl->base;
    oz_buffer *buffer = backend->memory->allocate(backend, LOAD_BYTES);
    backend->memory->enter_stage(backend, OZMA_STAGE_LEVEL);
    uint32_t words[9001];
    for (size_t offset = 0; offset < LOAD_BYTES; offset += sizeof words) {
        size_t bytes = OZ_MIN(sizeof words, LOAD_BYTES - offset);
        read_words(NULL, offset, words, bytes, NULL);
        backend->memory->write(backend, buffer, offset, words, bytes);
    }
    expect_words(backend, buffer, 0);
    ck_assert_int_eq(backend->memory->finish(backend), OZMA_OK);
    ck_assert_double_gt(backend->statistics.stage_seconds[OZMA_STAGE_LEVEL], 0);
    ck_assert_double_eq(backend->statistics.stage_seconds[OZMA_STAGE_DETECT], 0);
    backend->memory->release(backend, buffer);
    close_opencl(cl);
}
END_TEST

void add_load_tests(Suite *suite)
{
    TCase *tcase = test_case(suite, "loads");
    tcase_add_loop_test(tcase, a_ring_of_loads_arrives_on_the_threads_allowed, 0,
                        OZ_COUNT(thread_counts));
    tcase_add_test(tcase, reading_precedes_earlier_work_and_transfers_follow_it);
    tcase_add_test(tcase, the_earliest_failure_is_reported_and_passes);
    tcase_add_test(tcase, small_writes_survive_until_their_turn);
}
