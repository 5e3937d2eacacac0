/* How much of the machine this process may use, given its affinity and its control groups. */
#ifndef OZMA_CORE_HOST_H
#define OZMA_CORE_HOST_H

#include <stdint.h>

unsigned oz_cpu_count(void);
uint64_t oz_host_memory(void);

#endif
