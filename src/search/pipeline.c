#include "search/pipeline.h"

#include <inttypes.h>

#include "core/error.h"

static bool take_buffers(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                         oz_feed_shape shape)
{
    *pipeline = (oz_pipeline){.arena.backend = backend};
    pipeline->work = oz_take_workspace(&pipeline->arena, plan);
    pipeline->feed = oz_take_feed(&pipeline->arena, shape);
    bool taken = true;
    for (; pipeline->lane_count < plan->grid_count; pipeline->lane_count++)
        taken &= oz_lane_init(&pipeline->lanes[pipeline->lane_count], &pipeline->arena, plan,
                              &plan->grids[pipeline->lane_count], &pipeline->work);
    return taken && !pipeline->arena.failed;
}

void oz_pipeline_free(oz_pipeline *pipeline)
{
    for (unsigned i = 0; i < pipeline->lane_count; i++)
        oz_lane_free(&pipeline->lanes[i]);
    pipeline->lane_count = 0;
    oz_arena_release(&pipeline->arena);
}

static uint32_t most_spectra(const oz_grid *grid, const oz_feed_shape *shape)
{
    const uint64_t in_block = (shape->headroom + shape->block_frames) / grid->spec.length;
    return (uint32_t)OZ_MIN(in_block, (uint64_t)grid->span_rows * grid->spec.average);
}

static oz_transform_memory transform_memory(oz_backend *backend, const oz_grid *grid,
                                            const oz_feed_shape *shape)
{
    return backend->spectra->memory(backend, &grid->spec, most_spectra(grid, shape));
}

typedef struct {
    uint64_t bytes, largest;
} need;

/* The least memory that runs with this feed. */
static need measure(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                    oz_feed_shape shape)
{
    take_buffers(pipeline, plan, NULL, shape);
    need total = {pipeline->arena.bytes, pipeline->arena.largest};
    oz_pipeline_free(pipeline);
    for (unsigned i = 0; i < plan->grid_count; i++)
        total.bytes += transform_memory(backend, &plan->grids[i], &shape).least;
    return total;
}

static ozma_status refuse(const oz_plan *plan, const oz_backend *backend, need least,
                          ozma_error *error)
{
    if (least.bytes > backend->memory_limit)
        return oz_fail(error, OZMA_ERROR_MEMORY,
                       "%s: this search needs %" PRIu64 " MiB on %s, and may take %.4g MiB: "
                       "raise --memory, or choose a shorter --fft",
                       plan->info.path, OZ_CEIL_DIV(least.bytes, OZ_MIB), backend->info.name,
                       (double)backend->memory_limit / OZ_MIB);
    return oz_fail(error, OZMA_ERROR_MEMORY,
                   "%s: this search needs %" PRIu64 " MiB in one piece, and %s allows %" PRIu64
                   " MiB: choose a shorter --fft or another --device",
                   plan->info.path, OZ_CEIL_DIV(least.largest, OZ_MIB), backend->info.name,
                   backend->largest_buffer / OZ_MIB);
}

/* Each transform gets what it must have, and of `spare` what it can use. */
static bool create_transforms(oz_pipeline *pipeline, oz_backend *backend, uint64_t spare)
{
    const oz_feed_shape *shape = &pipeline->feed.shape;
    for (unsigned i = 0; i < pipeline->lane_count; i++) {
        oz_lane *lane = &pipeline->lanes[i];
        const oz_grid *grid = lane->tile.grid;
        const oz_transform_memory memory = transform_memory(backend, grid, shape);
        const uint64_t extra =
            OZ_MIN(memory.best - memory.least, spare / (pipeline->lane_count - i));
        spare -= extra;
        lane->transform = backend->spectra->create(backend, &grid->spec, most_spectra(grid, shape),
                                                   memory.least + extra);
        if (!lane->transform)
            return false;
    }
    return true;
}

ozma_status oz_pipeline_build(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                              ozma_error *error)
{
    const uint64_t limit = backend->memory_limit;
    const need least = measure(pipeline, plan, backend, oz_choose_feed_shape(plan, backend, 0));
    if (least.bytes > limit || least.largest > backend->largest_buffer)
        return refuse(plan, backend, least, error);

    /* The feed may have half of what is left, unless its longer runs need more than the rest. */
    oz_feed_shape shape;
    need chosen;
    uint64_t share = limit - least.bytes;
    do {
        share /= 2;
        shape = oz_choose_feed_shape(plan, backend, share);
        chosen = measure(pipeline, plan, backend, shape);
    } while (chosen.bytes > limit);

    if (take_buffers(pipeline, plan, backend, shape) &&
        create_transforms(pipeline, backend, limit - chosen.bytes))
        return OZMA_OK;
    if (backend->error.status == OZMA_OK)
        return oz_out_of_memory(error);
    return oz_fail(error, backend->error.status, "%s", backend->error.message);
}
