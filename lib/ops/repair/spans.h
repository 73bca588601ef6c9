/* Balances each thread's begins and ends, and lays its slices out. */
#ifndef TK_OPS_REPAIR_SPANS_H
#define TK_OPS_REPAIR_SPANS_H

#include "ops/repair/lanes.h"
#include "ops/repair/pairs.h"

typedef struct tk_span_fixer {
    tk_changes *changes;
    tk_pairs *pairs;  /* NULL where pairs stay pairs */
    bool counts_ties; /* the viewers of the input keep its order at equal times */
    tk_lane_fixer lanes;
    tk_threads threads;
    size_t closed_threads;
    size_t bytes;
} tk_span_fixer;

void tk_span_fixer_init(tk_span_fixer *spans, tk_changes *changes, tk_renumberer *renumberer);

/*
 * Takes the timed events of the thread `ids` in order, with their new ids and times, and adds to
 * `out` what becomes of each; that may point into the event. False if there is no memory.
 */
bool tk_span_fixer_add(tk_span_fixer *spans, const tk_thread_ids *ids, tk_event *event,
                       tk_batch *out);

/* Adds ends for open spans until `out` is full or none is left. False if there is no memory. */
bool tk_span_fixer_close(tk_span_fixer *spans, int64_t time, tk_batch *out);

size_t tk_span_fixer_bytes(const tk_span_fixer *spans);

/* Frees all but `lanes.origins`, and can be repeated. */
void tk_span_fixer_free(tk_span_fixer *spans);

#endif
