/* Writing at any offset of a file. The first failure is kept, and later calls do nothing. */
#ifndef OZMA_OUTPUT_PLACED_H
#define OZMA_OUTPUT_PLACED_H

#include "ozma.h"

typedef struct oz_placed_file {
    const char *path; /* for messages */
    int descriptor;   /* or -1, to write nowhere */
    int failure;      /* an errno, or 0 */
} oz_placed_file;

void oz_placed_write(oz_placed_file *file, uint64_t offset, const void *data, size_t bytes);
void oz_placed_resize(oz_placed_file *file, uint64_t bytes);
ozma_status oz_placed_status(const oz_placed_file *file, ozma_error *error);

#endif
