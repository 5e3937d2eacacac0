/* The OpenCL back end, as seen from outside this folder. */
#ifndef OZMA_COMPUTE_OPENCL_OPENCL_H
#define OZMA_COMPUTE_OPENCL_OPENCL_H

#include "compute/backend.h"

#define OZ_CL_MAX_DEVICES 64

typedef struct {
    ozma_device_info info;
    bool is_discrete; /* a GPU with memory of its own */
    void *platform, *handle;
} oz_cl_device;

/* The usable devices of every platform that answers. Returns how many there are. */
size_t oz_cl_list(oz_cl_device devices[OZ_CL_MAX_DEVICES]);
/* options->threads is not 0. */
ozma_status oz_cl_open(const oz_cl_device *device, const ozma_device_options *options,
                       oz_backend **backend, ozma_error *error);

#endif
