#include "search/lane.h"

bool oz_lane_init(oz_lane *lane, oz_arena *arena, const oz_plan *plan, const oz_grid *grid,
                  const oz_workspace *work)
{
    *lane =
        (oz_lane){.tile = {.backend = arena->backend, .work = work, .plan = plan, .grid = grid}};
    return oz_tracker_init(&lane->tracker, arena, grid);
}

void oz_lane_free(oz_lane *lane)
{
    oz_tracker_free(&lane->tracker);
    if (lane->transform)
        lane->tile.backend->spectra->destroy(lane->tile.backend, lane->transform);
    *lane = (oz_lane){0};
}

void oz_lane_start(oz_lane *lane, const oz_stretch *stretch)
{
    oz_tile *tile = &lane->tile;
    const bool retuned = !tile->stretch || tile->stretch->center_hz != stretch->center_hz;
    tile->stretch = stretch;
    tile->stretch_row = tile->first_row;
    tile->rows = oz_span_rows(tile->grid, stretch, 0);
    oz_tracker_start(&lane->tracker, tile);
    lane->spectra = 0;
    lane->next_sample = stretch->first;
    if (!retuned)
        return;
    const size_t bytes = tile->grid->bins * sizeof(float);
    float *penalties = malloc(bytes);
    if (oz_tile_allocated(tile, penalties) && penalties) {
        oz_bin_penalties(tile->plan, tile->grid, stretch, penalties);
        tile->backend->memory->write(tile->backend, lane->tracker.penalties, 0, penalties, bytes);
    }
    free(penalties);
}

uint64_t oz_lane_tile_end(const oz_lane *lane)
{
    const oz_tile *tile = &lane->tile;
    const uint64_t end_row = tile->first_row + tile->rows - tile->stretch_row;
    return tile->rows ? tile->stretch->first + end_row * tile->grid->row_samples : UINT64_MAX;
}

void oz_lane_transform(oz_lane *lane, const oz_block *block)
{
    oz_backend *backend = lane->tile.backend;
    const oz_transform_spec *spec = &lane->tile.grid->spec;
    if (!lane->tile.rows || block->end <= lane->next_sample)
        return;
    const uint64_t samples = OZ_MIN(block->end, oz_lane_tile_end(lane)) - lane->next_sample;
    uint64_t end = lane->spectra + samples / spec->length;
    end -= end % spec->average % oz_bundle_spectra(spec);
    if (end == lane->spectra)
        return;

    backend->memory->enter_stage(backend, OZMA_STAGE_SPECTRA);
    oz_spectra_run run = {.samples = block->frames,
                          .first_frame = block->at + lane->next_sample - block->first,
                          .first_spectrum = lane->spectra,
                          .spectra = (uint32_t)(end - lane->spectra)};
    for (; run.channel < lane->tracker.track_count; run.channel++) {
        const oz_track *track = &lane->tracker.tracks[run.channel];
        if (!lane->spectra)
            backend->memory->clear(backend, track->health, lane->tile.rows * sizeof(oz_row_health));
        backend->spectra->run(backend, lane->transform, &run, track->values, track->health);
    }
    lane->next_sample += (uint64_t)run.spectra * spec->length;
    lane->spectra = end;
}

void oz_lane_search(oz_lane *lane, oz_candidates *found)
{
    oz_tile *tile = &lane->tile;
    const uint32_t next_rows = oz_span_rows(tile->grid, tile->stretch, lane->tracker.span + 1);
    oz_tracker_search(&lane->tracker, tile, next_rows == 0, found);
    tile->first_row += tile->rows;
    tile->rows = next_rows;
    lane->spectra = 0;
}

/* The samples stopped before the plan's end, as they do on every stream. */
static void end_early(oz_lane *lane, oz_candidates *found)
{
    oz_tile *tile = &lane->tile;
    tile->rows = (uint32_t)(lane->spectra / tile->grid->spec.average);
    if (tile->rows)
        oz_tracker_search(&lane->tracker, tile, true, found);
    else
        oz_tracker_break_off(&lane->tracker, tile, found);
    tile->first_row += tile->rows;
    tile->rows = 0;
}

void oz_lane_end(oz_lane *lane, bool last, oz_candidates *found)
{
    if (lane->tile.rows)
        end_early(lane, found);
    if (last)
        oz_tracker_close_lines(&lane->tracker, &lane->tile, found);
}
