/* Designs the filters, and takes blocks of samples through the passes of bank.h. */
#include "compute/filter_bank.h"

#include <stdlib.h>
#include <string.h>

#include "compute/cpu/bank.h"
#include "compute/cpu/cpu.h"
#include "compute/cpu/rounding.h"
#include "core/bessel.h"
#include "core/numbers.h"

static const double stop_db = 112;

typedef struct {
    float *inputs, *sums;
    oz_noise_floor *floors;
} series_rows;

struct oz_filter_bank {
    const oz_bank_passes *passes;
    oz_bank_spec spec;
    size_t reach;       /* of the filter to each side, in outputs */
    size_t input_pitch; /* in floats */
    oz_branches branches;
    oz_ramp *ramps;     /* for each sub-band */
    bool blocks_differ; /* in their turns */
    float *output;
    oz_rounder *rounder;
    uint32_t *sum_rows; /* in which each sub-band ends */
    series_rows *series;
    unsigned series_count;
    size_t filled;
    uint64_t blocks;
};

/* ---- Design ---- */

/* A sinc under a Kaiser window, `offset` inputs from its middle. */
static double prototype(const oz_filter_bank *bank, double offset)
{
    const double beta = 0.1102 * (stop_db - 8.7);
    const double width = 1.0 / bank->spec.decimation;
    const double place = offset / (double)(bank->reach * bank->spec.decimation);
    const double sinc = offset == 0 ? width : sin(M_PI * width * offset) / (M_PI * offset);
    return sinc * oz_bessel_i0(beta * sqrt(fmax(1 - place * place, 0))) / oz_bessel_i0(beta);
}

static oz_turn turn_back(double cycles)
{
    return (oz_turn){(float)cos(2 * M_PI * cycles), (float)-sin(2 * M_PI * cycles)};
}

static double shifted_cycles(const oz_bank_spec *spec, uint32_t band, uint64_t outputs)
{
    const int64_t inputs = (int64_t)(outputs * spec->decimation % spec->grid);
    return (double)(oz_bank_shift(spec, band) * inputs % spec->grid) / spec->grid;
}

static void add_tap(oz_chain *link, float weight, size_t at)
{
    while (link->count &&
           (link->count == OZ_CHAIN_TAPS || link->at + link->count * OZ_WIDEST_FLOATS != at))
        link++;
    if (!link->count)
        link->at = (uint32_t)at;
    link->weights[link->count++] = weight;
}

/* Returns the place for the next branch's chains. */
static oz_chain *chain_branch(const oz_filter_bank *bank, size_t branch, oz_chain *chains)
{
    const size_t bands = bank->spec.bands;
    const size_t decimation = bank->spec.decimation;
    const size_t middle = bank->reach * decimation;
    for (size_t n = branch; n <= 2 * middle; n += bands) {
        const double sign = bands % 2 == 0 && n / bands % 2 ? -1 : 1;
        if (n % decimation != 0 || n == middle) /* the others are the sinc's zeros */
            add_tap(chains, (float)(sign * prototype(bank, (double)n - (double)middle)),
                    n % decimation * bank->input_pitch + 2 * (n / decimation));
    }
    while (chains->count)
        chains++;
    return chains + 1;
}

static void design_ramp(const oz_filter_bank *bank, uint32_t band, oz_ramp *ramp)
{
    const oz_bank_spec *spec = &bank->spec;
    /* The branches count their phase from the filter's start, not from its middle. */
    const double lead =
        ((band + 0.5) / spec->bands - 0.5) * (double)(bank->reach * spec->decimation);
    *ramp = (oz_ramp){.block = {1, 0},
                      .repeats = shifted_cycles(spec, band, OZ_WIDEST_FLOATS / 2) == 0};
    for (size_t t = 0; t < OZ_COUNT(ramp->places); t++)
        ramp->places[t] = turn_back(shifted_cycles(spec, band, t) - lead);
    for (size_t run = 0; run < OZ_COUNT(ramp->runs); run++)
        ramp->runs[run] = turn_back(shifted_cycles(spec, band, run * OZ_COUNT(ramp->places)));
}

