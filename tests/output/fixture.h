#ifndef OZMA_TESTS_OUTPUT_FIXTURE_H
#define OZMA_TESTS_OUTPUT_FIXTURE_H

#include "ozma.h"
#include "support/support.h"

Suite *formats_suite(void);
Suite *text_suite(void);
Suite *writer_suite(void);

/* 10 s of I/Q at 1 MHz around 100 GHz, and a tone in it with every awkward digit. */
ozma_info example_info(void);
ozma_hit example_hit(void);

ozma_writer *open_writer(const char *path, const char *format, size_t recordings);

/* Both return text that is valid until the next call of either. */
const char *read_text(const char *path);
const char *write_hits(const char *format, const ozma_info *info, const ozma_hit *hits,
                       size_t count);

size_t count_of(const char *text, const char *part);

#endif
