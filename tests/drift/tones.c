#include "drift/tones.h"

sky quiet_sky(uint32_t rows, uint32_t bins, uint64_t seed)
{
    return make_sky(rows, bins, 102, seed);
}

static double slope_of(const sky *s, tone t)
{
    return t.drift_hz_s * s->row_s / s->bin_hz;
}

static uint32_t end_of(const sky *s, tone t)
{
    return t.end_row ? t.end_row : s->rows;
}

void add_tone(const sky *s, tone t)
{
    const double slope = slope_of(s, t);
    const uint32_t width = OZ_MAX(t.width, 1U);
    const uint32_t steps = 32 * (uint32_t)(fabs(slope) + 1);
    const double rows = end_of(s, t) - t.first_row;
    const double excess = t.snr * sqrt(fmax(fabs(slope), width) / (rows * s->shape));
    for (uint32_t step = t.first_row * steps; step < end_of(s, t) * steps; step++) {
        const double low = round(t.bin + slope * (step + 0.5) / steps - (width - 1) / 2.0);
        for (uint32_t i = 0; i < width; i++) {
            if (low + i >= 0 && low + i < s->bins)
                *sky_cell(s, step / steps, (uint32_t)(low + i)) += (float)(excess / steps / width);
        }
    }
}

const ozma_hit *find_tone(const result *found, const sky *s, tone t)
{
    const double reach_hz = (2 + fabs(slope_of(s, t)) / 2 + t.width / 4.0) * s->bin_hz;
    const double wide_error = t.width * s->bin_hz / (4 * s->rows * s->row_s);
    const ozma_hit *match = NULL;
    for (const ozma_hit *hit = found->hits; hit < found->hits + found->count; hit++) {
        if (hit->kind == OZMA_TONE &&
            fabs(hit->freq_hz - sky_hz(s, t.bin) - t.drift_hz_s * hit->time_s) <= reach_hz &&
            fabs(hit->drift_hz_s - t.drift_hz_s) <= 0.03 + 0.05 * fabs(t.drift_hz_s) + wide_error) {
            ck_assert_msg(!match, "the tone from bin %g has two hits", t.bin);
            match = hit;
        }
    }
    return match;
}

const ozma_hit *expect_tone(const result *found, const sky *s, tone t)
{
    const ozma_hit *hit = find_tone(found, s, t);
    ck_assert_msg(hit, "no hit from bin %g at %g Hz/s among %zu", t.bin, t.drift_hz_s,
                  found->count);
    const double error_s = (1.01 + s->rows / 64.0) * s->row_s;
    ck_assert_double_eq_tol(hit->time_s, t.first_row * s->row_s, error_s);
    ck_assert_double_eq_tol(hit->time_s + hit->duration_s, end_of(s, t) * s->row_s, error_s);
    return hit;
}

result expect_tones(const sky *s, const tone *tones, size_t count, size_t others)
{
    for (size_t i = 0; i < count; i++)
        add_tone(s, tones[i]);
    const result found = search_sky(s);
    assert_count(&found, count + others, count + others);
    for (size_t i = 0; i < count; i++)
        expect_tone(&found, s, tones[i]);
    return found;
}
