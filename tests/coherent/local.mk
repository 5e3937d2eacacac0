check_PROGRAMS += tests/check_coherent
tests_check_coherent_SOURCES = \
	tests/coherent/sweep_test.c \
	tests/compute/harness.c tests/compute/harness.h
tests_check_coherent_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_coherent_CFLAGS = $(TEST_CFLAGS)
tests_check_coherent_LDADD = $(TEST_LIBS)

TESTS += tests/check_coherent tests/coherent/test_coherent.py
EXTRA_DIST += tests/coherent/test_coherent.py
