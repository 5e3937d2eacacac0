#include "compute/opencl/sweep.h"

#include "compute/opencl/runtime.h"

#define SHAPE(shape) \
    oz_cl_uint((shape).rates), oz_cl_uint((shape).rows), oz_cl_uint((shape).columns)

static oz_cl_kernel *kernel_named(oz_cl *cl, const char *name)
{
    oz_cl_program *program = oz_cl_get_program(cl, "sweep.cl", NULL);
    return oz_cl_get_kernel(cl, program, name);
}

static void flatten(oz_backend *backend, const oz_dechirped *from, oz_stack_shape shape,
                    oz_buffer *powers)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "flatten");
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, (size_t)shape.rates * shape.rows * shape.columns),
                 oz_cl_buffer(from->values), oz_cl_buffer(from->shifts), oz_cl_uint(from->bins),
                 oz_cl_uint(from->is_circular), oz_cl_buffer(from->gains),
                 oz_cl_uint(from->first_row), oz_cl_buffer(from->level),
                 oz_cl_buffer(from->penalties), oz_cl_float(from->bright), SHAPE(shape),
                 oz_cl_buffer(powers));
}

static void best_paths(oz_backend *backend, const oz_buffer *powers, oz_stack_shape shape,
                       const oz_buffer *offsets, uint32_t paths, uint32_t reach, float bar,
                       oz_buffer *heights, oz_buffer *choices)
{
    oz_cl *cl = oz_cl_of(backend);
    oz_cl_kernel *kernel = kernel_named(cl, "best_paths");
    OZ_CL_LAUNCH(cl, kernel, oz_cl_items(kernel, (size_t)shape.rates * shape.columns),
                 oz_cl_buffer(powers), SHAPE(shape), oz_cl_buffer(offsets), oz_cl_uint(paths),
                 oz_cl_uint(reach), oz_cl_float(bar), oz_cl_buffer(heights), oz_cl_buffer(choices));
}

const oz_sweep_ops oz_cl_sweep_ops = {flatten, best_paths};
