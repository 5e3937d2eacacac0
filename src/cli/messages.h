/* Everything that the program says on standard error, one line a call. */
#ifndef OZMA_CLI_MESSAGES_H
#define OZMA_CLI_MESSAGES_H

#include "cli/options.h"

#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void cli_note(const char *format, ...) CLI_PRINTF(1);

/* These print, and return the exit status that goes with the fault. */
int cli_fail(const char *format, ...) CLI_PRINTF(1);
int cli_report(const ozma_error *error);
/* `command` may be NULL, for the program as a whole. */
int cli_usage_error(const cli_command *command, const char *format, ...) CLI_PRINTF(2);

/* The exit status of a command that goes on after one of its files fails. Wrong usage counts as
 * such only if nothing else happened. */
typedef struct cli_tally {
    size_t done, failed, misused;
} cli_tally;

void cli_tally_add(cli_tally *tally, int status);
int cli_tally_status(const cli_tally *tally);

/* Prints the library's warnings. */
extern const ozma_warnings cli_warnings;

/* Takes a line of progress off the terminal. Messages do so themselves. */
void cli_erase_status(void);
/* Shows a line of progress, in place of the one before. For a terminal only. */
void cli_status(const char *format, ...) CLI_PRINTF(1);

#endif
