/* SIGPROC's conventions, which readers and writers share. */
#ifndef OZMA_CORE_SIGPROC_H
#define OZMA_CORE_SIGPROC_H

#define OZ_GREEN_BANK 6
#define OZ_DEGREES_PER_HOUR 15.0

/* Hours or degrees, to and from the form in which -282259.16 is -(28 + 22/60 + 59.16/3600). */
double oz_sigproc_pack_angle(double angle);
double oz_sigproc_unpack_angle(double packed);

/* The telescope_id for the name that a recorder writes, or -1. */
int oz_telescope_id(const char *name);

#endif
