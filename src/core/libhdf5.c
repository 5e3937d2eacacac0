#include "core/libhdf5.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Global, because the state that it guards is. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static herr_t keep_cause(unsigned depth, const H5E_error2_t *entry, void *context)
{
    (void)depth;
    oz_hdf5_visit *visit = context;
    if (!visit->cause[0] && entry->desc)
        snprintf(visit->cause, sizeof visit->cause, "%.*s", (int)strcspn(entry->desc, "\n"),
                 entry->desc);
    return 0;
}

static herr_t report(hid_t stack, void *visit)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, keep_cause, visit);
}

void oz_hdf5_enter(oz_hdf5_visit *visit)
{
    pthread_mutex_lock(&lock);
    *visit = (oz_hdf5_visit){0};
    H5Eget_auto2(H5E_DEFAULT, &visit->reporter, &visit->reporter_context);
    H5Eset_auto2(H5E_DEFAULT, report, visit);
}

void oz_hdf5_leave(oz_hdf5_visit *visit)
{
    H5Eclear2(H5E_DEFAULT);
    H5Eset_auto2(H5E_DEFAULT, visit->reporter, visit->reporter_context);
    pthread_mutex_unlock(&lock);
}

void oz_hdf5_release(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}
