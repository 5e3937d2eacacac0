#include "simulate/trace.h"

#include <math.h>

#include "core/numbers.h"

enum {
    LEAST_REACH = 32, /* the sidelobes beyond hold 0.3% of the power */
    NODES_PER_BIN = 16,
    MAX_NODES = 64
};
/* Sidelobes end where they fall to this share of the noise's deviation. */
static const double negligible = 1e-3;

/* What a trace leaves in one row: the convolution of sinc^2 with two boxes. */
typedef struct {
    double middle, wide, narrow, power;
    uint64_t first, end; /* bins */
} footprint;

/* Si(x) for x >= 0, to 1e-8: by its power series, or by its asymptotic one. */
static double sine_integral(double x)
{
    if (x < 20) {
        double term = x, sum = x;
        for (int n = 3; fabs(term) > 1e-13; n += 2) {
            term *= -x * x / (n * (n - 1));
            sum += term / n;
        }
        return sum;
    }
    double term = 1 / x, even = 0, odd = 0;
    for (int n = 1; n < 20 && fabs(term) > 1e-17; n += 2) {
        even += term;
        term *= n / x;
        odd += term;
        term *= -(n + 1) / x;
    }
    return M_PI / 2 - even * cos(x) - odd * sin(x);
}

static double response(double bins)
{
    double angle = M_PI * bins, amplitude = angle == 0 ? 1 : sin(angle) / angle;
    return amplitude * amplitude;
}

/* From 0 to `bins`. */
static double response_integral(double bins)
{
    return copysign(sine_integral(2 * M_PI * fabs(bins)) / M_PI, bins) - bins * response(bins);
}

static double smeared_response(double bins, double box)
{
    if (box < 1e-3)
        return response(bins);
    return (response_integral(bins + box / 2) - response_integral(bins - box / 2)) / box;
}

static double power_in_bin(const footprint *print, uint64_t bin)
{
    int nodes = (int)fmin(floor(print->narrow * NODES_PER_BIN) + 1, MAX_NODES);
    double sum = 0;
    for (int node = 0; node < nodes; node++) {
        double shift = print->narrow * ((node + 0.5) / nodes - 0.5);
        sum += smeared_response((double)bin - print->middle + shift, print->wide);
    }
    return print->power * fmax(sum / nodes, 0);
}

/* Cut to the bins from `first` to before `end`. */
static footprint footprint_in(const oz_trace *trace, uint64_t row, uint64_t first, uint64_t end)
{
    double from = fmax((double)row, trace->first_row), to = fmin((double)row + 1, trace->end_row);
    double share = to > from ? oz_envelope_power(trace->envelope, from - trace->start_row,
                                                 to - trace->start_row)
                             : 0;
    if (share == 0)
        return (footprint){0};
    double middle = oz_trace_bin_at(trace, (from + to) / 2);
    double sweep = fabs(trace->slope) * (to - from);
    double half = (sweep + trace->width) / 2 + trace->reach;
    return (footprint){.middle = middle,
                       .wide = fmax(sweep, trace->width),
                       .narrow = fmin(sweep, trace->width),
                       .power = trace->power * (to - from) * share,
                       .first = (uint64_t)fmax(ceil(middle - half), (double)first),
                       .end = (uint64_t)OZ_CLAMP(floor(middle + half) + 1, 0, (double)end)};
}

oz_trace oz_trace_of(const ozma_signal *signal, const ozma_info *info)
{
    const ozma_spectrogram *grid = &info->spectrogram;
    const oz_envelope envelope = oz_envelope_of(signal, 1 / grid->row_s);
    const double skirt = oz_envelope_skirt(envelope);
    return (oz_trace){.envelope = envelope,
                      .start_row = signal->start_s / grid->row_s,
                      .first_row = fmax(signal->start_s / grid->row_s - skirt, 0),
                      .end_row = fmin((signal->start_s + signal->duration_s) / grid->row_s + skirt,
                                      (double)grid->rows),
                      .bin = (info->center_hz - grid->first_hz + signal->offset_hz) / grid->bin_hz,
                      .slope = signal->drift_hz_s * grid->row_s / grid->bin_hz,
                      .width = signal->width_hz / fabs(grid->bin_hz),
                      .power = 1,
                      .reach = LEAST_REACH};
}

void oz_trace_set_power(oz_trace *trace, double power, double deviation)
{
    trace->power = power;
    trace->reach = fmax(sqrt(power / (negligible * deviation)) / M_PI, LEAST_REACH);
}

double oz_trace_norm(const oz_trace *trace, uint64_t bins)
{
    double squares = 0;
    for (uint64_t row = (uint64_t)trace->first_row; (double)row < trace->end_row; row++) {
        footprint print = footprint_in(trace, row, 0, bins);
        for (uint64_t bin = print.first; bin < print.end; bin++) {
            double power = power_in_bin(&print, bin);
            squares += power * power;
        }
    }
    return sqrt(squares);
}

void oz_trace_add(const oz_trace *trace, uint64_t row, uint64_t first, size_t count, float *powers)
{
    footprint print = footprint_in(trace, row, first, first + count);
    for (uint64_t bin = print.first; bin < print.end; bin++)
        powers[bin - first] += (float)power_in_bin(&print, bin);
}
