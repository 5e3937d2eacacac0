/* The frame of a Breakthrough Listen HDF5 file: its attributes, and the dataset of powers. These
 * are called between oz_hdf5_enter and oz_hdf5_leave. */
#ifndef OZMA_OUTPUT_H5_FILE_H
#define OZMA_OUTPUT_H5_FILE_H

#include "core/libhdf5.h"
#include "output/spectrogram_format.h"

enum {
    OZ_H5_RANK = 3 /* time, IF, bin */
};

typedef struct oz_h5_file {
    hid_t driver, file, dataset;
} oz_h5_file;

#define OZ_NO_H5_FILE ((oz_h5_file){H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID})

/* `layout` holds the dataset's creation properties; if it is chunked, the rows can grow. Close the
 * file even if this fails. */
bool oz_h5_create(oz_h5_file *h5, oz_spectrogram_output *output, hid_t layout, uint64_t rows);
/* May be called again. */
bool oz_h5_close(oz_h5_file *h5);
/* Leaves libhdf5, and reports its cause if the work was not done. */
ozma_status oz_h5_leave(oz_hdf5_visit *visit, bool is_done, const oz_spectrogram_output *output,
                        ozma_error *error);

#endif
