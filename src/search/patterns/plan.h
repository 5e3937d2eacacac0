/* Patterns are pulses, triplets, Gaussians and autocorrelations. This is how a grid seeks them. */
#ifndef OZMA_SEARCH_PATTERNS_PLAN_H
#define OZMA_SEARCH_PATTERNS_PLAN_H

#include "ozma.h"

#define OZ_PATTERNS ((unsigned)(OZMA_PULSE | OZMA_TRIPLET | OZMA_GAUSSIAN | OZMA_AUTOCORR))

#define OZ_LEAST_TRAIN_POINTS 12U
#define OZ_MOST_CROSSING_POINTS 96U

struct oz_grid;
struct oz_plan;

/* Time is cut into segments that overlap by half. */
typedef struct {
    uint32_t sum_rows; /* in a point */
    uint32_t points;   /* of a segment; 0 if there is no such search */
    double chance;     /* the false alarms that each kind may give in one segment of one bin */
} oz_cutting;

typedef enum {
    OZ_LONG_TRAINS,
    OZ_SHORT_TRAINS, /* in one beam time */
    OZ_SLOW_TRAINS,  /* in sums of rows: wide bursts, which raise their own segment's mean */
    OZ_CROSSINGS,
    OZ_CUTTINGS
} oz_cutting_use;

typedef struct {
    oz_cutting cuttings[OZ_CUTTINGS];
    double beam_points; /* of a crossing */
    bool autocorrelates;
    double row_chance; /* of a false autocorrelation */
} oz_pattern_plan;

/* Adds the FFT lengths that patterns need to those chosen for tones. */
void oz_add_pattern_lengths(ozma_search_options *options, const ozma_info *info, uint64_t samples);
/* For every grid. Settles the beam time, and refuses a kind that no grid can seek. */
ozma_status oz_plan_patterns(struct oz_plan *plan, ozma_error *error);
/* `hits` is each kind's share of the false alarms, among so many open cells. */
void oz_set_pattern_chances(const struct oz_plan *plan, struct oz_grid *grid, double hits,
                            double cells);

/* In seconds; 0 if no train is sought. */
double oz_longest_train(const struct oz_grid *grid);
double oz_shortest_period(const struct oz_grid *grid);
/* The fewest points in which a crossing can be told from its baseline. */
uint32_t oz_least_crossing_points(const oz_pattern_plan *patterns);

#endif
