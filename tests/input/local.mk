check_PROGRAMS += tests/check_input
TESTS += tests/check_input
tests_check_input_SOURCES = \
	tests/input/fixture.c tests/input/fixture.h \
	tests/input/test_bands.c \
	tests/input/test_filterbank.c \
	tests/input/test_guppi.c \
	tests/input/test_hdf5.c \
	tests/input/test_listen_files.c \
	tests/input/test_name.c \
	tests/input/test_raw.c \
	tests/input/test_real_files.c \
	tests/input/test_sigmf.c \
	tests/input/test_sound.c \
	tests/input/test_wav.c
tests_check_input_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_input_CFLAGS = $(TEST_CFLAGS)
tests_check_input_LDADD = $(TEST_LIBS)
