#include <stdlib.h>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/units.h"

typedef struct settings {
    bool quiet;
} settings;

static void print_difference(void *context, const char *line)
{
    (void)context;
    ozma_print_text(stdout, line);
    putchar('\n');
}

static int compare(const ozma_unit_result results[2], const char *const names[2], bool quiet)
{
    const ozma_warnings listener = {quiet ? NULL : print_difference, NULL};
    const ozma_comparison outcome = ozma_unit_results_compare(results, names, &listener);
    if (!quiet && outcome.differences > 0)
        printf("No match: %s.\n", cli_format_count(outcome.differences, "difference").text);
    else if (!quiet)
        printf("Match: %s%s, peak powers within %.2g%%.\n",
               results->is_overflow ? "an overflow of " : "",
               cli_format_count(results->count, "signal").text, 100 * outcome.power_difference);
    return outcome.differences > 0 ? CLI_FAILED : CLI_DONE;
}

static int run(int argc, char **argv)
{
    settings chosen = {0};
    int status;
    if (!cli_parse_options(&cli_compare, &argc, argv, &chosen, &status))
        return status;
    if (argc != 2)
        return cli_usage_error(&cli_compare, "expected two results, not %d", argc);
    const char *const names[2] = {argv[0], argv[1]};
    ozma_unit_result results[2] = {{0}};
    ozma_error error;
    if (ozma_unit_result_read(names[0], &results[0], &error) == OZMA_OK &&
        ozma_unit_result_read(names[1], &results[1], &error) == OZMA_OK)
        status = compare(results, names, chosen.quiet);
    else
        status = cli_report(&error);
    free(results[0].signals);
    free(results[1].signals);
    return status;
}

static const cli_option options[] = {
    {"quiet", NULL, cli_switch, offsetof(settings, quiet), "answer by the exit status alone", 'q'},
    {0},
};

const cli_command cli_compare = {
    .name = "compare",
    .operands = "A B",
    .summary = "check two results of a SETI@home work unit against each other",
    .description =
        "Applies the project's test of strong similarity to two .sah files. They must also have "
        "the same signals in the same order, with peak powers within 1%, and no NaN. Names each "
        "signal that differs. The exit status is 0 for a match, and otherwise 1.",
    .groups =
        (const cli_group[]){
            {"Output", options, 0},
            {0},
        },
    .examples = "  ozma compare ours.sah result.sah\n",
    .run = run,
};
