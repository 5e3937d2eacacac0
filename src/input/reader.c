#include "input/reader.h"

#include <stdarg.h>
#include <string.h>

bool oz_head_has(const oz_head *head, const oz_magic *magic)
{
    return magic->offset + magic->count <= head->count &&
           memcmp(head->bytes + magic->offset, magic->bytes, magic->count) == 0;
}

/* Text quoted from a file must not break the line or steer a terminal. */
static void format_line(char *line, size_t size, const char *format, va_list arguments)
{
    vsnprintf(line, size, format, arguments);
    for (; *line; line++)
        if ((unsigned char)*line < ' ')
            *line = '?';
}

void oz_recording_warn(const ozma_recording *recording, const char *format, ...)
{
    char line[768];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    oz_warn(&recording->options.warnings, "%s: %s", recording->path, line);
}

void oz_recording_set_error(const ozma_recording *recording, ozma_error *error, ozma_status status,
                            const char *format, ...)
{
    char line[768];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    oz_set_error(error, status, "%s: %s", recording->path, line);
}
