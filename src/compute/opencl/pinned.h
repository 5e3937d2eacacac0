/* Host memory that the device reads directly, several times as fast as ordinary memory. It is slow
 * to obtain, so it is taken in small pieces and reused. */
#ifndef OZMA_COMPUTE_OPENCL_PINNED_H
#define OZMA_COMPUTE_OPENCL_PINNED_H

#include "compute/opencl/runtime.h"

typedef struct {
    cl_mem memory;
    unsigned char *bytes; /* NULL until pinned */
} oz_cl_pinned;

ozma_status oz_cl_pin(const oz_cl *cl, cl_command_queue queue, size_t bytes, oz_cl_pinned *pinned,
                      ozma_error *error);
/* Waits for the queue. Does nothing if nothing was pinned. */
void oz_cl_unpin(cl_command_queue queue, oz_cl_pinned *pinned);

#endif
