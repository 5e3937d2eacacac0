#include "output/fields.h"
#include "output/format.h"

static bool print_hit(oz_output *output, const ozma_hit *hit)
{
    oz_fields fields;
    oz_fields_of_hit(&fields, output->info, hit);
    for (size_t i = 0; i < OZ_FIELD_COUNT; i++) {
        fprintf(output->stream, "%s\"%s\": ", i == 0 ? "{" : ", ", fields.list[i].name);
        oz_print_field_json(output->stream, &fields.list[i]);
    }
    fputs("}\n", output->stream);
    return true;
}

const oz_result_format oz_jsonl_format = {
    .name = "jsonl",
    .extensions = {".jsonl", ".ndjson"},
    .add = print_hit,
};
