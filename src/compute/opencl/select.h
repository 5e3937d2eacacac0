#ifndef OZMA_COMPUTE_OPENCL_SELECT_H
#define OZMA_COMPUTE_OPENCL_SELECT_H

#include "compute/select.h"

extern const oz_select_ops oz_cl_select_ops;

#endif
