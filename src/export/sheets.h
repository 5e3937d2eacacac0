/* The files of a pass of `ozma spectrum`: one for each antenna, channel and product. */
#ifndef OZMA_EXPORT_SHEETS_H
#define OZMA_EXPORT_SHEETS_H

#include "export/products.h"
#include "output/spectrogram.h"

typedef struct {
    const oz_product *product;
    char *path;
    oz_spectrogram_writer *writer;
    uint64_t rows; /* up to the last that was written */
} oz_sheet;

typedef struct {
    const oz_products *plan;
    oz_sheet *items;
    size_t count;
} oz_sheets;

/* Close them also after a failure. */
ozma_status oz_sheets_open(oz_sheets *sheets, const oz_products *plan,
                           const ozma_recording *recording, ozma_error *error);
/* `channel` counts from the first that is selected. */
oz_sheet *oz_sheet_of(const oz_sheets *sheets, unsigned antenna, unsigned channel,
                      unsigned product);
/* Commits none unless each has a row. */
ozma_status oz_sheets_commit(const oz_sheets *sheets, ozma_error *error);
void oz_sheets_close(oz_sheets *sheets);

#endif
