/* Flat JSON objects on standard output, one a line. */
#ifndef OZMA_CLI_JSON_H
#define OZMA_CLI_JSON_H

#include <stdbool.h>

/* Begins with the version, which all of these objects share. */
void cli_json_begin(void);
void cli_json_text(const char *name, const char *text); /* NULL and "" are null */
void cli_json_number(const char *name, double number);  /* NaN is null */
void cli_json_bool(const char *name, bool value);
void cli_json_end(void);

#endif
