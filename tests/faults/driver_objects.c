/* The stand-in driver's device, objects and programs. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/numbers.h"
#include "faults/driver.h"

static const char *const type_names[] = {"context", "queue",  "buffer",
                                         "program", "kernel", "event"};
static const char binary[] = "a program of the stand-in driver";
static object objects[1 << 17]; /* never reused, so that a stale handle is noticed */
static atomic_size_t object_count;

/* ---- Objects ---- */

object *new_object(object_type type)
{
    const size_t place = object_count++;
    if (place >= OZ_COUNT(objects))
        abort();
    objects[place].type = type;
    objects[place].references = 1;
    return &objects[place];
}

object *live(const void *handle, object_type type)
{
    object *found = (object *)handle;
    if (!found || found->type != type || found->references <= 0) {
        tell("flaw an OpenCL %s is used that does not exist", type_names[type]);
        abort();
    }
    return found;
}

void device_tell_leaks(void)
{
    for (size_t i = 0; i < object_count; i++)
        if (objects[i].references > 0)
            tell("flaw an OpenCL %s is not released", type_names[objects[i].type]);
}

cl_int outcome(const char *call)
{
    return strikes(FAULT_DEVICE, call) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static void *create(const char *call, object_type type, cl_int *code)
{
    const cl_int result = outcome(call);
    if (code)
        *code = result;
    return result == CL_SUCCESS ? new_object(type) : NULL;
}

/* The object goes even if the call fails: its caller could do nothing about that. */
static cl_int release(const char *call, void *handle, object_type type)
{
    object *released = live(handle, type);
    if (--released->references == 0) {
        free(released->mapping);
        if (released->on_release)
            released->on_release(handle, released->release_context);
    }
    return outcome(call);
}

#define RELEASER(name, handle_type, parameter, type) \
    cl_int name(handle_type parameter)               \
    {                                                \
        PASS_ON(name, parameter);                    \
        return release(#name, parameter, type);      \
    }
RELEASER(clReleaseContext, cl_context, context, CONTEXT)
RELEASER(clReleaseCommandQueue, cl_command_queue, command_queue, QUEUE)
RELEASER(clReleaseMemObject, cl_mem, memobj, BUFFER)
RELEASER(clReleaseProgram, cl_program, program, PROGRAM)
RELEASER(clReleaseKernel, cl_kernel, kernel, KERNEL)
RELEASER(clReleaseEvent, cl_event, event, EVENT)

cl_int clRetainEvent(cl_event event)
{
    PASS_ON(clRetainEvent, event);
    const cl_int code = outcome(__func__);
    live(event, EVENT)->references += code == CL_SUCCESS;
    return code;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *code)
{
    PASS_ON(clCreateContext, properties, count, devices, notify, user_data, code);
    rewind_tape();
    return create(__func__, CONTEXT, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code)
{
    PASS_ON(clCreateCommandQueue, context, device, properties, code);
    live(context, CONTEXT);
    return create(__func__, QUEUE, code);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *code)
{
    PASS_ON(clCreateBuffer, context, flags, bytes, host, code);
    live(context, CONTEXT);
    object *buffer = create(__func__, BUFFER, code);
    if (buffer)
        buffer->bytes = bytes;
    return (cl_mem)buffer;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void (*pfn_notify)(cl_mem, void *),
                                        void *user_data)
{
    PASS_ON(clSetMemObjectDestructorCallback, memobj, pfn_notify, user_data);
    object *buffer = live(memobj, BUFFER);
    const cl_int code = outcome(__func__);
    if (code == CL_SUCCESS) {
        buffer->on_release = pfn_notify;
        buffer->release_context = user_data;
    }
    return code;
}

/* ---- Questions, which get the same answers while recording ---- */

typedef struct {
    const char *call;
    size_t capacity;
    void *to;
    size_t *bytes;
} question;

static cl_int answer(question asked, const void *value, size_t bytes)
{
    const cl_int code = outcome(asked.call);
    if (code != CL_SUCCESS || (asked.to && asked.capacity < bytes))
        return code != CL_SUCCESS ? code : CL_INVALID_VALUE;
    if (asked.to)
        memcpy(asked.to, value, bytes);
    if (asked.bytes)
        *asked.bytes = bytes;
    return CL_SUCCESS;
}

#define ASKED ((question){__func__, capacity, to, bytes})
#define ANSWER(type, ...) answer(ASKED, &(type){__VA_ARGS__}, sizeof(type))
#define ANSWER_TEXT(text) answer(ASKED, text, sizeof(text))

static cl_int list_one(const char *call, cl_uint capacity, void **to, cl_uint *count)
{
    static char only;
    const cl_int code = getenv("FAULT_REPLAY") ? outcome(call) : CL_DEVICE_NOT_FOUND;
    if (code == CL_SUCCESS && to && capacity > 0)
        *to = &only;
    if (code == CL_SUCCESS && count)
        *count = 1;
    return code;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *to, cl_uint *count)
{
    PASS_ON(clGetPlatformIDs, capacity, to, count);
    return list_one(__func__, capacity, (void **)to, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *to, cl_uint *count)
{
    PASS_ON(clGetDeviceIDs, platform, type, capacity, to, count);
    return list_one(__func__, capacity, (void **)to, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t capacity, void *to,
                         size_t *bytes)
{
    (void)platform;
    return what == CL_PLATFORM_VERSION ? ANSWER_TEXT("OpenCL 1.2 ") : ANSWER_TEXT("Stand-in");
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t capacity, void *to,
                       size_t *bytes)
{
    (void)device;
    switch (what) {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION:
        return ANSWER_TEXT("Stand-in");
    case CL_DEVICE_VERSION:
        return ANSWER_TEXT("OpenCL 1.2 ");
    case CL_DEVICE_OPENCL_C_VERSION:
        return ANSWER_TEXT("OpenCL C 1.2 ");
    case CL_DEVICE_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return ANSWER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_FMA);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, 2);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, 64);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer(ASKED, (size_t[]){64, 64, 64}, 3 * sizeof(size_t));
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 32768);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, 256 * OZ_MIB);
    default:
        tell("flaw the stand-in driver has no answer to clGetDeviceInfo(%#x)", what);
        return CL_INVALID_VALUE;
    }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t capacity, void *to,
                                size_t *bytes)
{
    (void)kernel, (void)device;
    return what == CL_KERNEL_LOCAL_MEM_SIZE ? ANSWER(cl_ulong, 0) : ANSWER(size_t, 64);
}

