/*
 * Ordering begins and ends among the complete events of the same time.
 *
 * Keys put begins and ends first, which is wrong for a begin that is shorter than a complete event.
 * No key can do better, since a thread's begins and ends must also keep their order.
 */
#ifndef TK_SORT_TIES_H
#define TK_SORT_TIES_H

#include "model/batch.h"
#include "model/threads.h"
#include "sort/key.h"

/* Spans of one time are ordered together up to about this many; the rest follow by their keys. */
enum {
    TK_MOST_TIED_SPANS = 16384
};

/* All zeros at first. */
typedef struct tk_ties {
    tk_threads threads;
    uint64_t groups;
    TK_ARRAY(tk_sort_key) keys;
    TK_ARRAY(tk_event) events;
} tk_ties;

/* The batch is in key order, with its begins measured. False if there is no memory. */
bool tk_order_ties(tk_ties *ties, tk_batch *batch);

void tk_ties_free(tk_ties *ties);

#endif
