#include "core/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/clock.h"
#include "core/numbers.h"
#include "core/pages.h"

/* Jobs follow each other closely, and waking a thread is slow. This outlasts a usual task. */
#define POLL_SECONDS 500e-6

typedef struct {
    oz_pool *pool;
    unsigned number;
    pthread_t thread;
    /* What is left of its share of the job. */
    atomic_size_t next;
    size_t end;
    char apart[OZ_CACHE_LINE];
} helper;

/* A helper counts itself `inside` before it looks at `open`, and the caller clears `open` before
 * it looks at `inside`. So a job never waits for a helper that has not woken in time to join it. */
struct oz_pool {
    oz_task_fn *task;
    void *context;
    unsigned job_workers;
    void (*gate)(void *context);
    void *gate_context;

    atomic_uint jobs, inside;
    atomic_bool open, closing;
    pthread_mutex_t lock;
    pthread_cond_t posted, emptied;

    unsigned workers;
    helper helpers[];
};

static bool has_new_job(oz_pool *pool, unsigned seen)
{
    return pool->jobs != seen;
}

static bool is_empty(oz_pool *pool, unsigned unused)
{
    (void)unused;
    return pool->inside == 0;
}

static void await(oz_pool *pool, pthread_cond_t *event, bool (*holds)(oz_pool *, unsigned),
                  unsigned argument)
{
    double deadline = oz_now() + POLL_SECONDS;
    do {
        if (holds(pool, argument))
            return;
        sched_yield();
    } while (oz_now() < deadline);

    pthread_mutex_lock(&pool->lock);
    while (!holds(pool, argument))
        pthread_cond_wait(event, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void announce(oz_pool *pool, pthread_cond_t *event)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(event);
    pthread_mutex_unlock(&pool->lock);
}

static void pass_gate(const oz_pool *pool)
{
    if (pool->gate)
        pool->gate(pool->gate_context);
}

/* A worker that sleeps at the gate holds no task for which another could be waiting. */
static size_t next_task(oz_pool *pool, helper *owner)
{
    pass_gate(pool);
    return owner->next++;
}

static void take_tasks(oz_pool *pool, unsigned worker)
{
    for (unsigned i = 0; i < pool->job_workers; i++) {
        helper *owner = &pool->helpers[(worker + i) % pool->job_workers];
        for (size_t index;
             owner->next < owner->end && (index = next_task(pool, owner)) < owner->end;)
            pool->task(pool->context, index, worker);
    }
}

static void *serve(void *argument)
{
    const helper *self = argument;
    oz_pool *pool = self->pool;
    for (unsigned seen = 0;;) {
        await(pool, &pool->posted, has_new_job, seen);
        seen = pool->jobs;
        if (pool->closing)
            return NULL;
        pool->inside++;
        if (pool->open && self->number < pool->job_workers)
            take_tasks(pool, self->number);
        if (--pool->inside == 0)
            announce(pool, &pool->emptied);
    }
}

oz_pool *oz_pool_create(unsigned workers)
{
    oz_pool *pool = calloc(1, sizeof *pool + workers * sizeof(helper));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->emptied, NULL);
    for (pool->workers = 1; pool->workers < workers; pool->workers++) {
        helper *next = &pool->helpers[pool->workers];
        *next = (helper){.pool = pool, .number = pool->workers};
        if (pthread_create(&next->thread, NULL, serve, next) != 0)
            break;
    }
    return pool;
}

void oz_pool_destroy(oz_pool *pool)
{
    if (!pool)
        return;
    pool->closing = true;
    pool->jobs++;
    announce(pool, &pool->posted);
    for (unsigned i = 1; i < pool->workers; i++)
        pthread_join(pool->helpers[i].thread, NULL);
    pthread_cond_destroy(&pool->emptied);
    pthread_cond_destroy(&pool->posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned oz_pool_workers(const oz_pool *pool)
{
    return pool->workers;
}

void oz_pool_set_gate(oz_pool *pool, void (*gate)(void *context), void *context)
{
    pool->gate = gate;
    pool->gate_context = context;
}

void oz_pool_run(oz_pool *pool, oz_task_fn *task, void *context, size_t count)
{
    oz_pool_run_on(pool, pool->workers, task, context, count);
}

void oz_pool_run_on(oz_pool *pool, unsigned workers, oz_task_fn *task, void *context, size_t count)
{
    workers = OZ_MIN(workers, pool->workers);
    if (workers <= 1 || count <= 1) {
        for (size_t index = 0; index < count; index++) {
            pass_gate(pool);
            task(context, index, 0);
        }
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->job_workers = workers;
    for (unsigned i = 0; i < workers; i++) {
        pool->helpers[i].next = (size_t)OZ_CEIL_DIV((uint64_t)count * i, workers);
        pool->helpers[i].end = (size_t)OZ_CEIL_DIV((uint64_t)count * (i + 1), workers);
    }
    pool->open = true;
    pool->jobs++;
    announce(pool, &pool->posted);
    take_tasks(pool, 0);
    pool->open = false;
    await(pool, &pool->emptied, is_empty, 0);
}
