#include "compute/opencl/pinned.h"

#include <stdlib.h>
#include <string.h>

#include "core/pages.h"

enum {
    PAGE_BYTES = 4096
};

/* Only the driver knows when it has done with them. */
static void CL_CALLBACK free_pages(cl_mem memory, void *pages)
{
    (void)memory;
    free(pages);
}

/* A driver pins for one thread at a time, and is far quicker given huge pages that exist already
 * than when it allocates its own. */
static ozma_status create_on_host(const oz_cl *cl, size_t bytes, cl_mem *memory, ozma_error *error)
{
    void *pages = oz_allocate_bulk(bytes, PAGE_BYTES);
    if (!pages)
        return oz_out_of_memory(error);
    memset(pages, 0, bytes);
    cl_int code = CL_SUCCESS;
    *memory = clCreateBuffer(cl->context, CL_MEM_USE_HOST_PTR, bytes, pages, &code);
    if (code != CL_SUCCESS) {
        free(pages);
        return oz_cl_status(cl, code, "clCreateBuffer", error);
    }
    code = clSetMemObjectDestructorCallback(*memory, free_pages, pages);
    if (code != CL_SUCCESS) {
        clReleaseMemObject(*memory);
        free(pages);
    }
    return oz_cl_status(cl, code, "clSetMemObjectDestructorCallback", error);
}

ozma_status oz_cl_pin(const oz_cl *cl, cl_command_queue queue, size_t bytes, oz_cl_pinned *pinned,
                      ozma_error *error)
{
    cl_mem memory = NULL;
    const ozma_status status = create_on_host(cl, bytes, &memory, error);
    if (status != OZMA_OK)
        return status;
    /* A source may read back what it has put here. */
    cl_int code = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                      0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        clReleaseMemObject(memory);
        return oz_cl_status(cl, code, "clEnqueueMapBuffer", error);
    }
    *pinned = (oz_cl_pinned){memory, mapped};
    return OZMA_OK;
}

void oz_cl_unpin(cl_command_queue queue, oz_cl_pinned *pinned)
{
    if (!pinned->bytes)
        return;
    clEnqueueUnmapMemObject(queue, pinned->memory, pinned->bytes, 0, NULL, NULL);
    clFinish(queue);
    clReleaseMemObject(pinned->memory);
    *pinned = (oz_cl_pinned){0};
}
