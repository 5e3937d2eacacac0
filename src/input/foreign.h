#ifndef OZMA_INPUT_FOREIGN_H
#define OZMA_INPUT_FOREIGN_H

#include "input/reader.h"

/* Any bytes pass for headerless samples, so files that plainly hold something else are picked out
 * first. Returns what the file is, to follow "is", or NULL if it may be samples. */
const char *oz_foreign_description(const oz_head *head);

#endif
