/* Brings packed samples to the device, once, in blocks. Each block lands in a slot behind some
 * headroom, into which the device copies what the lanes had left of the block before. */
#ifndef OZMA_SEARCH_FEED_H
#define OZMA_SEARCH_FEED_H

#include "search/lane.h"

typedef struct {
    size_t frame_bytes;
    size_t headroom, block_frames; /* in frames: multiples of 8, and the block no smaller */
    unsigned slot_count;
} oz_feed_shape;

/* The largest shape that is of use and takes at most `bytes`; failing that, the smallest. */
oz_feed_shape oz_choose_feed_shape(const oz_plan *plan, const oz_backend *backend, uint64_t bytes);

typedef struct {
    oz_backend *backend;
    oz_feed_shape shape;
    oz_buffer *slots[OZ_MAX_LOADS];
    uint64_t origin; /* the first sample of block 0 */
    uint64_t block;  /* the one being filled or searched */
    size_t filled;   /* bytes of it */
} oz_feed;

oz_feed oz_take_feed(oz_arena *arena, oz_feed_shape shape);
void oz_feed_restart(oz_feed *feed, uint64_t origin);

/* Appends as many of the bytes as the block has room for, and returns their number. */
size_t oz_feed_append(oz_feed *feed, const void *bytes, size_t count);
/* Or: starts to load a block of the recording, unless it lies past `end`. Returns whether it did.
 * The block's slot must be free. */
bool oz_feed_begin_load(oz_feed *feed, const ozma_recording *recording, uint64_t block,
                        uint64_t end);
ozma_status oz_feed_end_load(oz_feed *feed, uint64_t end);

bool oz_feed_is_full(const oz_feed *feed);
/* The whole frames of the present block, and those carried over. */
oz_block oz_feed_block(const oz_feed *feed);
/* Moves on from a full block, and carries over the samples from `needed` on. */
void oz_feed_next(oz_feed *feed, uint64_t needed);

#endif
