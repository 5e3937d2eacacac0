/* A load is cut into pieces. Readers take them in order, across loads, so that the bus never waits
 * for a load to end. Each reads a piece into one of its pinned stages while its earlier pieces
 * cross the bus. The calling thread is reader 0, and helps only with the load that it waits for:
 * one small load needs no other thread. */
#include "compute/opencl/loader.h"

#include <pthread.h>
#include <stdlib.h>

#include "compute/opencl/pinned.h"
#include "compute/opencl/waiting.h"
#include "core/clock.h"

enum {
    PIECE_BYTES = 2 << 20, /* a multiple of 4096 */
    STAGES_PER_READER = 2,
    USUAL_READERS = 12, /* fill a PCIe 5 link; more only contend for the driver */
    MAX_READERS = 24,   /* where reading is slow, as when a file must be decoded */
    TRIAL_PIECES = 64   /* tell whether it is */
};

static const double slow_piece_s = PIECE_BYTES / 3e9;

typedef struct oz_cl_loader load_engine;

typedef struct {
    oz_cl_pinned pinned;
    cl_event transfer; /* the last that read from it, or NULL */
} staging;

typedef struct {
    load_engine *loader;
    pthread_t thread;
    staging stages[STAGES_PER_READER];
    unsigned turn;
    double reading_s; /* for its last piece */
} reader;

typedef struct {
    oz_load request;
    cl_event earlier_work; /* on the compute queue */
    size_t pieces, taken, done;
    cl_event *transfers;
    cl_uint transfer_count;
    ozma_error error; /* of the first piece that failed, whichever failed soonest */
    size_t failed_piece;
} load_job;

struct oz_cl_loader {
    const oz_cl *cl;
    cl_command_queue queue; /* one for all transfers: more of them delay the kernels */
    reader readers[MAX_READERS];
    unsigned reader_count, most_readers;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t job_begun, job_done;
    load_job jobs[OZ_MAX_LOADS];
    uint64_t begun, ended;
    uint64_t pieces_read;
    double reading_s; /* for those */
    bool is_stopping;
};

/* ---- Readers ---- */

static ozma_status claim_stage(const reader *self, staging *stage, ozma_error *error)
{
    const oz_cl *cl = self->loader->cl;
    if (!stage->pinned.bytes)
        return oz_cl_pin(cl, self->loader->queue, PIECE_BYTES, &stage->pinned, error);
    if (!stage->transfer)
        return OZMA_OK;
    cl_int code = oz_cl_wait_for_events(cl, 1, &stage->transfer);
    clReleaseEvent(stage->transfer);
    stage->transfer = NULL;
    return oz_cl_status(cl, code, "clWaitForEvents", error);
}

/* On success, stage->transfer is under way. */
static ozma_status send_piece(reader *self, staging *stage, const load_job *job, size_t piece,
                              ozma_error *error)
{
    const oz_cl *cl = self->loader->cl;
    const oz_load *request = &job->request;
    size_t offset = piece * PIECE_BYTES;
    size_t bytes = OZ_MIN(request->bytes - offset, (size_t)PIECE_BYTES);
    ozma_status status = claim_stage(self, stage, error);
    const double start = oz_now();
    if (status == OZMA_OK)
        status = request->read(request->source, request->source_offset + offset,
                               stage->pinned.bytes, bytes, error);
    self->reading_s = oz_now() - start;
    if (status != OZMA_OK)
        return status;

    /* Waiting in the queue instead would hold up the earlier loads' pieces that share it. */
    cl_int code = oz_cl_wait_for_events(cl, 1, &job->earlier_work);
    if (code != CL_SUCCESS)
        return oz_cl_status(cl, code, "clWaitForEvents", error);
    code = clEnqueueWriteBuffer(self->loader->queue, oz_cl_memory(request->to), CL_FALSE,
                                request->to_offset + offset, bytes, stage->pinned.bytes, 0, NULL,
                                &stage->transfer);
    if (code != CL_SUCCESS)
        return oz_cl_status(cl, code, "clEnqueueWriteBuffer", error);
    code = clFlush(self->loader->queue);
    if (code != CL_SUCCESS)
        return oz_cl_status(cl, code, "clFlush", error);
    return oz_cl_status(cl, clRetainEvent(stage->transfer), "clRetainEvent", error); /* the job's */
}

