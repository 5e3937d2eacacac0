/* The loads of backend.h. */
#ifndef OZMA_COMPUTE_OPENCL_LOADER_H
#define OZMA_COMPUTE_OPENCL_LOADER_H

#include "compute/opencl/runtime.h"

/* `threads` includes the caller's. Threads and staging memory come only once loads need them. */
bool oz_cl_start_loader(oz_cl *cl, unsigned threads);
void oz_cl_stop_loader(oz_cl *cl);

void oz_cl_begin_load(oz_backend *backend, const oz_load *load);
ozma_status oz_cl_end_load(oz_backend *backend);

#endif
