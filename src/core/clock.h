#ifndef OZMA_CORE_CLOCK_H
#define OZMA_CORE_CLOCK_H

#include <time.h>

/* Seconds on a steady clock. For statistics only: no result may depend on it. */
static inline double oz_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
