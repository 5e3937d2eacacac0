/* The FFT core: one stage of Stockham's algorithm, held in registers. Needs phase.cl.
 *
 * A transform of SIZE points takes one stage or a few. A stage sees its input as LENGTH rows of
 * COLUMNS, and transforms each column. A team of work-items holds a column, POINTS each: item t has
 * points t, t + TEAM, t + 2 TEAM and so on, both before and after. A group has LANES teams.
 *
 *   SIZE, LENGTH, POINTS, LANES    powers of two
 *   LIVE_COLUMNS                   the columns to transform, from the first: a multiple of LANES
 *   DONE                           the product of the lengths of the earlier stages
 *   EXCHANGE_PARTS                 1, or 2 to pass real and imaginary parts through half the memory
 *   LANE_CELLS                     the local memory of a team
 *   IN_REGISTERS                   0 for a kernel that is slower, but builds three times as fast
 *
 * A program is this file, one load, one store, and fft_stage.cl, which joins them.
 */

#define COLUMNS (SIZE / LENGTH)
#define TEAM (LENGTH / POINTS)

#if IN_REGISTERS
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("unroll 1")
#endif

#if EXCHANGE_PARTS == 1
typedef float2 cell;
#else
typedef float cell;
#endif

/* What a launch tells its load and its store. */
typedef struct {
    global const void *input;
    global const float2 *filter;
    global void *output;
    ulong input_offset, output_offset; /* in elements */
    uint length, bins;                 /* of a spectrum and of a row; less than SIZE with a chirp */
    float4 window;                     /* scale w[n] as a polynomial in sin^2(pi n / length) */
    ulong2 half_step;     /* 1 / (2 length) of a turn in 128 bits, the high half first */
    ulong2 dechirp;       /* an oz_dechirp of src/compute/dechirp.h */
    ulong first_frame;    /* of the launch, as the dechirp counts */
    global float2 *parts; /* for store_peaks.cl, which counts the rows of all rates together */
    ulong first_row;
} fft_job;

/* A work-item's place in the transform. */
typedef struct {
    uint column, item;
} fft_place;

/* The consecutive spectra that a team takes, counted from the first of the launch. */
typedef struct {
    uint index;      /* among the tasks of the launch */
    uint first, end; /* a team that is left over has none */
    bool resumes;    /* an earlier launch began this sum */
} fft_task;

/* Point i of an item is element first_input + i INPUT_STEP of the stage's input. */
#define INPUT_STEP (SIZE / POINTS)
#define OUTPUT_STEP (DONE * TEAM)

INLINE uint first_input(fft_place place)
{
    return place.column + COLUMNS * place.item;
}

INLINE uint first_output(fft_place place)
{
    return place.column / DONE * (DONE * LENGTH) + place.column % DONE + DONE * place.item;
}

INLINE float power_of(float2 point)
{
    return fma(point.x, point.x, point.y * point.y);
}

/* Between stages, each run of `lanes` columns lies together, so that a group reads one block. This
 * only reorders the bits of n. */
INLINE uint work_address(uint n, uint columns, uint lanes)
{
    uint column = n % columns;
    return column / lanes * (SIZE / columns * lanes) + n / columns * lanes + column % lanes;
}

/* One radix-2 step, which joins transforms of `span` points. Butterfly k of each turns by `twist`
 * and k / (2 span) of a turn more, so the twiddles between passes and stages cost nothing. */
INLINE void join(float2 *points, uint span, bool twisted, uint twist)
{
    float2 base = phasor(-twist);
    float2 joined[POINTS];
    UNROLLED
    for (uint j = 0; j < POINTS / 2; j++) {
        uint k = j % span;
        uint in_quarter = 2 * k % span / 2;
        float2 a = points[j];
        float2 b = points[j + POINTS / 2];
        if (k != in_quarter)
            b = (float2)(b.y, -b.x);
        float2 twiddle = phasor(-in_quarter * TURN_OVER(2 * span));
        if (twisted)
            twiddle = in_quarter ? multiply(base, twiddle) : base;
        bool turns = twisted || in_quarter;
        float2 sum = turns ? multiply_add(twiddle, b, a) : a + b;
        joined[2 * j - k] = sum;
        joined[2 * j - k + span] =
            turns ? (float2)(fma(2.0f, a.x, -sum.x), fma(2.0f, a.y, -sum.y)) : a - b;
    }
    UNROLLED
    for (uint i = 0; i < POINTS; i++)
        points[i] = joined[i];
}

/* Spreads a team's accesses over the banks of local memory. */
INLINE uint padded(uint index)
{
    return index + index / POINTS;
}

/* Deals the points out again, after a pass that began with transforms of `done` points. */
INLINE void exchange(float2 *points, local cell *cells, uint item, uint done)
{
    local cell *to = cells + padded(item / done * (done * POINTS) + item % done);
    local const cell *from = cells + padded(item);
#pragma unroll
    for (uint part = 0; part < EXCHANGE_PARTS; part++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED
        for (uint i = 0; i < POINTS; i++)
#if EXCHANGE_PARTS == 1
            to[padded(i * done)] = points[i];
#else
            to[padded(i * done)] = part ? points[i].y : points[i].x;
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED
        for (uint i = 0; i < POINTS; i++) {
            cell value = from[padded(i * TEAM)];
#if EXCHANGE_PARTS == 1
            points[i] = value;
#else
            points[i] = part ? (float2)(points[i].x, value) : (float2)(value, points[i].y);
#endif
        }
    }
}

/* Joins transforms of `done` points, POINTS at a time. The last pass may need fewer steps. */
INLINE void pass(float2 *points, fft_place place, uint done)
{
    uint stride = done < TEAM ? done : TEAM;
    uint bin = place.item % stride * DONE + place.column % DONE;
    UNROLLED
    for (uint span = 1; span < POINTS; span *= 2) {
        if (span * stride >= done)
            join(points, span, DONE * stride > 1, bin * TURN_OVER(2 * span * stride * DONE));
    }
}

/* Every item of the group must call this. `cells` are the team's. */
INLINE void transform(float2 *points, fft_place place, local cell *cells)
{
#pragma unroll
    for (uint done = 1; done < LENGTH; done *= POINTS) {
        pass(points, place, done);
        if (done < TEAM)
            exchange(points, cells, place.item, done);
    }
}