/* Every command takes no time, so that launches are always cut into the same slices. */
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, size_t capacity, void *to,
                               size_t *bytes)
{
    (void)what;
    if (!real_driver)
        live(event, EVENT);
    return ANSWER(cl_ulong, 0);
}

/* ---- Programs ---- */

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code)
{
    PASS_ON(clCreateProgramWithSource, context, count, texts, lengths, code);
    live(context, CONTEXT);
    return create(__func__, PROGRAM, code);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *states, cl_int *code)
{
    (void)count, (void)devices;
    live(context, CONTEXT);
    if (lengths[0] != sizeof binary || memcmp(binaries[0], binary, sizeof binary) != 0)
        tell("flaw the driver is given a damaged binary");
    if (states)
        *states = CL_SUCCESS;
    return create(__func__, PROGRAM, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *user_data)
{
    char quick[4096]; /* optimising would be most of the recording's time */
    snprintf(quick, sizeof quick, "%s -cl-opt-disable", options);
    PASS_ON(clBuildProgram, program, count, devices, quick, notify, user_data);
    live(program, PROGRAM);
    return outcome(__func__) == CL_SUCCESS ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info what,
                             size_t capacity, void *to, size_t *bytes)
{
    PASS_ON(clGetProgramBuildInfo, program, device, what, capacity, to, bytes);
    live(program, PROGRAM);
    return ANSWER_TEXT("a log\nof two lines");
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t capacity, void *to,
                        size_t *bytes)
{
    live(program, PROGRAM);
    if (what == CL_PROGRAM_BINARY_SIZES)
        return ANSWER(size_t, sizeof binary);
    return answer((question){__func__, sizeof binary, *(void **)to, NULL}, binary, sizeof binary);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    PASS_ON(clCreateKernel, program, name, code);
    live(program, PROGRAM);
    return create(__func__, KERNEL, code);
}
