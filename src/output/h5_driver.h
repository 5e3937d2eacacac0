/* Makes libhdf5 write through an oz_placed_file. Its own driver can neither use a file without a
 * name, nor close one after a write has failed. This one never tells it of a failure. */
#ifndef OZMA_OUTPUT_H5_DRIVER_H
#define OZMA_OUTPUT_H5_DRIVER_H

#include "core/libhdf5.h"
#include "output/placed.h"

/* Both return a negative identifier on failure. Release the driver after its files. */
hid_t oz_h5_driver_register(void);
hid_t oz_h5_driver_create_file(hid_t driver, oz_placed_file *target);

#endif
