#include "compute/opencl/pinned.h"

#include <stdlib.h>
#include <string.h>

#include "core/pages.h"

enum {
    PAGE_BYTES = 4096
};

static void release(oz_cl_pinned *pinned)
{
    if (pinned->memory)
        clReleaseMemObject(pinned->memory);
    free(pinned->pages);
    *pinned = (oz_cl_pinned){0};
}

/* A driver pins for one thread at a time, and is far quicker given huge pages that exist already
 * than when it allocates its own. */
ozma_status oz_cl_pin(const oz_cl *cl, cl_command_queue queue, size_t bytes, oz_cl_pinned *pinned,
                      ozma_error *error)
{
    *pinned = (oz_cl_pinned){.pages = oz_allocate_bulk(bytes, PAGE_BYTES)};
    if (!pinned->pages)
        return oz_out_of_memory(error);
    memset(pinned->pages, 0, bytes);
    cl_int code = CL_SUCCESS;
    pinned->memory = clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, bytes, pinned->pages, &code);
    /* A source may read back what it has put here. */
    if (code == CL_SUCCESS)
        pinned->bytes =
            clEnqueueMapBuffer(queue, pinned->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                               0, NULL, NULL, &code);
    const char *call = pinned->memory ? "clEnqueueMapBuffer" : "clCreateBuffer";
    if (code != CL_SUCCESS)
        release(pinned);
    return oz_cl_status(cl, code, call, error);
}

void oz_cl_unpin(cl_command_queue queue, oz_cl_pinned *pinned)
{
    if (!pinned->bytes)
        return;
    clEnqueueUnmapMemObject(queue, pinned->memory, pinned->bytes, 0, NULL, NULL);
    clFinish(queue);
    release(pinned);
}
