/* Groups of options that several commands take. */
#ifndef OZMA_CLI_SHARED_OPTIONS_H
#define OZMA_CLI_SHARED_OPTIONS_H

#include "cli/options.h"

cli_parser cli_threads; /* unsigned, above 0 */

extern const cli_option cli_input_options[];  /* in an ozma_open_options */
extern const cli_option cli_device_options[]; /* in an ozma_device_options */
extern const cli_option cli_stats_option[];   /* in a path */
extern const cli_option cli_json_option[];    /* in a bool */

#endif
