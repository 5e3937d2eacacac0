/* The files of cl/, which embed.sh turns into C at build time. */
#ifndef OZMA_COMPUTE_OPENCL_SOURCES_H
#define OZMA_COMPUTE_OPENCL_SOURCES_H

typedef struct {
    const char *name; /* without its folder */
    const unsigned char *text;
} oz_cl_source;

/* Ends with a NULL name. */
extern const oz_cl_source oz_cl_sources[];

#endif
