#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "compute/harness.h"
#include "core/pool.h"

#define MOST_TASKS 100
#define WORKERS 5

typedef struct {
    unsigned runs[MOST_TASKS];
    atomic_bool busy[WORKERS];
    atomic_uint faults, arrived;
    unsigned workers;
} task_log;

static void note_task(void *context, size_t index, unsigned worker)
{
    task_log *log = context;
    if (worker >= log->workers || atomic_exchange(&log->busy[worker], true)) {
        log->faults++;
        return;
    }
    log->runs[index]++;
    log->busy[worker] = false;
}

START_TEST(runs_each_task_once_on_the_workers_allowed)
{
    oz_pool *pool = oz_pool_create(_i ? WORKERS : 1);
    ck_assert_uint_eq(oz_pool_workers(pool), _i ? WORKERS : 1);
    for (unsigned job = 0; job < 3000; job++) {
        task_log log = {.workers = _i ? 1 + job % WORKERS : 1};
        size_t count = job % (MOST_TASKS + 1);
        oz_pool_run_on(pool, log.workers, note_task, &log, count);
        for (size_t i = 0; i < MOST_TASKS; i++)
            log.faults += log.runs[i] != (i < count);
        ck_assert_uint_eq(log.faults, 0);
    }
    oz_pool_destroy(pool);
    oz_pool_destroy(NULL);
}

static void wait_for_the_others(void *context, size_t index, unsigned worker)
{
    (void)index;
    task_log *log = context;
    log->runs[worker]++;
    log->arrived++;
    while (log->arrived < WORKERS)
        sched_yield();
}

START_TEST(wakes_every_sleeping_worker)
{
    oz_pool *pool = oz_pool_create(WORKERS);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    task_log log = {0};
    oz_pool_run(pool, wait_for_the_others, &log, WORKERS);
    for (size_t worker = 0; worker < WORKERS; worker++)
        ck_assert_uint_eq(log.runs[worker], 1);
    oz_pool_destroy(pool);
}

#ifdef CPU_COUNT
START_TEST(counts_only_the_processors_allowed)
{
    cpu_set_t before;
    cpu_set_t one;
    ck_assert_int_eq(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    ck_assert_uint_eq(oz_cpu_count(), 1);
    ck_assert_int_eq(sched_setaffinity(0, sizeof before, &before), 0);
}
#endif

Suite *pool_suite(void)
{
    Suite *suite = suite_create("pool");
    TCase *tcase = test_case(suite, "native");
    tcase_add_loop_test(tcase, runs_each_task_once_on_the_workers_allowed, 0, 2);
    tcase_add_test(tcase, wakes_every_sleeping_worker);
#ifdef CPU_COUNT
    tcase_add_test(tcase, counts_only_the_processors_allowed);
#endif
    return suite;
}
