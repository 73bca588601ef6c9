#include "frame/suggest.h"

#include <string.h>

enum {
    LONGEST_WORD = 48
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Counts letters added, dropped, changed, or swapped with a neighbour. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_size][b_size];
}

void cli_consider(cli_suggestion *suggestion, const char *candidate)
{
    size_t typed_size = strlen(suggestion->typed);
    size_t size = strlen(candidate);
    if (typed_size == 0 || typed_size > LONGEST_WORD || size > LONGEST_WORD)
        return;
    size_t tolerance = typed_size < 5 ? 1 : 2 + typed_size / 12;
    size_t distance = edit_distance(suggestion->typed, typed_size, candidate, size);
    if (strncmp(suggestion->typed, candidate, typed_size) == 0)
        distance = least(distance, 1);
    else if (typed_size > 2 && strstr(candidate, suggestion->typed))
        distance = least(distance, tolerance);
    if (distance <= tolerance && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
