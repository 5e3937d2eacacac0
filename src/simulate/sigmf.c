#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "core/numbers.h"
#include "core/parse.h"
#include "simulate/formats.h"

/* Jansson's "o" takes over a value and fails on NULL, and "*" leaves out a key whose value is NULL.
 * json_real() gives NULL for NaN. */

static json_t *annotation(const oz_emitter *emitter, const ozma_info *info)
{
    const ozma_signal *signal = &emitter->signal;
    bool is_burst = signal->kind == OZMA_SPIKE;
    json_int_t first = OZ_MAX(emitter->first, 0);
    json_int_t end = OZ_MIN(emitter->end, (int64_t)info->samples);
    bool has_center = info->type.is_complex && !isnan(info->center_hz);
    double middle = signal->offset_hz + (has_center ? info->center_hz : 0);
    double margin = is_burst ? signal->width_hz / 2 : 0;
    char comment[80];
    oz_format(comment, sizeof comment, "%.15g dB over the noise in %.15g Hz", signal->strength_db,
              is_burst ? signal->width_hz : 1);
    return json_pack("{sI sI sf sf ss ss}", "core:sample_start", first, "core:sample_count",
                     end - first, "core:freq_lower_edge", middle - margin, "core:freq_upper_edge",
                     middle + margin, "core:label", is_burst ? "burst" : "tone", "core:comment",
                     comment);
}

static json_t *annotations(const ozma_simulation *simulation)
{
    json_t *list = json_array();
    for (size_t i = 0; i < simulation->emitter_count; i++) {
        if (json_array_append_new(list, annotation(&simulation->emitters[i], &simulation->info))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *capture(const ozma_info *info)
{
    char start[OZ_TIME_SIZE];
    return json_pack("{si so* ss*}", "core:sample_start", 0, "core:frequency",
                     json_real(info->center_hz), "core:datetime",
                     oz_format_time(start, info->start_mjd) ? start : NULL);
}

static json_t *global(const ozma_simulation *simulation)
{
    const ozma_bandpass *bandpass = &simulation->options.bandpass;
    char shape[96] = "", description[256];
    if (simulation->filter.tap_count > 0)
        oz_format(shape, sizeof shape, ", bandpass fall=%g,ripple=%g,cycles=%g", bandpass->fall_db,
                  bandpass->ripple, bandpass->cycles);
    oz_format(description, sizeof description,
              "Simulated: Gaussian noise at %.2f dB of full scale, seed %" PRIu64 "%s",
              20 * log10(simulation->level), simulation->options.seed, shape);
    return json_pack("{ss sf ss ss+ ss}", "core:datatype",
                     ozma_sample_type_name(simulation->info.type), "core:sample_rate",
                     simulation->info.rate_hz, "core:version", "1.2.5", "core:recorder", "Ozma ",
                     ozma_version(), "core:description", description);
}

char *oz_sigmf_metadata(const ozma_simulation *simulation)
{
    json_t *root = json_pack("{so s[o] so}", "global", global(simulation), "captures",
                             capture(&simulation->info), "annotations", annotations(simulation));
    char *text = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    return text;
}
