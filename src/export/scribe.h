/* A thread that writes rows to their sheets, while the caller computes the next ones. */
#ifndef OZMA_EXPORT_SCRIBE_H
#define OZMA_EXPORT_SCRIBE_H

#include "export/sheets.h"

/* The same rows of neighbouring coarse channels, as [part][the product's panel_rows][bin]. */
typedef struct oz_panel {
    float *powers;
    oz_sheet *sheet;
    uint64_t first_row;
    uint32_t rows;
    unsigned first_coarse, parts;
    /* The scribe's own: */
    struct oz_panel *next;
    bool is_queued;
} oz_panel;

typedef struct oz_scribe oz_scribe;

/* NULL if memory is short. Where the system refuses a thread, the caller does the writing. */
oz_scribe *oz_scribe_start(const oz_products *plan);
/* The panel is the scribe's until it has been reclaimed. */
void oz_scribe_submit(oz_scribe *scribe, oz_panel *panel);
/* Waits until the panel, which need not have been submitted, is free. Fails once any write has. */
ozma_status oz_scribe_reclaim(oz_scribe *scribe, const oz_panel *panel, ozma_error *error);
/* Waits for every panel, and releases the scribe. Takes NULL. */
ozma_status oz_scribe_finish(oz_scribe *scribe, ozma_error *error);

#endif
