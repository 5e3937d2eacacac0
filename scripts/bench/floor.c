/* The least that any OpenCL search of a file must do: make a context, read the file, upload it.
 *
 *     floor FILE [THREADS [PIECE_MIB [QUEUES]]]
 *
 * Each thread reads into two pinned pieces in turn, so that one travels while the other fills.
 * Time the whole process. It shares no code with Ozma, so that it cannot share its faults. */
#include <CL/cl.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
    MAX_THREADS = 256,
    MAX_PIECE_MIB = 256,
    HUGE_PAGE = 2 << 20,
    RING = 2
};

typedef struct {
    int file;
    size_t file_bytes, piece_bytes;
    atomic_size_t next_offset;
    cl_context context;
} transfer;

typedef struct {
    transfer *shared;
    cl_command_queue queue;
    pthread_t thread;
} reader;

static _Noreturn void fail(const char *what, const char *why)
{
    fprintf(stderr, "floor: %s: %s\n", what, why);
    _exit(EXIT_FAILURE);
}

static void require(cl_int status, const char *call)
{
    char why[32];
    if (status != CL_SUCCESS) {
        snprintf(why, sizeof why, "OpenCL error %d", status);
        fail(call, why);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The device of this type with the most compute units, on any platform. NULL if there is none. */
static cl_device_id best_device(cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count, most_units = 0;
    require(clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count), "clGetPlatformIDs");
    cl_device_id best = NULL;
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count, units;
        if (clGetDeviceIDs(platforms[p], type, MAX_DEVICES, devices, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && d < MAX_DEVICES; d++) {
            require(clGetDeviceInfo(devices[d], CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                                    NULL),
                    "clGetDeviceInfo");
            if (units > most_units) {
                most_units = units;
                best = devices[d];
            }
        }
    }
    return best;
}

/* The quickest memory to pin. */
static void *huge_pages(size_t bytes)
{
    void *pages = aligned_alloc(HUGE_PAGE, bytes);
    if (!pages)
        fail("aligned_alloc", "out of memory");
    madvise(pages, bytes, MADV_HUGEPAGE);
    return memset(pages, 0, bytes);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *pages)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, pages, &status);
    require(status, "clCreateBuffer");
    return buffer;
}

static void read_fully(int file, char *to, size_t bytes, size_t offset)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(file, to + done, bytes - done, (off_t)(offset + done));
        if (got <= 0)
            fail("pread", "the file cannot be read to its end");
        done += (size_t)got;
    }
}

static void *read_and_upload(void *argument)
{
    const reader *self = argument;
    transfer *shared = self->shared;
    size_t piece = shared->piece_bytes;
    cl_mem on_device = create_buffer(shared->context, CL_MEM_READ_ONLY, RING * piece, NULL);
    cl_mem pinned =
        create_buffer(shared->context, CL_MEM_USE_HOST_PTR, RING * piece, huge_pages(RING * piece));
    cl_int status;
    char *ring = clEnqueueMapBuffer(self->queue, pinned, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                    RING * piece, 0, NULL, NULL, &status);
    require(status, "clEnqueueMapBuffer");

    cl_event uploads[RING] = {NULL};
    for (size_t slot = 0;; slot = (slot + 1) % RING) {
        if (uploads[slot]) {
            require(clWaitForEvents(1, &uploads[slot]), "clWaitForEvents");
            clReleaseEvent(uploads[slot]);
        }
        size_t offset = atomic_fetch_add(&shared->next_offset, piece);
        if (offset >= shared->file_bytes)
            break;
        size_t bytes = shared->file_bytes - offset < piece ? shared->file_bytes - offset : piece;
        read_fully(shared->file, ring + slot * piece, bytes, offset);
        require(clEnqueueWriteBuffer(self->queue, on_device, CL_FALSE, slot * piece, bytes,
                                     ring + slot * piece, 0, NULL, &uploads[slot]),
                "clEnqueueWriteBuffer");
        require(clFlush(self->queue), "clFlush");
    }
    require(clFinish(self->queue), "clFinish");
    return NULL;
}

static void run_readers(transfer *shared, cl_device_id device, size_t threads, size_t queues)
{
    reader readers[MAX_THREADS];
    for (size_t i = 0; i < threads; i++) {
        cl_int status = CL_SUCCESS;
        readers[i].shared = shared;
        readers[i].queue = i < queues ? clCreateCommandQueue(shared->context, device, 0, &status)
                                      : readers[i - queues].queue;
        require(status, "clCreateCommandQueue");
        if (pthread_create(&readers[i].thread, NULL, read_and_upload, &readers[i]) != 0)
            fail("pthread_create", "too many threads");
    }
    for (size_t i = 0; i < threads; i++)
        pthread_join(readers[i].thread, NULL);
}

static size_t parse_count(const char *text, size_t limit)
{
    char *end;
    size_t count = strtoul(text, &end, 10);
    if (*end != '\0' || count < 1 || count > limit)
        fail(text, "expected a whole number from 1 to 256");
    return count;
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_THREADS ? (size_t)count : MAX_THREADS;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 5)
        fail("usage", "floor FILE [THREADS [PIECE_MIB [QUEUES]]]");
    size_t threads = argc > 2 ? parse_count(argv[2], MAX_THREADS) : usable_cores();
    transfer shared = {.file = open(argv[1], O_RDONLY),
                       .piece_bytes = (argc > 3 ? parse_count(argv[3], MAX_PIECE_MIB) : 2) << 20};
    size_t queues = argc > 4 ? parse_count(argv[4], MAX_THREADS) : 1;
    off_t file_bytes = lseek(shared.file, 0, SEEK_END);
    if (file_bytes < 0)
        fail(argv[1], "cannot be opened as a file");
    shared.file_bytes = (size_t)file_bytes;

    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); /* as ozma does */
    double started = now();
    cl_device_id device = best_device(CL_DEVICE_TYPE_GPU);
    if (!device)
        device = best_device(CL_DEVICE_TYPE_ALL);
    if (!device)
        fail("OpenCL", "there is no device");
    cl_int status;
    shared.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "clCreateContext");
    double ready = now();
    run_readers(&shared, device, threads, queues);
    double finished = now();

    char name[256];
    require(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
    printf("%s: context %.3f s; read and upload %.3f s, %.1f GB/s\n", name, ready - started,
           finished - ready, (double)file_bytes / (finished - ready) / 1e9);
    /* Releasing things one by one would only raise the floor. */
    _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
