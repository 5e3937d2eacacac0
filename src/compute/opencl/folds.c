/* Shapes the launches of cl/folds.cl. */
#include "compute/opencl/series.h"

enum {
    WIDE_GROUP = 128,
    NARROW_GROUP = 256,
    LONG_GROUP = 512,
    MAX_TILE_BINS = 64,
    WIDE_BINS = 4,
    RUN_POINTS = 400,  /* from which a processor reads along one bin */
    LANE_STEP = 32,    /* words in a row of memory banks */
    FEWEST_TEAMS = 8,  /* that a tile should leave room for */
    LONG_TEAMS = 8,    /* their memory is taken from the cache */
    LONG_ROUNDS = 7,   /* periods for each team of a long segment */
    FEWEST_ROUNDS = 4, /* that repay reading a tile */
    GROUPS_PER_UNIT = 32,
    LONG_SEGMENTS = 64,          /* gathered at once */
    MOST_LOCAL_BYTES = 64 << 10, /* that a GPU's group should take */
    SPARE_LOCAL_BYTES = 64
};

/* Additions for each compute unit in a launch, so that a display's watchdog stays quiet. */
#define LAUNCH_WORK (UINT64_C(1) << 29)

/* `fold_plan` of cl/folds.cl. */
typedef struct {
    uint32_t periods, passes;
    float least;
    uint32_t by_excess, by_period;
    uint32_t widest;
    uint32_t team_size, team_words;
    uint32_t slices;
    uint32_t first_tile;
    uint32_t pitch;
} fold_plan;

/* The kernel reads one point beyond a segment, and in its second lane further still. */
static uint32_t tile_words(uint32_t points, uint32_t bins)
{
    return OZ_ROUND_UP((points + 1) * bins + (bins < WIDE_BINS ? LANE_STEP : 0), LANE_STEP);
}

static uint32_t team_words(const oz_fold_screen *screen, uint32_t bins)
{
    uint32_t words = 0;
    for (uint32_t pass = 1; pass < screen->passes; pass++)
        words += ((screen->widest >> 3 * pass) + 1) * bins + (bins < WIDE_BINS ? LANE_STEP : 0);
    return words;
}

static uint32_t local_words(const oz_cl *cl)
{
    return (uint32_t)(OZ_MIN(cl->limits.local_bytes, MOST_LOCAL_BYTES) - SPARE_LOCAL_BYTES) /
           sizeof(float);
}

size_t oz_cl_fold_scratch(oz_backend *backend, uint32_t points)
{
    if (4 * points < local_words(oz_cl_of(backend)))
        return 0;
    return (size_t)LONG_SEGMENTS * tile_words(points, 1) * sizeof(float);
}

/* 0 if not even one fits. */
static uint32_t bins_that_fit(const oz_cl *cl, const oz_series *series,
                              const oz_fold_screen *screen)
{
    uint32_t bins = MAX_TILE_BINS;
    for (; bins > 0; bins /= 2) {
        const uint32_t teams = bins > 1 ? FEWEST_TEAMS : FEWEST_TEAMS / 2;
        const uint32_t rest = OZ_MAX(teams * team_words(screen, bins), NARROW_GROUP);
        if (bins / 2 < series->bins && tile_words(series->points, bins) + rest <= local_words(cl))
            break;
    }
    return bins;
}

static oz_cl_kernel *kernel_for(oz_cl *cl, uint32_t bins, bool is_run)
{
    oz_cl_program *program =
        oz_cl_get_program(cl, "matrix.cl series.cl folds.cl",
                          "-DIS_WIDE=%d -DIS_RUN=%d -DIS_LONG=%d -DLANE_STEP=%d -DSUM_MARGIN=%af",
                          bins >= WIDE_BINS, is_run, bins == 0, LANE_STEP, OZ_SUM_MARGIN);
    return oz_cl_get_kernel(cl, program, "screen_folds");
}

typedef struct {
    oz_cl_kernel *kernel;
    bool is_long;
    uint32_t bins, group, teams;
    size_t local_bytes;
} launch_shape;

/* A processor runs a group's work-items one after another, so each should have a period to itself.
 */
static bool shape_for_processor(oz_cl *cl, const oz_series *series, const oz_fold_screen *screen,
                                launch_shape *shape)
{
    const uint32_t bins = series->points < RUN_POINTS ? WIDE_BINS : 1, group = WIDE_BINS;
    const size_t words =
        tile_words(series->points, bins) + (size_t)group * (team_words(screen, bins) + 1);
    if (cl->base.info.is_gpu || cl->limits.local_bytes <= MOST_LOCAL_BYTES ||
        words * sizeof(float) + SPARE_LOCAL_BYTES > cl->limits.local_bytes)
        return false;
    *shape = (launch_shape){
        kernel_for(cl, bins, bins == 1), false, bins, group, group, words * sizeof(float)};
    return oz_cl_largest_group(shape->kernel) >= group;
}

