check_PROGRAMS += tests/check_opencl
TESTS += tests/check_opencl
tests_check_opencl_SOURCES = \
	tests/compute/opencl_cache.c \
	tests/compute/opencl_devices.c \
	tests/compute/opencl_fft.c \
	tests/compute/opencl_limits.c \
	tests/compute/opencl_loads.c \
	tests/compute/opencl_support.c \
	tests/compute/opencl_support.h
tests_check_opencl_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_opencl_CFLAGS = $(TEST_CFLAGS)
tests_check_opencl_LDADD = $(TEST_LIBS) -ldl
EXTRA_tests_check_opencl_DEPENDENCIES = opencl_mock_driver.la

# Without -rpath, libtool would not make a shared library of something that is never installed.
check_LTLIBRARIES += opencl_mock_driver.la
opencl_mock_driver_la_SOURCES = tests/compute/opencl_mock_driver.c
opencl_mock_driver_la_CFLAGS = $(TEST_CFLAGS)
opencl_mock_driver_la_LDFLAGS = -module -avoid-version -rpath $(libdir)

TESTS += tests/compute/oclgrind.sh
EXTRA_DIST += tests/compute/oclgrind.sh tests/compute/opencl_leaks.supp
