/* Finds what a mistyped word was meant to be. */
#ifndef CLI_FRAME_SUGGEST_H
#define CLI_FRAME_SUGGEST_H

#include <stddef.h>

/* Set `typed` and leave the rest zero. `best` stays NULL unless a candidate is close. */
typedef struct cli_suggestion {
    const char *typed;
    const char *best;
    size_t distance;
} cli_suggestion;

/* The candidate is borrowed. */
void cli_consider(cli_suggestion *suggestion, const char *candidate);

#endif