static launch_shape choose_shape(oz_cl *cl, const oz_series *series, const oz_fold_screen *screen)
{
    uint32_t bins = bins_that_fit(cl, series, screen);
    while (bins > oz_cl_largest_group(kernel_for(cl, bins, false)))
        bins /= 2;
    launch_shape shape = {kernel_for(cl, bins, false), bins == 0, OZ_MAX(bins, 1), 0, 0, 0};
    const size_t wanted = shape.is_long ? LONG_GROUP : bins < WIDE_BINS ? NARROW_GROUP : WIDE_GROUP;
    shape.group = (uint32_t)oz_cl_group_size(shape.kernel, wanted);

    /* A team reads a whole row of banks, and each work-item stays with its bins. */
    const uint32_t least_team = bins < WIDE_BINS ? LANE_STEP : OZ_MAX(bins, LANE_STEP) / WIDE_BINS;
    const uint32_t tile = shape.is_long ? 0 : tile_words(series->points, bins);
    const uint32_t words = team_words(screen, shape.bins);
    shape.teams = OZ_MAX(shape.group / least_team, 1);
    if (shape.is_long)
        shape.teams = OZ_MIN(shape.teams, LONG_TEAMS);
    while (shape.teams > 1 && tile + shape.teams * words > local_words(cl))
        shape.teams /= 2;
    shape.local_bytes = (tile + OZ_MAX(shape.teams * words, shape.group)) * sizeof(float);
    return shape;
}

static uint32_t choose_slices(const oz_cl *cl, const launch_shape *shape, uint32_t periods,
                              uint32_t tiles)
{
    const uint32_t rounds = OZ_CEIL_DIV(periods, shape->teams);
    const uint32_t to_fill = OZ_CEIL_DIV(GROUPS_PER_UNIT * cl->base.info.compute_units, tiles);
    const uint32_t slices = OZ_MIN(to_fill, OZ_CEIL_DIV(rounds, FEWEST_ROUNDS));
    /* The groups that run together should read the same long segment. */
    return shape->is_long ? OZ_MAX(slices, rounds / LONG_ROUNDS) : slices;
}

void oz_cl_screen_folds(oz_backend *backend, const oz_series *series, const oz_fold_screen *screen,
                        oz_marks marks, oz_buffer *scratch)
{
    oz_cl *cl = oz_cl_of(backend);
    if (oz_cl_failed(cl) || screen->count == 0 || oz_segment_count(series) == 0)
        return;
    launch_shape shape;
    if (!shape_for_processor(cl, series, screen, &shape))
        shape = choose_shape(cl, series, screen);
    const oz_cl_series tiled = oz_cl_series_of(series, shape.bins);
    fold_plan plan = {.periods = screen->count,
                      .passes = screen->passes,
                      .least = screen->least,
                      .by_excess = screen->by_excess,
                      .by_period = screen->by_period,
                      .widest = screen->widest,
                      .team_size = shape.group / shape.teams,
                      .team_words = team_words(screen, shape.bins),
                      .pitch = tile_words(series->points, shape.bins)};
    const uint32_t tiles = oz_cl_tile_count(series, shape.bins);
    const uint64_t tile_work = (uint64_t)plan.pitch * screen->count;
    const uint64_t most = OZ_CLAMP(LAUNCH_WORK * backend->info.compute_units / tile_work, 1,
                                   shape.is_long ? LONG_SEGMENTS : tiles);
    const uint32_t at_once = (uint32_t)OZ_CEIL_DIV(tiles, OZ_CEIL_DIV(tiles, most));
    for (; plan.first_tile < tiles; plan.first_tile += at_once) {
        const uint32_t count = OZ_MIN(at_once, tiles - plan.first_tile);
        if (shape.is_long)
            backend->series->gather(backend, series, plan.first_tile, count, plan.pitch, scratch);
        plan.slices = choose_slices(cl, &shape, screen->count, count);
        OZ_CL_LAUNCH(cl, shape.kernel, oz_cl_groups((size_t)count * plan.slices, shape.group),
                     OZ_CL_SERIES(series, &tiled), oz_cl_struct(&plan, sizeof plan),
                     oz_cl_buffer(screen->periods), oz_cl_buffer(screen->thresholds),
                     oz_cl_buffer(scratch), OZ_CL_MARKS(marks), oz_cl_local(shape.local_bytes));
    }
}
