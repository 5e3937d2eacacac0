/* Compiled programs on disk. The cache only saves time, so none of its failures is an error. */
#ifndef OZMA_COMPUTE_OPENCL_CACHE_H
#define OZMA_COMPUTE_OPENCL_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* What was stored under exactly this key, to be freed; NULL if that is absent or damaged. */
unsigned char *oz_cl_cache_load(const char *key, size_t *bytes);
/* Makes the cache's folder. False if there is no point in storing. */
bool oz_cl_cache_prepare(void);
void oz_cl_cache_store(const char *key, const unsigned char *binary, size_t bytes);

#endif
