check_PROGRAMS += tests/check_drift
TESTS += tests/check_drift
tests_check_drift_SOURCES = \
	tests/drift/main.c \
	tests/drift/suites.h \
	tests/drift/test_lines.c \
	tests/drift/test_neighbours.c \
	tests/drift/test_noise.c \
	tests/drift/test_samples.c \
	tests/drift/test_voyager.c \
	tests/drift/tones.c tests/drift/tones.h \
	tests/search/scene.c tests/search/sky.c
tests_check_drift_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_drift_CFLAGS = $(TEST_CFLAGS)
tests_check_drift_LDADD = $(TEST_LIBS)
