#include "search/lane.h"

#include <math.h>
#include <stddef.h>

/* On a stream, a tone has ended once it has not been seen for this many spans. */
static const double fading_spans = 2;

bool oz_lane_init(oz_lane *lane, oz_arena *arena, const oz_plan *plan, const oz_grid *grid,
                  const oz_workspace *work)
{
    const size_t row_bytes = grid->bins * sizeof(float);
    *lane = (oz_lane){.tile = {.backend = arena->backend, .work = work, .plan = plan, .grid = grid},
                      .rules = oz_make_grid_rules(grid),
                      .penalties = oz_arena_take(arena, row_bytes),
                      .tracks = calloc(grid->spec.channels, sizeof(oz_track))};
    for (unsigned channel = 0; lane->tracks && channel < grid->spec.channels; channel++) {
        oz_track *track = &lane->tracks[channel];
        track->values = oz_arena_take(arena, grid->span_rows * row_bytes);
        track->health = oz_arena_take(arena, grid->span_rows * sizeof(oz_row_health));
        track->level = oz_arena_take(arena, row_bytes);
        for (unsigned depth = 1; depth < grid->depth_count; depth++) {
            track->sums[depth].profile.means = oz_arena_take(arena, row_bytes);
            track->sums[depth].profile.counts = oz_arena_take(arena, row_bytes);
        }
    }
    return lane->tracks;
}

