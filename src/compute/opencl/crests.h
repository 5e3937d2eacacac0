#ifndef OZMA_COMPUTE_OPENCL_CRESTS_H
#define OZMA_COMPUTE_OPENCL_CRESTS_H

#include "compute/crests.h"

extern const oz_crest_ops oz_cl_crest_ops;

#endif
