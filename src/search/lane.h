/* A lane takes the recording through one FFT length: samples to rows, rows to tiles, and tiles to
 * candidates. Failures are kept in the back end's error. */
#ifndef OZMA_SEARCH_LANE_H
#define OZMA_SEARCH_LANE_H

#include "search/lines.h"
#include "search/rules.h"
#include "search/spike.h"
#include "search/tone.h"

/* The rows of several spans, summed as ratios to each span's level. */
typedef struct {
    oz_profile profile;
    uint64_t parts; /* of the depth before */
    oz_sum sum;
} oz_deep_sum;

/* What a lane holds for one channel. */
typedef struct {
    oz_buffer *values, *health, *level;
    oz_deep_sum sums[OZ_MAX_DEPTHS]; /* from depth 1 on */
    oz_lines lines[OZ_MAX_DEPTHS];
    oz_bursts bursts;
} oz_track;

typedef struct {
    uint64_t clipped, invalid, dead_rows;
    double searched_s; /* where the latest tile ended */
    double strongest_power;
    bool thinned;
} oz_lane_totals;

typedef struct {
    oz_tile tile; /* the one being filled, less what differs between channels */
    oz_grid_rules rules;
    oz_fit_rule span_rules[2]; /* the latest for an even and for an odd number of rows */
    oz_transform *transform;
    oz_buffer *penalties;
    oz_track *tracks;
    uint64_t span;        /* in the stretch */
    uint64_t spectra;     /* of the tile, so far */
    uint64_t next_sample; /* the first that has not been transformed */
    oz_lane_totals totals;
} oz_lane;

/* The samples on the device: `frames` holds sample `first` at `at`, and goes on to `end`. */
typedef struct {
    const oz_buffer *frames;
    size_t at;
    uint64_t first, end;
} oz_block;

/* Takes the buffers. The transform is the caller's to create. False if memory is short. */
bool oz_lane_init(oz_lane *lane, oz_arena *arena, const oz_plan *plan, const oz_grid *grid,
                  const oz_workspace *work);
void oz_lane_free(oz_lane *lane);

void oz_lane_start(oz_lane *lane, const oz_stretch *stretch);
/* The sample that ends the present tile; UINT64_MAX if the stretch has no more. */
uint64_t oz_lane_tile_end(const oz_lane *lane);
/* Transforms as much of the block as belongs to the present tile. */
void oz_lane_transform(oz_lane *lane, const oz_block *block);
/* Searches the whole rows that the tile has, and starts the next one. */
void oz_lane_search(oz_lane *lane, oz_candidates *found);
/* Ends the stretch, even in the middle of a tile. Lines stay open unless `last`. */
void oz_lane_end(oz_lane *lane, bool last, oz_candidates *found);
/* Adds copies of the signals that have not ended. */
void oz_lane_list_open(oz_lane *lane, oz_candidates *found);

#endif