void oz_lane_free(oz_lane *lane)
{
    for (unsigned channel = 0; lane->tracks && channel < lane->tile.grid->spec.channels;
         channel++) {
        oz_free_bursts(&lane->tracks[channel].bursts);
        for (unsigned depth = 0; depth < OZ_MAX_DEPTHS; depth++)
            free(lane->tracks[channel].lines[depth].items);
    }
    free(lane->tracks);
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
    lane->span = lane->spectra = 0;
    lane->next_sample = stretch->first;
    if (!retuned)
        return;
    const size_t bytes = tile->grid->bins * sizeof(float);
    float *penalties = malloc(bytes);
    if (oz_tile_allocated(tile, penalties) && penalties) {
        oz_bin_penalties(tile->plan, tile->grid, stretch, penalties);
        tile->backend->memory->write(tile->backend, lane->penalties, 0, penalties, bytes);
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
    for (; run.channel < spec->channels; run.channel++) {
        const oz_track *track = &lane->tracks[run.channel];
        if (!lane->spectra)
            backend->memory->clear(backend, track->health, lane->tile.rows * sizeof(oz_row_health));
        backend->spectra->run(backend, lane->transform, &run, track->values, track->health);
    }
    lane->next_sample += (uint64_t)run.spectra * spec->length;
    lane->spectra = end;
}

static const oz_fit_rule *span_rule(oz_lane *lane, uint32_t rows)
{
    oz_fit_rule *rule = &lane->span_rules[rows % 2];
    if (rule->count != (float)rows)
        *rule = oz_make_fit_rule(lane->tile.plan, lane->tile.grid, 0, rows);
    return rule;
}

/* Leaves the rows' gains and the bins' means in the workspace. */
static void measure_noise(const oz_lane *lane, const oz_tile *tile)
{
    oz_backend *backend = tile->backend;
    const oz_level_ops *level = backend->level;
    const oz_workspace *work = tile->work;
    const oz_grid *grid = tile->grid;
    oz_matrix matrix = {.values = tile->values, .rows = tile->rows, .bins = grid->bins};

    backend->memory->enter_stage(backend, OZMA_STAGE_LEVEL);
    level->rough_level(backend, &matrix, tile->health, oz_rough_scale(grid, tile->rows),
                       work->rough, work->scratch);
    matrix.level = work->rough;
    level->row_means(backend, &matrix, grid->grouping, work->part_means);
    level->row_gains(backend, work->part_means, tile->health, tile->rows, grid->grouping,
                     lane->rules.gain, &work->gains, work->report, work->scratch);
    matrix.gains = work->gains.steady;
    level->quiet_means(backend, &matrix, lane->rules.clip, &work->profile, work->scratch);
}

/* Fits the level, counts what stands above it and waits for the counts. `peaks` may be NULL. */
static void fit_and_count(const oz_lane *lane, oz_tile *tile, const oz_profile *profile,
                          const oz_fit_rule *rule, const oz_fit *fit, const oz_selection *peaks)
{
    oz_backend *backend = tile->backend;
    const oz_workspace *work = tile->work;
    const oz_selection bins = oz_tone_selection(tile);
    backend->memory->enter_stage(backend, OZMA_STAGE_LEVEL);
    backend->level->fit_level(backend, profile, tile->grid->bins, lane->penalties, rule, fit,
                              work->scratch);
    backend->memory->enter_stage(backend, OZMA_STAGE_DETECT);
    if (peaks)
        backend->select->tally(backend, peaks, work->cell_counts, work->report,
                               offsetof(oz_report, cells), work->scratch);
    backend->select->tally(backend, &bins, work->bin_counts, work->report,
                           offsetof(oz_report, bins), work->scratch);
    if (backend->memory->read(backend, work->report, 0, &tile->report, sizeof tile->report))
        tile->report = (oz_report){0};
}

static void find_tones(oz_tile *tile, oz_track *track, const oz_sum *sum, const oz_fit_rule *rule,
                       oz_candidates *found)
{
    oz_candidates tones = oz_find_tones(tile, sum, oz_usual_window(rule)->tone_bar);
    oz_extend_lines(tile, &track->lines[sum->depth], &tones, found);
    free(tones.items);
}

/* Adds a span, or a sum that is complete, to the sum of the next depth, if there is one. */
static void pass_down(const oz_tile *tile, oz_track *track, const oz_sum *part,
                      const oz_profile *profile)
{
    oz_backend *backend = tile->backend;
    const uint32_t bins = tile->grid->bins;
    if (part->depth + 1 == tile->grid->depth_count)
        return;
    oz_deep_sum *deep = &track->sums[part->depth + 1];
    if (!deep->parts++) {
        deep->sum = (oz_sum){.depth = part->depth + 1, .first_row = part->first_row};
        backend->memory->clear(backend, deep->profile.means, bins * sizeof(float));
        backend->memory->clear(backend, deep->profile.counts, bins * sizeof(float));
    }
    backend->level->accumulate(backend, &deep->profile, profile, bins);
    deep->sum.rows += part->rows;
    deep->sum.clipped += part->clipped;
    deep->sum.invalid += part->invalid;
}

/* Searches a deep sum that ends with this tile, and empties it. */
static void search_sum(const oz_lane *lane, oz_tile *tile, oz_deep_sum *deep, oz_candidates *found)
{
    oz_track *track = &lane->tracks[tile->channel];
    const oz_sum *sum = &deep->sum;
    if (deep->parts > 1) {
        const oz_fit_rule rule = oz_make_fit_rule(tile->plan, tile->grid, sum->depth, sum->rows);
        fit_and_count(lane, tile, &deep->profile, &rule, &tile->work->fit, NULL);
        find_tones(tile, track, sum, &rule, found);
    }
    if (deep->parts)
        pass_down(tile, track, sum, &deep->profile);
    deep->parts = 0;
}

static void search_tile(oz_lane *lane, oz_tile *tile, oz_candidates *found)
{
    const oz_workspace *work = tile->work;
    const oz_grid *grid = tile->grid;
    oz_track *track = &lane->tracks[tile->channel];
    const oz_selection peaks = {
        .matrix = {tile->values, tile->rows, grid->bins, work->gains.own, work->fit.cell_level},
        .bars = work->fit.cell_bars,
        .peaks_only = true};
    oz_fit fit = work->fit;
    fit.level = track->level;

    /* Nearly always every row is steady. Assuming so saves a wait for the device. */
    measure_noise(lane, tile);
    const oz_fit_rule *rule = span_rule(lane, tile->rows);
    fit_and_count(lane, tile, &work->profile, rule, &fit, &peaks);
    const uint32_t steady_rows = tile->rows - tile->report.totals.unsteady_rows;
    if (steady_rows < 0.99 * tile->rows) {
        rule = span_rule(lane, OZ_MAX(steady_rows, 1U));
        fit_and_count(lane, tile, &work->profile, rule, &fit, &peaks);
    }
    lane->totals.searched_s = oz_row_time(tile, tile->first_row + tile->rows);
    lane->totals.clipped += tile->report.totals.clipped;
    lane->totals.invalid += tile->report.totals.invalid;
    lane->totals.dead_rows += tile->report.totals.dead_rows;
    lane->totals.strongest_power =
        fmax(lane->totals.strongest_power, tile->report.cells.strongest.power);

    oz_find_spikes(tile, &peaks, lane->rules.warm, &track->bursts, found);
    const oz_sum span = {.first_row = tile->first_row,
                         .rows = steady_rows,
                         .clipped = tile->report.totals.clipped,
                         .invalid = tile->report.totals.invalid};
    if (!steady_rows)
        return;
    find_tones(tile, track, &span, rule, found);
    pass_down(tile, track, &span, &(oz_profile){fit.ratios, work->profile.counts});
}

static oz_tile tile_of(const oz_lane *lane, unsigned channel)
{
    oz_tile tile = lane->tile;
    tile.channel = channel;
    tile.values = lane->tracks[channel].values;
    tile.health = lane->tracks[channel].health;
    tile.level = lane->tracks[channel].level;
    return tile;
}

static void close_lines(const oz_tile *tile, oz_track *track, double ended_s, oz_candidates *found)
{
    for (unsigned depth = 0; depth < tile->grid->depth_count; depth++)
        oz_close_lines(tile, &track->lines[depth], ended_s, found);
}

/* Searches the deep sums that are complete, and on a stream lets go of what is due. */
static void conclude_tile(oz_lane *lane, oz_tile *tile, bool ends_stretch, oz_candidates *found)
{
    const oz_grid *grid = tile->grid;
    oz_track *track = &lane->tracks[tile->channel];
    for (unsigned depth = 1; depth < grid->depth_count; depth++) {
        if (ends_stretch || (lane->span + 1) % grid->depths[depth].spans == 0)
            search_sum(lane, tile, &track->sums[depth], found);
    }
    const bool is_stream = tile->plan->is_stream;
    const bool due = is_stream && (lane->span + 1) % grid->depths[grid->depth_count - 1].spans == 0;
    const size_t first_closed = found->count;
    if (ends_stretch || due)
        oz_list_bursts(tile, &track->bursts, true, found);
    if (is_stream) {
        const double now_s = oz_row_time(tile, tile->first_row + tile->rows);
        const double faded_s = now_s - (fading_spans - 0.5) * grid->span_rows * grid->row_s;
        close_lines(tile, track, due ? INFINITY : faded_s, found);
    }
    for (size_t i = first_closed; due && i < found->count; i++)
        found->items[i].cut = true;
    lane->totals.thinned |= tile->thinned;
}

static void search_span(oz_lane *lane, bool ends_stretch, oz_candidates *found)
{
    for (unsigned channel = 0; channel < lane->tile.grid->spec.channels; channel++) {
        oz_tile tile = tile_of(lane, channel);
        search_tile(lane, &tile, found);
        conclude_tile(lane, &tile, ends_stretch, found);
    }
}

void oz_lane_search(oz_lane *lane, oz_candidates *found)
{
    oz_tile *tile = &lane->tile;
    const uint32_t next_rows = oz_span_rows(tile->grid, tile->stretch, lane->span + 1);
    search_span(lane, next_rows == 0, found);
    tile->first_row += tile->rows;
    tile->rows = next_rows;
    lane->span++;
    lane->spectra = 0;
}

/* The samples stopped before the plan's end, as they do on every stream. */
static void end_early(oz_lane *lane, oz_candidates *found)
{
    oz_tile *tile = &lane->tile;
    tile->rows = (uint32_t)(lane->spectra / tile->grid->spec.average);
    if (tile->rows) {
        search_span(lane, true, found);
        tile->first_row += tile->rows;
    } else if (lane->span) {
        for (unsigned channel = 0; channel < tile->grid->spec.channels; channel++) {
            /* Stands for the last row of the tile before. */
            oz_tile last = tile_of(lane, channel);
            last.first_row--;
            last.rows = 1;
            conclude_tile(lane, &last, true, found);
        }
    }
    tile->rows = 0;
}

void oz_lane_end(oz_lane *lane, bool last, oz_candidates *found)
{
    if (lane->tile.rows)
        end_early(lane, found);
    for (unsigned channel = 0; last && channel < lane->tile.grid->spec.channels; channel++)
        close_lines(&lane->tile, &lane->tracks[channel], INFINITY, found);
}

void oz_lane_list_open(oz_lane *lane, oz_candidates *found)
{
    for (unsigned channel = 0; channel < lane->tile.grid->spec.channels; channel++) {
        oz_track *track = &lane->tracks[channel];
        oz_list_bursts(&lane->tile, &track->bursts, false, found);
        for (unsigned depth = 0; depth < lane->tile.grid->depth_count; depth++)
            oz_list_lines(&lane->tile, &track->lines[depth], found);
    }
}
