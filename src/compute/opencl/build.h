#ifndef OZMA_COMPUTE_OPENCL_BUILD_H
#define OZMA_COMPUTE_OPENCL_BUILD_H

#include "compute/opencl/runtime.h"

/* Compiles embedded files, or takes their binary from the cache. NULL on failure. */
cl_program oz_cl_build(oz_cl *cl, const char *files, const char *options);

#endif
