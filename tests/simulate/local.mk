check_PROGRAMS += tests/check_simulate
TESTS += tests/check_simulate
tests_check_simulate_SOURCES = \
	tests/simulate/atomic_file.c \
	tests/simulate/command.c \
	tests/simulate/copies.c \
	tests/simulate/files.c \
	tests/simulate/helpers.c tests/simulate/helpers.h \
	tests/simulate/noise.c \
	tests/simulate/powers.c \
	tests/simulate/signals.c
tests_check_simulate_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_simulate_CFLAGS = $(TEST_CFLAGS)
tests_check_simulate_LDADD = $(TEST_LIBS)
