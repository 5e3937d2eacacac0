#ifndef OZMA_COMPUTE_OPENCL_LEVEL_H
#define OZMA_COMPUTE_OPENCL_LEVEL_H

#include "compute/level.h"

extern const oz_level_ops oz_cl_level_ops;

#endif