/* Called with the lock held, and lets go of it meanwhile. */
static void do_next_piece(reader *self, load_job *job)
{
    load_engine *loader = self->loader;
    size_t piece = job->taken++;
    pthread_mutex_unlock(&loader->lock);
    staging *stage = &self->stages[self->turn++ % STAGES_PER_READER];
    ozma_error error = {0};
    error.status = send_piece(self, stage, job, piece, &error);
    pthread_mutex_lock(&loader->lock);

    loader->pieces_read++;
    loader->reading_s += self->reading_s;
    if (error.status == OZMA_OK) {
        job->transfers[job->transfer_count++] = stage->transfer;
    } else if (job->error.status == OZMA_OK || piece < job->failed_piece) {
        job->error = error;
        job->failed_piece = piece;
        job->pieces = job->taken;
    }
    if (++job->done == job->pieces)
        pthread_cond_signal(&loader->job_done);
}

static load_job *job_with_work(load_engine *loader)
{
    for (uint64_t number = loader->ended; number < loader->begun; number++) {
        load_job *job = &loader->jobs[number % OZ_MAX_LOADS];
        if (job->taken < job->pieces)
            return job;
    }
    return NULL;
}

static void *run_reader(void *context)
{
    reader *self = context;
    load_engine *loader = self->loader;
    pthread_mutex_lock(&loader->lock);
    while (!loader->is_stopping) {
        load_job *job = job_with_work(loader);
        if (job)
            do_next_piece(self, job);
        else
            pthread_cond_wait(&loader->job_begun, &loader->lock);
    }
    pthread_mutex_unlock(&loader->lock);
    return NULL;
}

/* Called with the lock held. */
static size_t useful_readers(const load_engine *loader)
{
    size_t pieces = 0;
    for (uint64_t number = loader->ended; number < loader->begun; number++)
        pieces += loader->jobs[number % OZ_MAX_LOADS].pieces;
    const bool is_slow = loader->pieces_read >= TRIAL_PIECES &&
                         loader->reading_s > (double)loader->pieces_read * slow_piece_s;
    const size_t most = is_slow ? MAX_READERS : USUAL_READERS;
    return OZ_MIN(OZ_CEIL_DIV(pieces, STAGES_PER_READER), most);
}

/* Where the system refuses a thread, the readers that exist do the work. */
static void add_readers(load_engine *loader, size_t wanted)
{
    while (loader->reader_count < wanted && loader->reader_count < loader->most_readers) {
        reader *added = &loader->readers[loader->reader_count];
        if (pthread_create(&added->thread, NULL, run_reader, added) != 0)
            return;
        loader->reader_count++;
    }
}

/* ---- Loads ---- */

/* After a failure the job has no pieces, but can still be ended. */
static load_job plan_job(oz_cl *cl, const oz_load *load)
{
    load_job job = {.request = *load};
    size_t pieces = OZ_CEIL_DIV(load->bytes, PIECE_BYTES);
    if (oz_cl_failed(cl) || pieces == 0)
        return job;
    job.transfers = (cl_event *)calloc(pieces, sizeof(cl_event));
    if (!job.transfers) {
        (void)oz_out_of_memory(oz_cl_error(cl));
        return job;
    }
    cl_int code = clEnqueueMarkerWithWaitList(cl->queue, 0, NULL, &job.earlier_work);
    if (oz_cl_check(cl, code, "clEnqueueMarkerWithWaitList") &&
        oz_cl_check(cl, clFlush(cl->queue), "clFlush"))
        job.pieces = pieces;
    return job;
}

void oz_cl_begin_load(oz_backend *backend, const oz_load *load)
{
    oz_cl *cl = oz_cl_of(backend);
    load_engine *loader = cl->loader;
    if (loader->begun - loader->ended == OZ_MAX_LOADS) {
        oz_set_error(oz_cl_error(cl), OZMA_ERROR_USAGE, "too many loads at once");
        return;
    }
    load_job planned = plan_job(cl, load);
    pthread_mutex_lock(&loader->lock);
    loader->jobs[loader->begun++ % OZ_MAX_LOADS] = planned;
    const size_t wanted = useful_readers(loader);
    pthread_cond_broadcast(&loader->job_begun);
    pthread_mutex_unlock(&loader->lock);
    add_readers(loader, wanted);
}

