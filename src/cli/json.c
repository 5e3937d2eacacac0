#include "cli/json.h"

#include <math.h>
#include <stdlib.h>

#include "ozma.h"

void cli_json_begin(void)
{
    fputs("{\"format_version\": 1", stdout);
}

void cli_json_text(const char *name, const char *text)
{
    printf(", \"%s\": ", name);
    ozma_print_json_text(stdout, text && *text ? text : NULL);
}

void cli_json_number(const char *name, double number)
{
    /* The fewest digits that read back as the same number. */
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    printf(", \"%s\": %s", name, text);
}

void cli_json_bool(const char *name, bool value)
{
    printf(", \"%s\": %s", name, value ? "true" : "false");
}

void cli_json_end(void)
{
    puts("}");
}
