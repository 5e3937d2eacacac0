/* The kernel of one stage: load, transform and store, for each spectrum of a task. The second
 * dimension of a launch counts the rates to dechirp by, whose data lie a pitch apart. */

/* Rows of `average` spectra are cut into pieces, and a task is the part of a piece that lies in
 * this launch. `first` counts from the start of its row. */
INLINE fft_task find_task(uint index, uint first, uint spectra, uint average, uint piece)
{
    uint row_pieces = (average + piece - 1) / piece;
    uint number = first / piece + index;
    uint row = number / row_pieces;
    uint start = row * average + (number - row * row_pieces) * piece;
    uint end = min(min(start + piece, (row + 1) * average), first + spectra);
    uint from = max(start, first);
    return (fft_task){index, from - first, end - first, from > start};
}

kernel __attribute__((reqd_work_group_size(LANES * TEAM, 1, 1))) void
fft_stage(global const void *restrict input, ulong input_offset,
          global const float2 *restrict filter, global void *restrict output, ulong output_offset,
          uint first, uint spectra, uint average, uint piece, uint length, uint bins, float window0,
          float window1, float window2, float window3, ulong half_step_high, ulong half_step_low,
          global const ulong2 *restrict dechirps, uint first_rate, ulong first_frame,
          ulong input_pitch, ulong output_pitch, global float2 *restrict parts)
{
    local cell cells[LANES * LANE_CELLS];
    uint rate = get_group_id(1);
    fft_job job = {input,
                   filter,
                   output,
                   input_offset + rate * input_pitch,
                   output_offset + rate * output_pitch,
                   length,
                   bins,
                   (float4)(window0, window1, window2, window3),
                   (ulong2)(half_step_high, half_step_low),
                   dechirps ? dechirps[first_rate + rate] : (ulong2)0,
                   first_frame,
                   parts,
                   (ulong)rate * spectra};

    /* Neighbouring items take neighbouring elements: the next column's, if there is one. */
    uint id = get_local_id(0);
    uint lane = COLUMNS > 1 ? id % LANES : id / TEAM;
    uint team = (uint)get_group_id(0) * LANES + lane;
    fft_place place = {team % LIVE_COLUMNS, COLUMNS > 1 ? id / LANES : id % TEAM};
    fft_task task = find_task(team / LIVE_COLUMNS, first, spectra, average, piece);

#ifdef STORE_SUMS
    float sums[POINTS];
    begin_sums(sums, &job, place, task);
#endif
    /* A team with fewer spectra than its neighbours still has to meet them at the barriers. */
    uint steps = min(piece, spectra);
#pragma unroll 1
    for (uint step = 0; step < steps; step++) {
        uint spectrum = min(task.first + step, spectra - 1);
        float2 points[POINTS];
        load(points, &job, place, spectrum);
        transform(points, place, cells + lane * LANE_CELLS);
        bool is_live = task.first + step < task.end;
#if defined STORE_PEAKS
        store_peaks(points, &job, place, spectrum, is_live, (local float *)cells);
#elif defined STORE_SUMS
        if (is_live)
            add_to_sums(sums, points);
#else
        if (is_live)
            store(points, &job, place, spectrum);
#endif
    }
#ifdef STORE_SUMS
    if (task.first < task.end)
        store_sums(sums, &job, place, task);
#endif
}
