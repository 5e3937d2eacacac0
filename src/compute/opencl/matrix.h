#ifndef OZMA_COMPUTE_OPENCL_MATRIX_H
#define OZMA_COMPUTE_OPENCL_MATRIX_H

#include "compute/matrix.h"
#include "compute/opencl/runtime.h"

/* The arguments for MATRIX_PARAMETERS of cl/matrix.cl, from a pointer to an oz_matrix. */
#define OZ_CL_MATRIX(matrix)                                                                \
    oz_cl_buffer((matrix)->values), oz_cl_uint((matrix)->rows), oz_cl_uint((matrix)->bins), \
        oz_cl_buffer((matrix)->gains), oz_cl_buffer((matrix)->level)

#endif
