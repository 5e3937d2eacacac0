/* Cuts a transform into stages that fit the device's groups. */
#include "compute/opencl/fft.h"

#define BEST_GROUP_SIZE 256U
#define USUAL_POINTS 16U /* of an item */
#define MOST_POINTS 32U  /* slower in itself, but may save a stage or widen the accesses */
#define SHORT_GROUP 64U  /* items, where a group holds several whole transforms */
#define BANK_BYTES 128U  /* one word from each bank of local memory */

/* Columns that a stage takes side by side. Fewer waste most of each access to global memory, and
 * more scatter what the first stage stores. */
#define FEWEST_LANES 4U
#define BEST_LANES 8U

typedef struct {
    uint64_t local_bytes;
    uint32_t items;
    uint32_t usual_points, most_points; /* of all its items together */
} group_room;

static unsigned log2_above(uint64_t value)
{
    unsigned bits = 0;
    while ((UINT64_C(1) << bits) < value)
        bits++;
    return bits;
}

static group_room measure_room(const oz_cl *cl, uint32_t items)
{
    /* With its padding, a point takes less than five bytes when it is exchanged in two parts. */
    uint32_t most = items * MOST_POINTS;
    while (most > USUAL_POINTS && most * UINT64_C(5) > cl->limits.local_bytes)
        most /= 2;
    return (group_room){cl->limits.local_bytes, items, OZ_MIN(items * USUAL_POINTS, most), most};
}

/* A team's points, padded. Teams that lie side by side start in different banks. */
static uint32_t lane_cells(const oz_fft_stage *stage, bool side_by_side)
{
    uint32_t cells = stage->length + stage->length / stage->points;
    if (!side_by_side || stage->lanes == 1)
        return cells;
    uint32_t banks = BANK_BYTES / (uint32_t)sizeof(cl_float2) * stage->exchange_parts;
    uint32_t shift = banks / stage->lanes;
    return cells + (shift - cells) % (2 * shift);
}

static void add_stage(oz_fft_shape *shape, group_room room, uint32_t length, uint32_t done,
                      uint32_t lanes)
{
    uint32_t points = OZ_MAX(lanes * length / room.items, USUAL_POINTS);
    oz_fft_stage stage = {length, done, OZ_MIN(points, length), lanes, .exchange_parts = 1};
    bool side_by_side = length < shape->size;
    if (sizeof(cl_float2) * lanes * lane_cells(&stage, side_by_side) > room.local_bytes)
        stage.exchange_parts = 2;
    stage.lane_cells = lane_cells(&stage, side_by_side);
    shape->stages[shape->stage_count++] = stage;
}

/* As few as will do, of nearly equal lengths. */
static void add_stages(oz_fft_shape *shape, group_room room)
{
    unsigned bits_left = log2_above(shape->size);
    unsigned most_bits = log2_above(OZ_MAX(room.usual_points / FEWEST_LANES, USUAL_POINTS));
    uint32_t done = 1;
    for (unsigned stages = OZ_CEIL_DIV(bits_left, most_bits); stages > 0; stages--) {
        unsigned bits = bits_left / stages;
        uint32_t length = UINT32_C(1) << bits;
        /* Powers are the narrowest thing stored, so the last stage needs its lanes most. */
        uint32_t points = stages == 1 ? room.most_points : room.usual_points;
        uint32_t lanes = OZ_MIN(OZ_MIN(points / length, shape->size / length), room.items);
        add_stage(shape, room, length, done, OZ_MIN(lanes, BEST_LANES));
        done *= length;
        bits_left -= bits;
    }
}

uint32_t oz_fft_best_group(const oz_cl *cl)
{
    uint32_t group_size = BEST_GROUP_SIZE;
    while (group_size > 1 && group_size > cl->limits.group_size)
        group_size /= 2;
    return group_size;
}

oz_fft_shape oz_fft_choose_stages(const oz_cl *cl, uint32_t size, uint32_t group_size)
{
    oz_fft_shape shape = {.size = size};
    group_room room = measure_room(cl, group_size);
    if (size <= room.most_points) {
        uint32_t points = OZ_MIN(room.usual_points, SHORT_GROUP * USUAL_POINTS);
        add_stage(&shape, room, size, 1, points / OZ_CLAMP(size, USUAL_POINTS, points));
    } else {
        add_stages(&shape, room);
    }
    return shape;
}

oz_fft_shape oz_fft_choose_shape(const oz_cl *cl, uint32_t length, uint32_t group_size)
{
    bool is_chirped = (length & (length - 1)) != 0;
    oz_fft_shape shape = {.size = UINT32_C(1) << log2_above(is_chirped ? 2 * length : length)};
    group_room room = measure_room(cl, group_size);
    if (shape.size != 2 * room.most_points || is_chirped)
        return oz_fft_choose_stages(cl, shape.size, group_size);
    add_stage(&shape, room, room.most_points, 2, 1); /* the load does the first step */
    return shape;
}
