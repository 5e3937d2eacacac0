#include "search/feed.h"

#include "core/sample.h"
#include "input/recording.h"

enum {
    ALIGNMENT = 8,
    MOST_PARALLEL_BUNDLES = 16
};

static uint64_t slot_bytes(const oz_feed_shape *shape)
{
    return ((uint64_t)shape->headroom + shape->block_frames) * shape->frame_bytes;
}

oz_feed_shape oz_choose_feed_shape(const oz_plan *plan, const oz_backend *backend, uint64_t bytes)
{
    size_t bundle = 1;
    for (const oz_grid *grid = plan->grids; grid < plan->grids + plan->grid_count; grid++)
        bundle = OZ_MAX(bundle, (size_t)oz_bundle_spectra(&grid->spec) * grid->spec.length);
    bundle = OZ_ROUND_UP(bundle, ALIGNMENT);
    oz_feed_shape shape = {.frame_bytes = oz_frame_bytes(plan->info.type, plan->info.channels),
                           .headroom = bundle};

    uint64_t bundles = OZ_CEIL_DIV(backend->block_bytes, bundle * shape.frame_bytes);
    if (!backend->info.is_gpu) /* every thread needs a bundle to work on */
        bundles =
            OZ_MAX(bundles, OZ_MIN(backend->info.compute_units, (unsigned)MOST_PARALLEL_BUNDLES));
    const uint64_t samples =
        plan->stretches[plan->stretch_count - 1].end - plan->stretches[0].first;
    bundles = OZ_MIN(bundles, samples / bundle + 1);
    /* Only a device of its own can compute while the host reads. */
    const bool overlaps = backend->info.is_gpu && !plan->is_stream && bundles * bundle < samples;
    shape.slot_count = overlaps ? OZ_MAX_LOADS : 1;

    for (;;) {
        shape.block_frames = (size_t)bundles * bundle;
        if (slot_bytes(&shape) * shape.slot_count <= bytes &&
            slot_bytes(&shape) <= backend->largest_buffer)
            return shape;
        if (bundles > 1)
            bundles /= 2;
        else if (shape.slot_count > 1)
            shape.slot_count--;
        else
            return shape;
    }
}

oz_feed oz_take_feed(oz_arena *arena, oz_feed_shape shape)
{
    oz_feed feed = {.backend = arena->backend, .shape = shape};
    for (unsigned i = 0; i < shape.slot_count; i++)
        feed.slots[i] = oz_arena_take(arena, (size_t)slot_bytes(&shape));
    return feed;
}

void oz_feed_restart(oz_feed *feed, uint64_t origin)
{
    feed->origin = origin;
    feed->block = 0;
    feed->filled = 0;
}

static oz_buffer *slot_of(const oz_feed *feed, uint64_t block)
{
    return feed->slots[block % feed->shape.slot_count];
}

static uint64_t block_start(const oz_feed *feed, uint64_t block)
{
    return feed->origin + block * feed->shape.block_frames;
}

static size_t bytes_of(const oz_feed *feed, uint64_t frames)
{
    return (size_t)frames * feed->shape.frame_bytes;
}

static size_t block_bytes(const oz_feed *feed, uint64_t block, uint64_t end)
{
    return bytes_of(feed, OZ_MIN(end - block_start(feed, block), feed->shape.block_frames));
}

size_t oz_feed_append(oz_feed *feed, const void *bytes, size_t count)
{
    count = OZ_MIN(count, bytes_of(feed, feed->shape.block_frames) - feed->filled);
    feed->backend->memory->enter_stage(feed->backend, OZMA_STAGE_LOAD);
    feed->backend->memory->write(feed->backend, slot_of(feed, feed->block),
                                 bytes_of(feed, feed->shape.headroom) + feed->filled, bytes, count);
    feed->filled += count;
    return count;
}

static ozma_status read_recording(const void *recording, uint64_t offset, void *to, size_t bytes,
                                  ozma_error *error)
{
    return oz_recording_read_at(recording, offset, to, bytes, error);
}

bool oz_feed_begin_load(oz_feed *feed, const ozma_recording *recording, uint64_t block,
                        uint64_t end)
{
    if (block_start(feed, block) >= end)
        return false;
    const oz_load load = {.read = read_recording,
                          .source = recording,
                          .source_offset = block_start(feed, block) * feed->shape.frame_bytes,
                          .to = slot_of(feed, block),
                          .to_offset = bytes_of(feed, feed->shape.headroom),
                          .bytes = block_bytes(feed, block, end)};
    feed->backend->memory->enter_stage(feed->backend, OZMA_STAGE_LOAD);
    feed->backend->memory->begin_load(feed->backend, &load);
    return true;
}

ozma_status oz_feed_end_load(oz_feed *feed, uint64_t end)
{
    feed->backend->memory->enter_stage(feed->backend, OZMA_STAGE_LOAD);
    feed->filled = block_bytes(feed, feed->block, end);
    return feed->backend->memory->end_load(feed->backend);
}

bool oz_feed_is_full(const oz_feed *feed)
{
    return feed->filled == bytes_of(feed, feed->shape.block_frames);
}

oz_block oz_feed_block(const oz_feed *feed)
{
    const uint64_t first = block_start(feed, feed->block);
    return (oz_block){.frames = slot_of(feed, feed->block),
                      .at = feed->shape.headroom,
                      .first = first,
                      .end = first + feed->filled / feed->shape.frame_bytes};
}

void oz_feed_next(oz_feed *feed, uint64_t needed)
{
    const oz_feed_shape *shape = &feed->shape;
    const uint64_t end = block_start(feed, feed->block + 1);
    if (needed < end) {
        const size_t frames = (size_t)(end - needed);
        feed->backend->memory->copy(
            feed->backend, slot_of(feed, feed->block + 1), bytes_of(feed, shape->headroom - frames),
            slot_of(feed, feed->block),
            bytes_of(feed, shape->headroom + shape->block_frames - frames), bytes_of(feed, frames));
    }
    feed->block++;
    feed->filled = 0;
}