static void design(oz_filter_bank *bank)
{
    const uint32_t bands = bank->spec.bands;
    oz_chain *chains = bank->branches.chains;
    for (uint32_t band = 0; band < bands; band++) {
        chains = chain_branch(bank, band, chains);
        bank->branches.twists[band] = turn_back(bands % 2 == 0 ? 0.5 * band / bands : 0);
        bank->branches.turns[band] = turn_back((double)band / bands);
        bank->sum_rows[band] =
            (uint32_t)oz_row_of_frequency((band + bands - bands / 2) % bands, bands);
        design_ramp(bank, band, &bank->ramps[band]);
    }
    bank->blocks_differ = OZ_BANK_BLOCK * bank->spec.decimation % bank->spec.grid != 0;
}

/* No vector of these lies across two lines of the cache. */
static float *take_floats(size_t count)
{
    return aligned_alloc(OZ_WIDEST_FLOATS * sizeof(float),
                         OZ_ROUND_UP(count, OZ_WIDEST_FLOATS) * sizeof(float));
}

static bool take_memory(oz_filter_bank *bank, oz_backend *cpu, unsigned series_count)
{
    const size_t bands = bank->spec.bands;
    const size_t taps = 2 * bank->reach * bank->spec.decimation + 1;
    oz_branches *branches = &bank->branches;
    *branches = (oz_branches){.count = bands,
                              .chains = calloc(taps + bands, sizeof(oz_chain)),
                              .twists = calloc(bands, sizeof(oz_turn)),
                              .turns = calloc(bands, sizeof(oz_turn)),
                              .scratch = take_floats(bands * OZ_WIDEST_STRIP)};
    bank->sum_rows = calloc(bands, sizeof *bank->sum_rows);
    bank->ramps = aligned_alloc(_Alignof(oz_ramp), bands * sizeof(oz_ramp));
    bank->output = take_floats(OZ_BLOCK_FLOATS);
    bank->rounder = oz_rounder_create(cpu, bank->spec.is_fine ? 16 : 8);
    bank->series = calloc(series_count, sizeof *bank->series);
    bool taken = branches->chains && branches->twists && branches->turns && branches->scratch &&
                 bank->sum_rows && bank->ramps && bank->output && bank->rounder && bank->series;
    while (taken && bank->series_count < series_count) {
        series_rows *rows = &bank->series[bank->series_count++];
        rows->inputs = take_floats(bank->spec.decimation * bank->input_pitch);
        rows->sums = take_floats((bands + 1) * OZ_BLOCK_FLOATS);
        rows->floors = calloc(bands, sizeof *rows->floors);
        taken = rows->inputs && rows->sums && rows->floors;
    }
    return taken;
}

static const oz_bank_passes *passes_for(const oz_cpu *cpu)
{
#if OZ_HAVE_AVX2
    if (cpu->avx2)
        return cpu->avx512 ? &oz_bank_passes_avx512 : &oz_bank_passes_avx2;
#else
    (void)cpu;
#endif
    return &oz_bank_passes_portable;
}

oz_filter_bank *oz_bank_create(oz_backend *cpu, const oz_bank_spec *spec, unsigned series)
{
    oz_filter_bank *bank = calloc(1, sizeof *bank);
    if (!bank)
        return NULL;
    bank->passes = passes_for(oz_cpu_of(cpu));
    bank->spec = *spec;
    /* Kaiser's estimate of the length. */
    bank->reach = (size_t)ceil((stop_db - 8) / (14.36 * (1 - 2 * spec->flat)) / 2);
    /* An odd number of the cache's lines. */
    bank->input_pitch = 2 * (OZ_ROUND_UP(OZ_BANK_BLOCK + 2 * bank->reach, 8) | 8);
    if (!take_memory(bank, cpu, series)) {
        oz_bank_destroy(bank);
        return NULL;
    }
    design(bank);
    oz_bank_restart(bank);
    return bank;
}

