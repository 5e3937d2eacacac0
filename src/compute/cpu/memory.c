/* Buffers, loads and stage times of the native back end. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "compute/cpu/cpu.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/numbers.h"
#include "core/pages.h"

#define LOAD_PIECE ((size_t)256 * 1024)

static oz_buffer *allocate(oz_backend *backend, size_t bytes)
{
    if (oz_cpu_failed(backend))
        return NULL;
    oz_cpu_buffer *buffer = malloc(sizeof *buffer);
    void *data =
        buffer && bytes <= backend->largest_buffer ? oz_allocate_bulk(bytes, OZ_CACHE_LINE) : NULL;
    if (!data) {
        free(buffer);
        oz_set_error(&backend->error, OZMA_ERROR_MEMORY, "cannot allocate %zu bytes", bytes);
        return NULL;
    }
    *buffer = (oz_cpu_buffer){data, bytes};
    oz_cpu_count_bytes(backend, bytes);
    return (oz_buffer *)buffer;
}

static void release(oz_backend *backend, oz_buffer *buffer)
{
    if (!buffer)
        return;
    backend->statistics.device_bytes -= ((oz_cpu_buffer *)buffer)->bytes;
    free(oz_cpu_data(buffer));
    free(buffer);
}

static char *byte_at(const oz_buffer *buffer, size_t offset)
{
    return (char *)oz_cpu_data(buffer) + offset;
}

static void clear(oz_backend *backend, oz_buffer *buffer, size_t bytes)
{
    if (!oz_cpu_failed(backend) && bytes > 0)
        memset(oz_cpu_data(buffer), 0, bytes);
}

static void copy(oz_backend *backend, oz_buffer *to, size_t to_offset, const oz_buffer *from,
                 size_t from_offset, size_t bytes)
{
    if (!oz_cpu_failed(backend) && bytes > 0)
        memmove(byte_at(to, to_offset), byte_at(from, from_offset), bytes);
}

static void write_buffer(oz_backend *backend, oz_buffer *to, size_t offset, const void *from,
                         size_t bytes)
{
    if (oz_cpu_failed(backend) || bytes == 0)
        return;
    memcpy(byte_at(to, offset), from, bytes);
    backend->statistics.bytes_to_device += bytes;
}

static ozma_status read_buffer(oz_backend *backend, const oz_buffer *from, size_t offset, void *to,
                               size_t bytes)
{
    if (oz_cpu_failed(backend) || bytes == 0)
        return backend->error.status;
    memcpy(to, byte_at(from, offset), bytes);
    backend->statistics.bytes_from_device += bytes;
    return OZMA_OK;
}

typedef struct {
    const oz_load *load;
    ozma_error *error;
    atomic_bool failed;
} load_job;

static void load_piece(void *context, size_t piece, unsigned worker)
{
    (void)worker;
    load_job *job = context;
    if (job->failed)
        return;
    const oz_load *load = job->load;
    size_t offset = piece * LOAD_PIECE;
    ozma_error error = {0};
    error.status = load->read(load->source, load->source_offset + offset,
                              byte_at(load->to, load->to_offset + offset),
                              OZ_MIN(LOAD_PIECE, load->bytes - offset), &error);
    if (error.status != OZMA_OK && !atomic_exchange(&job->failed, true))
        *job->error = error;
}

/* Every thread has work already, so nothing is gained by reading early. Reading as late as
 * possible leaves the samples in the cache. */
static void begin_load(oz_backend *backend, const oz_load *load)
{
    oz_cpu *cpu = oz_cpu_of(backend);
    cpu->loads[cpu->loads_begun++ % OZ_MAX_LOADS] = *load;
}

static ozma_status end_load(oz_backend *backend)
{
    oz_cpu *cpu = oz_cpu_of(backend);
    load_job job = {&cpu->loads[cpu->loads_ended++ % OZ_MAX_LOADS], &backend->error, false};
    if (!oz_cpu_failed(backend))
        oz_pool_run(cpu->pool, load_piece, &job, OZ_CEIL_DIV(job.load->bytes, LOAD_PIECE));
    if (!oz_cpu_failed(backend))
        backend->statistics.bytes_to_device += job.load->bytes;
    return backend->error.status;
}

static void enter_stage(oz_backend *backend, ozma_stage stage)
{
    oz_cpu *cpu = oz_cpu_of(backend);
    double now = oz_now();
    if (cpu->stage != OZMA_STAGE_COUNT)
        backend->statistics.stage_seconds[cpu->stage] += now - cpu->stage_start;
    cpu->stage = stage;
    cpu->stage_start = now;
}

static ozma_status finish(oz_backend *backend)
{
    enter_stage(backend, oz_cpu_of(backend)->stage);
    return backend->error.status;
}

static void close_backend(oz_backend *backend)
{
    oz_pool_destroy(oz_cpu_of(backend)->pool);
    free(backend);
}

const oz_memory_ops oz_cpu_memory_ops = {.allocate = allocate,
                                         .release = release,
                                         .clear = clear,
                                         .copy = copy,
                                         .write = write_buffer,
                                         .read = read_buffer,
                                         .begin_load = begin_load,
                                         .end_load = end_load,
                                         .enter_stage = enter_stage,
                                         .finish = finish,
                                         .close = close_backend};
