#ifndef OZMA_SIMULATE_GUPPI_H
#define OZMA_SIMULATE_GUPPI_H

#include "simulate/simulation.h"

/* Writes voltages as one GUPPI RAW file, whole or not at all. */
ozma_status oz_write_guppi(ozma_simulation *simulation, const char *path, ozma_error *error);

#endif
