/* For the tests of the OpenCL runtime. They change the environment, so each needs its own process,
 * as Check gives it by default. */
#ifndef OZMA_TESTS_COMPUTE_OPENCL_SUPPORT_H
#define OZMA_TESTS_COMPUTE_OPENCL_SUPPORT_H

#include "compute/opencl/runtime.h"
#include "support/support.h"

#define ck_assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)

/* The best OpenCL device. The id in `options` is ignored. */
oz_cl *open_opencl(ozma_device_options options);
void close_opencl(oz_cl *cl);

/* Has one group of a real kernel add the numbers 1 to 100, in a program built with this MAX_GROUP.
 * Checks the sum, unless the back end fails. */
ozma_status add_on_device(oz_cl *cl, const char *max_group, size_t group_size);

void add_cache_tests(Suite *suite);
void add_device_tests(Suite *suite);
void add_fft_tests(Suite *suite);
void add_limit_tests(Suite *suite);
void add_load_tests(Suite *suite);

#endif
