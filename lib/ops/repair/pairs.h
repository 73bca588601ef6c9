/*
 * Finds the begin and end pairs that Perfetto would misorder in JSON, and joins each into a
 * complete event. Both passes take the same sorted events, with measured begins.
 */
#ifndef TK_OPS_REPAIR_PAIRS_H
#define TK_OPS_REPAIR_PAIRS_H

#include "base/word_map.h"
#include "model/threads.h"

typedef struct tk_pairs {
    tk_threads threads;
    tk_word_map moments; /* of a thread at which a begin is tied with a complete event inside it */
    tk_word_map ends;    /* what the end of a tied pair adds, by the number of its begin */
    uint64_t surveyed;   /* begins are numbered in each pass */
    uint64_t passed;
    size_t bytes;
} tk_pairs;

void tk_pairs_init(tk_pairs *pairs);

/* The first pass. False if there is no memory. */
bool tk_pairs_survey(tk_pairs *pairs, const tk_event *event);

/* The second pass, for every begin: makes it a complete event if it is tied, and says so. */
bool tk_pairs_join(tk_pairs *pairs, tk_event *begin, tk_arena *arena);

size_t tk_pairs_bytes(const tk_pairs *pairs);

/* Leaves them empty. */
void tk_pairs_free(tk_pairs *pairs);

#endif
