#ifndef OZMA_COMPUTE_OPENCL_SWEEP_H
#define OZMA_COMPUTE_OPENCL_SWEEP_H

#include "compute/sweep.h"

extern const oz_sweep_ops oz_cl_sweep_ops;

#endif
