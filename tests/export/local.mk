check_PROGRAMS += tests/check_export
tests_check_export_SOURCES = tests/export/test_resampler.c
tests_check_export_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_export_CFLAGS = $(TEST_CFLAGS)
tests_check_export_LDADD = $(TEST_LIBS)

EXPORT_TESTS = tests/export/test_extract.py tests/export/test_spectrum.py
TESTS += tests/check_export $(EXPORT_TESTS)
EXTRA_DIST += $(EXPORT_TESTS) tests/export/files.py
