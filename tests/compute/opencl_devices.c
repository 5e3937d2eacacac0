#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "compute/opencl_support.h"

static char warning[1024];

static void keep_warning(void *context, const char *message)
{
    (void)context;
    snprintf(warning, sizeof warning, "%s", message);
}

/* Makes `library` the only driver that the loader knows. */
static void install_driver(const char *library)
{
    mkdir(test_temp_path("vendors"), S_IRWXU);
    FILE *file = fopen(test_temp_path("vendors/only.icd"), "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "%s\n", library);
    fclose(file);
    setenv("OCL_ICD_VENDORS", test_temp_path("vendors/"), 1);
    unsetenv("OCL_ICD_FILENAMES");
}

static void expect_refusal(const char *id, ozma_status status, const char *words)
{
    ozma_device *device = NULL;
    ozma_error error;
    ck_assert_int_eq(ozma_device_open(&(ozma_device_options){.id = id}, &device, &error), status);
    ck_assert_int_eq(error.status, status);
    ck_assert_contains(error.message, words);
    ck_assert_ptr_null(device);
    ck_assert_int_eq(ozma_device_open(&(ozma_device_options){.id = id}, &device, NULL), status);
}

static void expect_cpu(const char *id)
{
    ozma_device_options options = {.id = id, .warnings.warn = keep_warning};
    ozma_device *device = NULL;
    ck_assert_int_eq(ozma_device_open(&options, &device, NULL), OZMA_OK);
    ck_assert_str_eq(ozma_device_describe(device)->id, "cpu");
    ozma_device_close(device);
}

START_TEST(without_a_platform_the_cpu_serves)
{
    install_driver("/nonexistent/libdriver.so");
    ozma_device_info list[4];
    ck_assert_uint_eq(ozma_device_list(list, 4), 1);
    ck_assert_str_eq(list[0].id, "cpu");
    ck_assert(list[0].is_default);
    expect_cpu("auto");
    expect_cpu(NULL);
    ck_assert_str_eq(warning, "");
    expect_refusal("opencl", OZMA_ERROR_DEVICE, "no OpenCL device");
    expect_refusal("opencl:0", OZMA_ERROR_DEVICE, "no OpenCL device");
}
END_TEST

START_TEST(the_largest_usable_discrete_gpu_is_the_default)
{
    install_driver(MOCK_DRIVER);
    const char *names[] = {"processor", "integrated", "large", "small"};
    ozma_device_info list[8];
    ck_assert_uint_eq(ozma_device_list(list, 8), 5);
    ck_assert(!list[0].is_default);
    for (int i = 0; i < 4; i++) {
        char id[24];
        snprintf(id, sizeof id, "opencl:%d", i);
        ck_assert_str_eq(list[i + 1].id, id);
        ck_assert_str_eq(list[i + 1].name, names[i]);
        ck_assert_int_eq(list[i + 1].is_gpu, i > 0);
        ck_assert_int_eq(list[i + 1].is_default, i == 2);
    }
    ozma_device_info two[2];
    ck_assert_uint_eq(ozma_device_list(two, 2), 5);
    ck_assert_str_eq(two[1].name, "processor");
}
END_TEST

START_TEST(only_auto_falls_back_from_a_failed_gpu)
{
    install_driver(MOCK_DRIVER);
    expect_cpu("auto");
    ck_assert_contains(warning, "large: clCreateContext failed with CL_DEVICE_NOT_AVAILABLE");
    expect_refusal("opencl", OZMA_ERROR_DEVICE, "large: clCreateContext");
    expect_refusal("opencl:1", OZMA_ERROR_DEVICE, "integrated: clCreateContext");
    expect_refusal("opencl:4", OZMA_ERROR_DEVICE, "the last one is opencl:3");
    expect_refusal("opencl:99999999999999999999", OZMA_ERROR_DEVICE, "no such device");
}
END_TEST

START_TEST(the_cpu_loads_no_driver)
{
    install_driver(MOCK_DRIVER);
    expect_cpu("cpu");
    ck_assert_ptr_null(dlopen(MOCK_DRIVER, RTLD_LAZY | RTLD_NOLOAD));
    ozma_device_list(NULL, 0);
    ck_assert_ptr_nonnull(dlopen(MOCK_DRIVER, RTLD_LAZY | RTLD_NOLOAD));
}
END_TEST

static const char *const wrong_ids[] = {"", "gpu", "opencl:", "opencl:-1", "opencl:0x", "cpu:0"};

START_TEST(a_wrong_id_is_refused)
{
    expect_refusal(wrong_ids[_i], OZMA_ERROR_USAGE, "use auto, cpu, opencl or opencl:N");
}
END_TEST

static const char *const wrong_limits[] = {"small",    "group=",  "group=0",          "group=-1",
                                           "local=1X", "speed=1", "local=1K group=64"};

START_TEST(wrong_limits_are_refused_even_by_auto)
{
    install_driver(MOCK_DRIVER);
    setenv("OZMA_OPENCL_LIMITS", wrong_limits[_i], 1);
    expect_refusal("auto", OZMA_ERROR_USAGE, "OZMA_OPENCL_LIMITS");
}
END_TEST

void add_device_tests(Suite *suite)
{
    TCase *tcase = test_case(suite, "devices");
    tcase_add_test(tcase, without_a_platform_the_cpu_serves);
    tcase_add_test(tcase, the_largest_usable_discrete_gpu_is_the_default);
    tcase_add_test(tcase, only_auto_falls_back_from_a_failed_gpu);
    tcase_add_test(tcase, the_cpu_loads_no_driver);
    tcase_add_loop_test(tcase, a_wrong_id_is_refused, 0, OZ_COUNT(wrong_ids));
    tcase_add_loop_test(tcase, wrong_limits_are_refused_even_by_auto, 0, OZ_COUNT(wrong_limits));
}
