/* The begin and end of each span, paired in a pass of its own and kept in bounded memory. */
#ifndef TK_SORT_LENGTHS_H
#define TK_SORT_LENGTHS_H

#include "model/paged_array.h"
#include "sort/runs.h"
#include "sort/ties.h"
#include "timeline/file_order.h"

typedef struct tk_lengths {
    tk_paged_array begins;
    tk_paged_array ends;
    uint64_t begin_count;
    uint64_t end_count;
    bool has_async;
    bool measures; /* begins are to be given their lengths */
    uint64_t disputed;
    tk_error error;
} tk_lengths;

/*
 * `lengths` is all zeros, and `options` are borrowed. Where `order` runs out of room, this gives
 * TRACEKIT_EOF.
 */
tracekit_status tk_lengths_measure(tk_lengths *lengths, const tk_runs *runs, tk_file_order *order,
                                   const tk_options *options, tk_error *error);

/* Measures the begins of the next batch of the merged runs, and fills in `ties->pairs`. */
tracekit_status tk_lengths_apply(tk_lengths *lengths, tk_batch *batch, tk_ties *ties,
                                 tk_error *error);

static inline void tk_lengths_rewind(tk_lengths *lengths)
{
    lengths->begin_count = lengths->end_count = 0;
}

void tk_lengths_free(tk_lengths *lengths);

#endif
