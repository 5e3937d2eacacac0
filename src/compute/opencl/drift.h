#ifndef OZMA_COMPUTE_OPENCL_DRIFT_H
#define OZMA_COMPUTE_OPENCL_DRIFT_H

#include "compute/drift.h"

extern const oz_drift_ops oz_cl_drift_ops;

#endif
