#include "export/scribe.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

struct oz_scribe {
    float *joined; /* room for any panel */
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    oz_panel *oldest, *newest;
    bool is_finishing;
    ozma_error error;
};

static oz_bounds overlap(oz_bounds a, oz_bounds b)
{
    const uint64_t first = OZ_MAX(a.first, b.first);
    return (oz_bounds){first, OZ_CLAMP(a.end, first, OZ_MAX(b.end, first))};
}

static oz_bounds bins_of(const oz_panel *panel, uint64_t first_part, uint64_t parts)
{
    const uint64_t width = panel->sheet->product->bins;
    const uint64_t first = (panel->first_coarse + first_part) * width;
    return (oz_bounds){first, first + parts * width};
}

/* Packs these bins of the panel, row after row. */
static void join(const oz_panel *panel, oz_bounds bins, float *to)
{
    const oz_product *product = panel->sheet->product;
    for (size_t row = 0; row < panel->rows; row++) {
        for (size_t part = 0; part < panel->parts; part++) {
            const oz_bounds held = bins_of(panel, part, 1);
            const oz_bounds kept = overlap(held, bins);
            const float *from = panel->powers + (part * product->panel_rows + row) * product->bins;
            if (oz_length(kept) > 0)
                memcpy(to, from + (kept.first - held.first), oz_length(kept) * sizeof *to);
            to += oz_length(kept);
        }
    }
}

static ozma_status write_panel(const oz_scribe *scribe, const oz_panel *panel, ozma_error *error)
{
    oz_sheet *sheet = panel->sheet;
    const oz_bounds bins = overlap(bins_of(panel, 0, panel->parts), sheet->product->kept);
    if (oz_length(bins) == 0)
        return OZMA_OK;
    const bool is_packed = panel->parts == 1 && oz_length(bins) == sheet->product->bins;
    if (!is_packed)
        join(panel, bins, scribe->joined);
    sheet->rows = OZ_MAX(sheet->rows, panel->first_row + panel->rows);
    return oz_spectrogram_write(sheet->writer, panel->first_row, panel->rows,
                                bins.first - sheet->product->kept.first, oz_length(bins),
                                is_packed ? panel->powers : scribe->joined, error);
}

/* Called with the lock held, and lets go of it meanwhile. */
static void write_oldest(oz_scribe *scribe)
{
    oz_panel *panel = scribe->oldest;
    ozma_error error = scribe->error;
    pthread_mutex_unlock(&scribe->lock);
    if (error.status == OZMA_OK)
        error.status = write_panel(scribe, panel, &error);
    pthread_mutex_lock(&scribe->lock);
    scribe->error = error;
    scribe->oldest = panel->next;
    panel->is_queued = false;
    pthread_cond_broadcast(&scribe->changed);
}

static void *run_scribe(void *context)
{
    oz_scribe *scribe = context;
    pthread_mutex_lock(&scribe->lock);
    while (scribe->oldest || !scribe->is_finishing) {
        if (scribe->oldest)
            write_oldest(scribe);
        else
            pthread_cond_wait(&scribe->changed, &scribe->lock);
    }
    pthread_mutex_unlock(&scribe->lock);
    return NULL;
}

oz_scribe *oz_scribe_start(const oz_products *plan)
{
    size_t cells = 1;
    for (const oz_product *p = plan->products; p < plan->products + plan->product_count; p++)
        cells = OZ_MAX(cells, oz_panel_cells(p));
    oz_scribe *scribe = calloc(1, sizeof *scribe);
    float *joined = malloc(cells * sizeof *joined);
    if (!scribe || !joined) {
        free(scribe);
        free(joined);
        return NULL;
    }
    scribe->joined = joined;
    pthread_mutex_init(&scribe->lock, NULL);
    pthread_cond_init(&scribe->changed, NULL);
    scribe->has_thread = pthread_create(&scribe->thread, NULL, run_scribe, scribe) == 0;
    return scribe;
}

void oz_scribe_submit(oz_scribe *scribe, oz_panel *panel)
{
    pthread_mutex_lock(&scribe->lock);
    panel->next = NULL;
    panel->is_queued = true;
    *(scribe->oldest ? &scribe->newest->next : &scribe->oldest) = panel;
    scribe->newest = panel;
    pthread_cond_broadcast(&scribe->changed);
    if (!scribe->has_thread)
        write_oldest(scribe);
    pthread_mutex_unlock(&scribe->lock);
}

static ozma_status status_of(const oz_scribe *scribe, ozma_error *error)
{
    if (error && scribe->error.status != OZMA_OK)
        *error = scribe->error;
    return scribe->error.status;
}

ozma_status oz_scribe_reclaim(oz_scribe *scribe, const oz_panel *panel, ozma_error *error)
{
    pthread_mutex_lock(&scribe->lock);
    while (panel->is_queued)
        pthread_cond_wait(&scribe->changed, &scribe->lock);
    const ozma_status status = status_of(scribe, error);
    pthread_mutex_unlock(&scribe->lock);
    return status;
}

ozma_status oz_scribe_finish(oz_scribe *scribe, ozma_error *error)
{
    if (!scribe)
        return OZMA_OK;
    pthread_mutex_lock(&scribe->lock);
    scribe->is_finishing = true;
    pthread_cond_broadcast(&scribe->changed);
    pthread_mutex_unlock(&scribe->lock);
    if (scribe->has_thread)
        pthread_join(scribe->thread, NULL);
    const ozma_status status = status_of(scribe, error);
    pthread_cond_destroy(&scribe->changed);
    pthread_mutex_destroy(&scribe->lock);
    free(scribe->joined);
    free(scribe);
    return status;
}
