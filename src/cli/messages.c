#include "cli/messages.h"

#include <stdarg.h>
#include <string.h>

static bool status_is_shown;

void cli_erase_status(void)
{
    if (status_is_shown)
        fputs("\r\033[K", stderr);
    fflush(stderr);
    status_is_shown = false;
}

void cli_status(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputc('\r', stderr);
    vfprintf(stderr, format, arguments);
    fputs("\033[K", stderr);
    fflush(stderr);
    va_end(arguments);
    status_is_shown = true;
}

static void say(const char *prefix, const char *format, va_list arguments)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    cli_erase_status();
    fputs(prefix, stderr);
    ozma_print_text(stderr, line);
    fputc('\n', stderr);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("ozma: ", format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

int cli_report(const ozma_error *error)
{
    /* A wrong setting draws the same complaint for every file. */
    static ozma_error last;
    if (strcmp(error->message, last.message) != 0)
        cli_fail("%s", error->message);
    last = *error;
    return error->status == OZMA_ERROR_USAGE ? CLI_USAGE : CLI_FAILED;
}

int cli_usage_error(const cli_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("ozma: ", format, arguments);
    va_end(arguments);
    cli_note("Try 'ozma %s%s--help'.", command ? command->name : "", command ? " " : "");
    return CLI_USAGE;
}

void cli_tally_add(cli_tally *tally, int status)
{
    tally->done += status == CLI_DONE;
    tally->failed += status == CLI_FAILED;
    tally->misused += status == CLI_USAGE;
}

int cli_tally_status(const cli_tally *tally)
{
    if (tally->failed == 0 && tally->misused == 0)
        return CLI_DONE;
    return tally->done == 0 && tally->failed == 0 ? CLI_USAGE : CLI_FAILED;
}

static void print_warning(void *context, const char *message)
{
    (void)context;
    cli_note("ozma: warning: %s", message);
}

const ozma_warnings cli_warnings = {print_warning, NULL};
