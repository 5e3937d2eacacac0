/* What the two halves of the stand-in OpenCL driver share.
 *
 * The driver computes nothing. With FAULT_RECORD=FILE it passes the calls on to a real one, and
 * records what the host reads. With FAULT_REPLAY=FILE it plays that back, for as long as no command
 * has been lost. So a trial costs no compiler, and every object's references are counted. */
#ifndef OZMA_TESTS_FAULTS_DRIVER_H
#define OZMA_TESTS_FAULTS_DRIVER_H

#include <CL/cl.h>

#include "faults/injector.h"

typedef enum {
    CONTEXT,
    QUEUE,
    BUFFER,
    PROGRAM,
    KERNEL,
    EVENT
} object_type;

typedef struct {
    object_type type;
    _Atomic int references;
    size_t bytes;
    void *mapping;
    void (*on_release)(cl_mem, void *);
    void *release_context;
    cl_command_type command; /* of an event */
    void *queue;             /* likewise */
    _Atomic bool has_failed; /* of a queue: and has not yet said so */
} object;

/* NULL unless recording. */
extern void *real_driver;

#define REAL_CL(name) ((__typeof__(&(name)))dlsym(real_driver, #name))
#define PASS_ON(name, ...) \
    if (real_driver)       \
    return REAL_CL(name)(__VA_ARGS__)

object *new_object(object_type type);
/* Tells of a handle that is not a live object of that type. */
object *live(const void *handle, object_type type);

/* What a call returns if it is a chance and nothing else. */
cl_int outcome(const char *call);

/* With a new context, the recording starts again. */
void rewind_tape(void);

#endif
