/* What a search will compute. It follows from the recording's header and the settings alone, so
 * results do not depend on the device's memory or on threads. */
#ifndef OZMA_SEARCH_PLAN_H
#define OZMA_SEARCH_PLAN_H

#include "compute/level.h"
#include "compute/spectra.h"
#include "search/noise.h"

/* Tones are sought in each span, and in sums of more and more spans. */
#define OZ_MAX_DEPTHS 5

/* The part of one segment that is searched. */
typedef struct {
    uint64_t first, end; /* samples; a stream's end is OZMA_UNKNOWN_LENGTH */
    double center_hz;    /* 0 where frequencies are offsets */
    double mjd_at_zero;  /* the date that sample 0 would have, by this segment's clock */
} oz_stretch;

typedef struct {
    uint64_t spans; /* summed before the sum starts again */
    double z;       /* the threshold of one trial */
} oz_depth;

/* The rows and bins of one FFT length. */
typedef struct {
    oz_transform_spec spec;
    oz_noise noise;
    unsigned channels; /* searched apart */
    uint32_t bins, zero_bin;
    uint64_t row_samples;
    double bin_hz, row_s;
    uint64_t longest_rows; /* of any stretch */
    uint32_t span_rows;    /* at most */
    oz_grouping grouping;
    uint32_t most_records; /* kept from one tile, when there are too many for the buffer */
    double spike_z;
    oz_depth depths[OZ_MAX_DEPTHS];
    unsigned depth_count;
} oz_grid;

typedef struct {
    ozma_info info;              /* owns its path; has no segments and no source */
    ozma_search_options options; /* owns its mask */
    bool is_stream;
    oz_stretch *stretches;
    size_t stretch_count;
    oz_grid grids[OZMA_MAX_FFT_LENGTHS]; /* by rising length */
    unsigned grid_count;
} oz_plan;

/* A hit that lasts on a stream is reported this often. */
#define OZ_REPORT_SECONDS 60.0

ozma_status oz_plan_make(oz_plan *plan, const ozma_info *info, const ozma_search_options *options,
                         ozma_error *error);
/* Also after a failure. */
void oz_plan_free(oz_plan *plan);

/* Whole rows in the stretch; UINT64_MAX if it has no end. */
uint64_t oz_stretch_rows(const oz_grid *grid, const oz_stretch *stretch);
/* The rows of a stretch are shared evenly among its spans. 0 past the last span. */
uint32_t oz_span_rows(const oz_grid *grid, const oz_stretch *stretch, uint64_t span);

double oz_bin_frequency(const oz_grid *grid, const oz_stretch *stretch, double bin);
/* Fills in the penalties that fit_level takes, and returns the number of bins not masked. */
uint32_t oz_bin_penalties(const oz_plan *plan, const oz_grid *grid, const oz_stretch *stretch,
                          float *penalties);

#endif