/* Waits until the oldest job's pieces have all been sent off, and takes it from the readers. */
static load_job *retire_oldest(load_engine *loader)
{
    pthread_mutex_lock(&loader->lock);
    load_job *job = &loader->jobs[loader->ended % OZ_MAX_LOADS];
    while (job->taken < job->pieces)
        do_next_piece(&loader->readers[0], job);
    while (job->done < job->pieces)
        pthread_cond_wait(&loader->job_done, &loader->lock);
    loader->ended++;
    pthread_mutex_unlock(&loader->lock);
    return job;
}

ozma_status oz_cl_end_load(oz_backend *backend)
{
    oz_cl *cl = oz_cl_of(backend);
    if (cl->loader->ended == cl->loader->begun)
        return backend->error.status;
    double start = oz_now();
    /* So that the device computes while the host waits. */
    oz_cl_check(cl, clFlush(cl->queue), "clFlush");
    load_job *job = retire_oldest(cl->loader);
    if (job->error.status != OZMA_OK && !oz_cl_failed(cl))
        backend->error = job->error;
    if (job->transfer_count > 0)
        oz_cl_check(cl, oz_cl_wait_for_events(cl, job->transfer_count, job->transfers),
                    "clWaitForEvents");
    for (cl_uint i = 0; i < job->transfer_count; i++)
        clReleaseEvent(job->transfers[i]);
    free((void *)job->transfers);
    if (job->earlier_work)
        clReleaseEvent(job->earlier_work);

    if (!oz_cl_failed(cl))
        backend->statistics.bytes_to_device += job->request.bytes;
    if (cl->timer)
        backend->statistics.stage_seconds[OZMA_STAGE_LOAD] += oz_now() - start;
    return backend->error.status;
}

/* ---- Starting and stopping ---- */

bool oz_cl_start_loader(oz_cl *cl, unsigned threads)
{
    load_engine *loader = calloc(1, sizeof *loader);
    if (!loader)
        return false;
    cl->loader = loader;
    loader->cl = cl;
    loader->reader_count = 1;
    loader->most_readers = OZ_MIN(threads, (unsigned)MAX_READERS);
    pthread_mutex_init(&loader->lock, NULL);
    pthread_cond_init(&loader->job_begun, NULL);
    pthread_cond_init(&loader->job_done, NULL);
    for (int i = 0; i < MAX_READERS; i++)
        loader->readers[i].loader = loader;
    cl_int code = CL_SUCCESS;
    loader->queue = clCreateCommandQueue(cl->context, cl->device, 0, &code);
    return oz_cl_check(cl, code, "clCreateCommandQueue");
}

static void release_stages(reader *self)
{
    for (int i = 0; i < STAGES_PER_READER; i++) {
        if (self->stages[i].transfer)
            clReleaseEvent(self->stages[i].transfer);
        oz_cl_unpin(self->loader->queue, &self->stages[i].pinned);
    }
}

void oz_cl_stop_loader(oz_cl *cl)
{
    load_engine *loader = cl->loader;
    if (!loader)
        return;
    while (loader->ended < loader->begun)
        (void)oz_cl_end_load(&cl->base);
    pthread_mutex_lock(&loader->lock);
    loader->is_stopping = true;
    pthread_cond_broadcast(&loader->job_begun);
    pthread_mutex_unlock(&loader->lock);
    for (unsigned i = 0; i < loader->reader_count; i++) {
        if (i > 0)
            pthread_join(loader->readers[i].thread, NULL);
        release_stages(&loader->readers[i]);
    }
    if (loader->queue)
        clReleaseCommandQueue(loader->queue);
    pthread_cond_destroy(&loader->job_done);
    pthread_cond_destroy(&loader->job_begun);
    pthread_mutex_destroy(&loader->lock);
    free(loader);
    cl->loader = NULL;
}
