#include "compute/opencl_support.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static ozma_device *device;

oz_cl *open_opencl(ozma_device_options options)
{
    options.id = "opencl";
    ozma_error error;
    ck_assert_msg(ozma_device_open(&options, &device, &error) == OZMA_OK, "%s", error.message);
    return oz_cl_of(device->backend);
}

void close_opencl(oz_cl *cl)
{
    ck_assert_ptr_eq(cl, device->backend);
    ozma_device_close(device);
    device = NULL;
}

ozma_status add_on_device(oz_cl *cl, const char *max_group, size_t group_size)
{
    oz_backend *backend = &cl->base;
    uint32_t numbers[100];
    for (uint32_t i = 0; i < OZ_COUNT(numbers); i++)
        numbers[i] = i + 1;
    uint32_t sum = 0;
    oz_buffer *values = backend->memory->allocate(backend, sizeof numbers);
    oz_buffer *total = backend->memory->allocate(backend, sizeof sum);
    backend->memory->write(backend, values, 0, numbers, sizeof numbers);
    oz_cl_program *program = oz_cl_get_program(cl, "prefix_sum.cl", "-DMAX_GROUP=%s", max_group);
    OZ_CL_LAUNCH(cl, oz_cl_get_kernel(cl, program, "total_spans"), oz_cl_groups(1, group_size),
                 oz_cl_buffer(values), oz_cl_uint(OZ_COUNT(numbers)), oz_cl_buffer(total));
    ozma_status status = backend->memory->read(backend, total, 0, &sum, sizeof sum);
    if (status == OZMA_OK)
        ck_assert_uint_eq(sum, 5050);
    backend->memory->release(backend, values);
    backend->memory->release(backend, total);
    return status;
}

static bool has_opencl_device(void)
{
    /* Asked in a child, since a driver's threads would not survive Check's forks. */
    pid_t child = fork();
    if (child == 0)
        _exit(ozma_device_list(NULL, 0) > 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    return waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
           WEXITSTATUS(status) == EXIT_SUCCESS;
}

void oz_test_suites(SRunner *runner)
{
    unsetenv("OZMA_OPENCL_LIMITS");
    Suite *suite = suite_create("opencl");
    add_device_tests(suite);
    if (has_opencl_device()) {
        add_cache_tests(suite);
        add_fft_tests(suite);
        add_limit_tests(suite);
        add_load_tests(suite);
    } else {
        puts("SKIPPED: the cache, limits and loads, since there is no OpenCL device");
        fflush(stdout);
    }
    srunner_add_suite(runner, suite);
}
