#include "cli/spelling.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_WORD = 32
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Counts insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void cli_guess_consider(cli_guess *guess, const char *name)
{
    size_t word_length = strlen(guess->word);
    size_t name_length = strlen(name);
    if (word_length > LONGEST_WORD || name_length > LONGEST_WORD)
        return;
    size_t shared = smaller(word_length, name_length);
    size_t distance = edit_distance(guess->word, word_length, name, name_length);
    bool is_prefix = shared >= 3 && strncmp(guess->word, name, shared) == 0;
    bool is_close = is_prefix || distance <= (word_length + 1) / 3;
    if (is_close && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
