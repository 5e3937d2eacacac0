#include "input/stored.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/numbers.h"
#include "core/sample.h"
#include "input/reader.h"

ozma_status oz_stored_add(ozma_recording *recording, oz_byte_range run, ozma_error *error)
{
    oz_stored *stored = &recording->stored;
    stored->run = run;
    if (recording->source.is_stream || run.end <= run.start)
        return OZMA_OK;
    if (stored->extent_count == stored->extent_capacity) {
        size_t capacity = 2 * stored->extent_capacity + 1;
        oz_stored_piece *extents = reallocarray(stored->extents, capacity, sizeof *extents);
        if (!extents)
            return oz_out_of_memory(error);
        stored->extents = extents;
        stored->extent_capacity = capacity;
    }
    stored->extents[stored->extent_count++] = (oz_stored_piece){stored->bytes, run.start};
    stored->bytes += run.end - run.start;
    return OZMA_OK;
}

/* The room that `bytes` of delivered values take in the source. */
static uint64_t stored_size(const ozma_recording *recording, uint64_t bytes)
{
    return recording->stored.is_24_bit ? bytes / 4 * 3 : bytes;
}

static size_t stored_frame_size(const ozma_recording *recording)
{
    const ozma_info *info = &recording->info;
    return (size_t)stored_size(recording, oz_frame_bytes(info->type, info->channels));
}

static void warn_of_partial_frame(const ozma_recording *recording, uint64_t bytes)
{
    if (bytes > 0)
        oz_recording_warn(recording,
                          "the last sample has only %" PRIu64 " of its %zu bytes and is left out",
                          bytes, stored_frame_size(recording));
}

void oz_stored_count(ozma_recording *recording)
{
    if (recording->source.is_stream)
        return;
    recording->info.samples = recording->stored.bytes / stored_frame_size(recording);
    if (recording->info.samples > 0)
        warn_of_partial_frame(recording, recording->stored.bytes % stored_frame_size(recording));
}

/* In place, so from the end. */
static void widen_24_bits(uint8_t *bytes, size_t values)
{
    while (values--) {
        const uint8_t *from = bytes + 3 * values;
        uint8_t *to = bytes + 4 * values;
        to[3] = from[2];
        to[2] = from[1];
        to[1] = from[0];
        to[0] = 0;
    }
}

/* The last extent that starts at or before `position`. */
static size_t find_extent(const oz_stored *stored, uint64_t position)
{
    size_t low = 0;
    size_t high = stored->extent_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (stored->extents[middle].position <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

ozma_status oz_stored_read_at(const ozma_recording *recording, uint64_t offset, void *to,
                              size_t bytes, ozma_error *error)
{
    const oz_stored *stored = &recording->stored;
    uint64_t position = stored_size(recording, offset);
    uint64_t left = stored_size(recording, bytes);
    if (position > stored->bytes || left > stored->bytes - position)
        return oz_ask(recording, error, "there are no %zu bytes of samples at offset %" PRIu64,
                      bytes, offset);
    uint8_t *next = to;
    for (size_t i = find_extent(stored, position); left > 0; i++) {
        const oz_stored_piece *extent = &stored->extents[i];
        uint64_t end = i + 1 < stored->extent_count ? extent[1].position : stored->bytes;
        size_t piece = (size_t)OZ_MIN(left, end - position);
        int failure = oz_source_read_at(&recording->source,
                                        extent->offset + position - extent->position, next, piece);
        if (failure)
            return oz_source_report(failure, recording->path, error);
        next += piece;
        position += piece;
        left -= piece;
    }
    if (stored->is_24_bit)
        widen_24_bits(to, bytes / 4);
    return OZMA_OK;
}

static size_t read_stream(ozma_recording *recording, void *to, size_t most)
{
    oz_stored *stored = &recording->stored;
    oz_source *source = &recording->source;
    oz_byte_range *run = &stored->run;
    size_t frame = stored_frame_size(recording);
    while (!stored->has_ended && !source->failure) {
        size_t wanted = (size_t)OZ_MIN(most * frame, run->end - run->start);
        oz_source_release(source, run->start);
        size_t got = oz_source_get_some(source, run->start, to, OZ_MIN(frame, wanted), wanted);
        if (got >= frame) {
            run->start += got - got % frame;
            return got / frame;
        }
        if (!stored->next_run || !stored->next_run(recording, run)) {
            stored->has_ended = true;
            warn_of_partial_frame(recording, got);
        }
    }
    return 0;
}

ozma_status oz_stored_read(ozma_recording *recording, void *to, size_t most, size_t *frames,
                           ozma_error *error)
{
    oz_stored *stored = &recording->stored;
    size_t frame = oz_frame_bytes(recording->info.type, recording->info.channels);
    if (recording->source.is_stream) {
        *frames = read_stream(recording, to, most);
        if (stored->is_24_bit)
            widen_24_bits(to, *frames * frame / 4);
        return oz_source_report(recording->source.failure, recording->path, error);
    }
    uint64_t first = stored->next_frame;
    *frames = (size_t)OZ_MIN(most, recording->info.samples - first);
    stored->next_frame += *frames;
    return oz_stored_read_at(recording, first * frame, to, *frames * frame, error);
}

ozma_status oz_stored_seek(ozma_recording *recording, uint64_t frame, ozma_error *error)
{
    (void)error;
    recording->stored.next_frame = frame;
    return OZMA_OK;
}
