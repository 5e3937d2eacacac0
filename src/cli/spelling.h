/* Guesses which name a mistyped word was meant to be. */
#ifndef OZMA_CLI_SPELLING_H
#define OZMA_CLI_SPELLING_H

#include <stddef.h>

typedef struct cli_guess {
    const char *word;
    const char *best; /* NULL until a name comes close */
    size_t distance;
} cli_guess;

void cli_guess_consider(cli_guess *guess, const char *name);

#endif
