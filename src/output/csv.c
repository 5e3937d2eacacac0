#include "output/fields.h"
#include "output/format.h"
#include "output/text.h"

static char separator_after(size_t field)
{
    return field + 1 < OZ_FIELD_COUNT ? ',' : '\n';
}

static void print_header(oz_output *output)
{
    oz_fields fields;
    oz_fields_of_hit(&fields, &(ozma_info){0}, &(ozma_hit){0});
    for (size_t i = 0; i < OZ_FIELD_COUNT; i++)
        fprintf(output->stream, "%s%c", fields.list[i].name, separator_after(i));
}

static bool print_hit(oz_output *output, const ozma_hit *hit)
{
    oz_fields fields;
    oz_fields_of_hit(&fields, output->info, hit);
    for (size_t i = 0; i < OZ_FIELD_COUNT; i++) {
        const oz_field *field = &fields.list[i];
        if (!field->is_text)
            oz_print_field_number(output->stream, field);
        else if (field->text)
            oz_print_csv_text(output->stream, field->text);
        fputc(separator_after(i), output->stream);
    }
    return true;
}

const oz_result_format oz_csv_format = {
    .name = "csv",
    .extensions = {".csv"},
    .start = print_header,
    .add = print_hit,
};
