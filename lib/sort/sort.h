/* The sort stage as other operations use it. */
#ifndef TK_SORT_SORT_H
#define TK_SORT_SORT_H

#include "model/source.h"

/* What a sort does beyond ordering. */
enum {
    /*
     * Measures every begin (see TK_MEASURED). Without this, begins are measured only where spans
     * cannot be nested without their lengths.
     */
    TK_SORT_MEASURE = 1 << 0,
    /* Keeps each event's place in its input, which may otherwise be zeroed. */
    TK_SORT_PLACES = 1 << 1,
    /* Orders by the keys of the batches alone. Any sort gives the keys back with their events. */
    TK_SORT_BY_KEY = 1 << 2,
    /* Of two spans that overlap, marks the first if it is the shorter (see TK_YIELDS). */
    TK_SORT_LANES = 1 << 3,
    /* Pairs begins and ends by the order of the file, where time order would differ. */
    TK_SORT_FOLLOW_FILE = 1 << 4,
    /* Leaves it to the caller to report TK_DISPUTED. */
    TK_SORT_QUIET = 1 << 5,
    /* Saves the pass of flow_uses.h, for a caller that looks at no flow. */
    TK_SORT_SKIP_FLOWS = 1 << 6,
};

/*
 * tracekit_sort with extras; the result can be rewound, also on a pipe. A sort that has given no
 * event yet takes on the extras and is returned. Any other source gets a sort after it.
 */
tk_source *tk_sort_with(tk_source *input, unsigned extras);

/* A sort without an input: add to it, then pull from it. NULL if there is no memory. */
tk_source *tk_sort_new(const tk_options *options, unsigned extras);

/* Copies the batch's events, whose `duration` it may spoil. Errors are the sort's. */
tracekit_status tk_sort_add(tk_source *source, const tk_batch *batch);

/*
 * Added events go to sections, numbered from 0, whose times can be shifted later: a merge has one
 * for each input. They are unrelated to the sections of FXT. This starts the next one.
 */
tracekit_status tk_sort_next_section(tk_source *source);

/* Sets what is added to the times of a section's timed events. Call it before the first pull. */
void tk_sort_shift_section(tk_source *source, size_t section, int64_t shift);

#endif
