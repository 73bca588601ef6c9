/* The length of each begin's span, found in a pass of its own and kept in bounded memory. */
#ifndef TK_SORT_LENGTHS_H
#define TK_SORT_LENGTHS_H

#include "sort/runs.h"

typedef struct tk_lengths tk_lengths;

/* An end closes the innermost open begin of its thread. `*lengths` is set even on failure. */
tracekit_status tk_lengths_measure(const tk_runs *runs, size_t memory, const char *temp_dir,
                                   tk_lengths **lengths, tk_error *error);

/* Marks the begins of the next batch of the merged runs as measured. */
tracekit_status tk_lengths_apply(tk_lengths *lengths, tk_batch *batch, tk_error *error);

void tk_lengths_rewind(tk_lengths *lengths);
void tk_lengths_free(tk_lengths *lengths);

#endif
