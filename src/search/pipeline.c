#include "search/pipeline.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/sample.h"

static size_t tile_bytes(const oz_grid *grid)
{
    return (size_t)grid->span_rows * grid->bins * sizeof(float);
}

/* Tiles are loaded where they are searched, so the tracker's own buffer is one of the slots. */
static void take_tiles(oz_pipeline *pipeline, const oz_grid *grid, oz_feed_shape shape)
{
    pipeline->feed.shape = shape;
    pipeline->tiles[0] = pipeline->lanes->tracker.tracks->values;
    for (unsigned i = 1; i < shape.slot_count; i++)
        pipeline->tiles[i] = oz_arena_take(&pipeline->arena, tile_bytes(grid));
}

static bool take_buffers(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                         oz_feed_shape shape)
{
    *pipeline = (oz_pipeline){.arena.backend = backend};
    pipeline->work = oz_take_workspace(&pipeline->arena, plan);
    bool taken = true;
    for (; pipeline->lane_count < plan->grid_count; pipeline->lane_count++)
        taken &= oz_lane_init(&pipeline->lanes[pipeline->lane_count], &pipeline->arena, plan,
                              &plan->grids[pipeline->lane_count], &pipeline->work);
    if (!plan->info.is_spectrogram)
        pipeline->feed = oz_take_feed(&pipeline->arena, shape);
    else if (taken)
        take_tiles(pipeline, plan->grids, shape);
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
    for (unsigned i = 0; !plan->info.is_spectrogram && i < plan->grid_count; i++)
        total.bytes += transform_memory(backend, &plan->grids[i], &shape).least;
    return total;
}

static ozma_status refuse(const oz_plan *plan, const oz_backend *backend, need least,
                          ozma_error *error)
{
    const char *smaller =
        plan->info.is_spectrogram ? "a narrower band with --fmin and --fmax" : "a shorter --fft";
    if (least.bytes > backend->memory_limit)
        return oz_fail(error, OZMA_ERROR_MEMORY,
                       "%s: this search needs %" PRIu64 " MiB on %s, and may take %.4g MiB: "
                       "raise --memory, or choose %s",
                       plan->info.path, OZ_CEIL_DIV(least.bytes, OZ_MIB), backend->info.name,
                       (double)backend->memory_limit / OZ_MIB, smaller);
    return oz_fail(error, OZMA_ERROR_MEMORY,
                   "%s: this search needs %" PRIu64 " MiB in one piece, and %s allows %" PRIu64
                   " MiB: choose %s or another --device",
                   plan->info.path, OZ_CEIL_DIV(least.largest, OZ_MIB), backend->info.name,
                   backend->largest_buffer / OZ_MIB, smaller);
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

static oz_feed_shape choose_sample_feed(const oz_plan *plan, const oz_backend *backend,
                                        uint64_t bytes)
{
    oz_feed_needs needs = {.frame_bytes = oz_frame_bytes(plan->info.type, plan->info.channels),
                           .longest_range = oz_longest_stretch(plan),
                           .total = oz_plan_samples(plan)};
    for (const oz_grid *grid = plan->grids; grid < plan->grids + plan->grid_count; grid++)
        needs.bundle =
            OZ_MAX(needs.bundle, (size_t)oz_bundle_spectra(&grid->spec) * grid->spec.length);
    return oz_choose_feed_shape(&needs, backend, bytes);
}

/* The feed may have half of `spare`, unless its longer runs need more than the rest. */
static bool build_for_samples(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                              uint64_t spare)
{
    oz_feed_shape shape;
    need chosen;
    do {
        spare /= 2;
        shape = choose_sample_feed(plan, backend, spare);
        chosen = measure(pipeline, plan, backend, shape);
    } while (chosen.bytes > backend->memory_limit);
    return take_buffers(pipeline, plan, backend, shape) &&
           create_transforms(pipeline, backend, backend->memory_limit - chosen.bytes);
}

static bool build_for_spectrogram(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                                  uint64_t spare)
{
    const oz_grid *grid = plan->grids;
    const uint64_t tiles = plan->stretch_count * OZ_CEIL_DIV(grid->longest_rows, grid->span_rows);
    /* Only a device of its own can compute while the host reads. */
    const uint64_t useful = backend->info.is_gpu ? OZ_MIN(tiles, (uint64_t)OZ_MAX_LOADS) : 1;
    const uint64_t slots = OZ_MIN(useful, 1 + spare / tile_bytes(grid));
    return take_buffers(pipeline, plan, backend, (oz_feed_shape){.slot_count = (unsigned)slots});
}

ozma_status oz_pipeline_build(oz_pipeline *pipeline, const oz_plan *plan, oz_backend *backend,
                              ozma_error *error)
{
    const bool is_spectrogram = plan->info.is_spectrogram;
    const need least = measure(pipeline, plan, backend,
                               is_spectrogram ? (oz_feed_shape){.slot_count = 1}
                                              : choose_sample_feed(plan, backend, 0));
    if (least.bytes > backend->memory_limit || least.largest > backend->largest_buffer)
        return refuse(plan, backend, least, error);
    const uint64_t spare = backend->memory_limit - least.bytes;
    if (is_spectrogram ? build_for_spectrogram(pipeline, plan, backend, spare)
                       : build_for_samples(pipeline, plan, backend, spare))
        return OZMA_OK;
    if (backend->error.status == OZMA_OK)
        return oz_out_of_memory(error);
    return oz_device_status(backend, error);
}
