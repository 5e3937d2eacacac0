#ifndef OZMA_CORE_ERROR_H
#define OZMA_CORE_ERROR_H

#include "ozma.h"

#define OZ_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void oz_set_error(ozma_error *error, ozma_status status, const char *format, ...) OZ_PRINTF(3);

/* Fills in `error`, which may be NULL, and has the value `status`. A macro, so that compilers and
 * analysers see that value. */
#define oz_fail(error, status, ...) (oz_set_error(error, status, __VA_ARGS__), (status))
#define oz_out_of_memory(error) oz_fail(error, OZMA_ERROR_MEMORY, "out of memory")

void oz_warn(const ozma_warnings *warnings, const char *format, ...) OZ_PRINTF(2);

#endif
