/* What is particular to loads on OpenCL: their threads, and their order among other work. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compute/opencl_support.h"
#include "feed/feed.h"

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

static ozma_status read_slowly(const void *source, uint64_t offset, void *to, size_t bytes,
                               ozma_error *error)
{
    usleep(5000);
    return read_words(source, offset, to, bytes, error);
}

START_TEST(a_slow_source_gets_every_thread)
{
    const unsigned threads = 14;
    oz_cl *cl = open_opencl((ozma_device_options){.threads = threads});
    oz_backend *backend = &cl->base;
    const size_t bytes = 64 * OZ_MIB;
    oz_buffer *buffer = backend->memory->allocate(backend, bytes);
    for (unsigned i = 0; i < 100 && readers_seen < threads; i++) {
        backend->memory->begin_load(backend, &(oz_load){read_slowly, NULL, 0, buffer, 0, bytes});
        ck_assert_int_eq(backend->memory->end_load(backend), OZMA_OK);
    }
    ck_assert_uint_eq(readers_seen, threads);
    expect_words(backend, buffer, 0);
    backend->memory->release(backend, buffer);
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

/* While this is set, one blocking write does the least that OpenCL 1.2 asks: it takes a copy. */
static void *room_for_copy;

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    __typeof__(clEnqueueWriteBuffer) *driver = dlsym(RTLD_NEXT, "clEnqueueWriteBuffer");
    if (blocking_write && room_for_copy) {
        ptr = memcpy(room_for_copy, ptr, size);
        room_for_copy = NULL;
        blocking_write = CL_FALSE;
    }
    return driver(command_queue, buffer, blocking_write, offset, size, ptr, num_events_in_wait_list,
                  event_wait_list, event);
}

static void *open_later(void *gate)
{
    usleep(200000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

START_TEST(small_writes_survive_a_blocking_one_that_returns_early)
{
    oz_cl *cl = open_opencl((ozma_device_options){0});
    oz_backend *backend = &cl->base;
    oz_buffer *buffer = backend->memory->allocate(backend, LOAD_BYTES);
    char *words = malloc(LOAD_BYTES);
    void *copy = room_for_copy = malloc(LOAD_BYTES);
    read_words(NULL, 0, words, LOAD_BYTES, NULL);
    cl_event gate = clCreateUserEvent(cl->context, NULL);
    ck_assert_int_eq(clEnqueueBarrierWithWaitList(cl->queue, 1, &gate, NULL), CL_SUCCESS);
    pthread_t opener;
    ck_assert_int_eq(pthread_create(&opener, NULL, open_later, gate), 0);
    const size_t ends[] = {0, 64, LOAD_BYTES - 64, LOAD_BYTES};
    for (size_t i = 1; i < OZ_COUNT(ends); i++)
        backend->memory->write(backend, buffer, ends[i - 1], words + ends[i - 1],
                               ends[i] - ends[i - 1]);
    expect_words(backend, buffer, 0);
    ck_assert_ptr_null(room_for_copy);
    pthread_join(opener, NULL);
    clReleaseEvent(gate);
    free(words);
    free(copy);
    backend->memory->release(backend, buffer);
    close_opencl(cl);
}
END_TEST

/* A feed of the words 0, 1, 2..., each block of which leaves some over. */
enum {
    FED_WORDS = 10000,
    LEFT_WORDS = 24
};

static struct {
    const oz_memory_ops *real;
    const oz_buffer *loading[OZ_MAX_LOADS];
    unsigned begun, ended, blocks;
} watch;

static void watch_begin(oz_backend *backend, const oz_load *load)
{
    watch.loading[watch.begun++ % OZ_MAX_LOADS] = load->to;
    watch.real->begin_load(backend, load);
}

static ozma_status watch_end(oz_backend *backend)
{
    watch.loading[watch.ended++ % OZ_MAX_LOADS] = NULL;
    return watch.real->end_load(backend);
}

static void watch_copy(oz_backend *backend, oz_buffer *to, size_t to_offset, const oz_buffer *from,
                       size_t from_offset, size_t bytes)
{
    for (unsigned i = 0; i < OZ_MAX_LOADS; i++)
        ck_assert(watch.loading[i] != to && watch.loading[i] != from);
    watch.real->copy(backend, to, to_offset, from, from_offset, bytes);
}

static oz_feed_range all_words(void *context, size_t index)
{
    (void)context, (void)index;
    return (oz_feed_range){0, 0, FED_WORDS};
}

static ozma_status check_block(void *context, ozma_error *error)
{
    (void)error;
    oz_feed *feed = context;
    const oz_block block = oz_feed_block(feed);
    const size_t left = watch.blocks++ ? LEFT_WORDS : 0, count = left + block.end - block.first;
    uint32_t words[FED_WORDS];
    watch.real->read(feed->backend, block.frames, 4 * (block.at - left), words, 4 * count);
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(words[i], block.first - left + i);
    if (block.end < FED_WORDS)
        oz_feed_next(feed, block.end - LEFT_WORDS);
    return OZMA_OK;
}

START_TEST(a_feed_touches_no_buffer_that_is_being_loaded)
{
    uint32_t words[FED_WORDS];
    read_words(NULL, 0, words, sizeof words, NULL);
    const char *path = test_temp_path("words_1000sps.cs16");
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(words, sizeof words, 1, file) == 1 && fclose(file) == 0);
    ozma_recording *recording = NULL;
    ck_assert_int_eq(ozma_recording_open(path, NULL, &recording, NULL), OZMA_OK);

    oz_cl *cl = open_opencl((ozma_device_options){.threads = 2});
    oz_memory_ops watched = *(watch.real = cl->base.memory);
    watched.begin_load = watch_begin;
    watched.end_load = watch_end;
    watched.copy = watch_copy;
    cl->base.memory = &watched;
    oz_arena arena = {.backend = &cl->base};
    oz_feed feed = oz_take_feed(&arena, (oz_feed_shape){4, 32, 1024, .slot_count = (unsigned)_i});
    const oz_feed_reader reader = {1, all_words, check_block, &feed};
    ck_assert_int_eq(oz_feed_run(&feed, recording, &reader, NULL), OZMA_OK);
    ck_assert_uint_eq(watch.blocks, 10);
    oz_arena_release(&arena);
    close_opencl(cl);
    ozma_recording_close(recording);
}
END_TEST

void add_load_tests(Suite *suite)
{
    TCase *tcase = test_case(suite, "loads");
    tcase_add_loop_test(tcase, a_ring_of_loads_arrives_on_the_threads_allowed, 0,
                        OZ_COUNT(thread_counts));
    tcase_add_test(tcase, a_slow_source_gets_every_thread);
    tcase_add_test(tcase, reading_precedes_earlier_work_and_transfers_follow_it);
    tcase_add_test(tcase, the_earliest_failure_is_reported_and_passes);
    tcase_add_test(tcase, small_writes_survive_until_their_turn);
    tcase_add_test(tcase, small_writes_survive_a_blocking_one_that_returns_early);
    tcase_add_loop_test(tcase, a_feed_touches_no_buffer_that_is_being_loaded, 1, OZ_MAX_LOADS + 1);
}