void oz_bank_destroy(oz_filter_bank *bank)
{
    if (!bank)
        return;
    for (unsigned i = 0; i < bank->series_count; i++) {
        free(bank->series[i].inputs);
        free(bank->series[i].sums);
        free(bank->series[i].floors);
    }
    free(bank->branches.chains);
    free(bank->branches.twists);
    free(bank->branches.turns);
    free(bank->branches.scratch);
    free(bank->ramps);
    free(bank->output);
    oz_rounder_destroy(bank->rounder);
    free(bank->series);
    free(bank->sum_rows);
    free(bank);
}

/* ---- Filtering ---- */

void oz_bank_restart(oz_filter_bank *bank)
{
    for (series_rows *rows = bank->series; rows < bank->series + bank->series_count; rows++) {
        memset(rows->inputs, 0, bank->spec.decimation * bank->input_pitch * sizeof(float));
        memset(rows->floors, 0, bank->spec.bands * sizeof *rows->floors);
    }
    bank->filled = bank->reach * bank->spec.decimation;
    bank->blocks = 0;
}

size_t oz_bank_room(const oz_filter_bank *bank)
{
    return (OZ_BANK_BLOCK + 2 * bank->reach) * bank->spec.decimation - bank->filled;
}

void oz_bank_put(oz_filter_bank *bank, unsigned series, const float *samples, size_t count)
{
    typedef uint64_t sample __attribute__((aligned(4), may_alias));
    typedef uint64_t pair __attribute__((vector_size(16)));
    const sample *whole = (const sample *)samples;
    const size_t decimation = bank->spec.decimation;
    size_t phase = bank->filled % decimation;
    float *column = bank->series[series].inputs + 2 * (bank->filled / decimation);
    for (size_t first = 0; first < OZ_MIN(count, decimation); first++) {
        float *to = column + phase * bank->input_pitch;
        size_t i = first;
        for (; i + decimation < count; i += 2 * decimation, to += 4) {
            const pair two = {whole[i], whole[i + decimation]};
            memcpy(to, &two, sizeof two);
        }
        if (i < count)
            memcpy(to, samples + 2 * i, 2 * sizeof *to);
        if (++phase == decimation) {
            phase = 0;
            column += 2;
        }
    }
}

static void filter_series(const oz_filter_bank *bank, const series_rows *rows)
{
    bank->passes->filter(&bank->branches, rows->inputs, rows->sums);
    for (size_t phase = 0; phase < bank->spec.decimation; phase++) {
        float *row = rows->inputs + phase * bank->input_pitch;
        memcpy(row, row + OZ_BLOCK_FLOATS, 4 * bank->reach * sizeof *row);
    }
}

bool oz_bank_advance(oz_filter_bank *bank, size_t count)
{
    bank->filled += count;
    if (oz_bank_room(bank))
        return false;
    for (unsigned i = 0; i < bank->series_count; i++)
        filter_series(bank, &bank->series[i]);
    bank->filled -= OZ_BANK_BLOCK * bank->spec.decimation;
    bank->blocks++;
    return true;
}

oz_bank_output oz_bank_take(oz_filter_bank *bank, unsigned series, uint32_t band)
{
    const series_rows *rows = &bank->series[series];
    oz_ramp *ramp = &bank->ramps[band];
    if (bank->blocks_differ && !ramp->repeats)
        ramp->block =
            turn_back(shifted_cycles(&bank->spec, band, (bank->blocks - 1) * OZ_BANK_BLOCK));
    const float peak =
        bank->passes->shift(&bank->branches, rows->sums, bank->sum_rows[band], ramp, bank->output);
    return oz_round_block(bank->rounder, &rows->floors[band], bank->output, peak);
}
