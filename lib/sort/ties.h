/*
 * Ordering the spans of one time: ends of earlier spans, innermost first, then spans from the
 * outermost. No key can do that, since it takes lengths, and halves of length 0 must stay in order.
 */
#ifndef TK_SORT_TIES_H
#define TK_SORT_TIES_H

#include "base/word_map.h"
#include "model/batch.h"
#include "sort/key.h"

enum {
    /* Events of one time are ordered together up to about this many; the rest go by their keys. */
    TK_MOST_TIED_SPANS = 16384,
    TK_MOST_SEARCHED_TIES = 1024 /* for the place of a flow event */
};

/* What is known of the span of a begin or an end. */
typedef struct tk_pair {
    int64_t length;
    uint64_t partner; /* the number of its other half among the ends or begins; 0 for none */
} tk_pair;

/* Keys of the halves that come later on a track: the least, and that of the next of length 0. */
typedef struct tk_following {
    tk_sort_key first;
    tk_sort_key empty;
} tk_following;

/* An event's index in the batch, and that of the half which it moves with, or its own again. */
typedef struct tk_tied {
    size_t at;
    size_t leader;
} tk_tied;

/* Start with TK_TIES_INIT. */
typedef struct tk_ties {
    tk_word_map children_first; /* by tk_thread_hash */
    TK_ARRAY(tk_pair) pairs;    /* for each event of the batch; none if there are no lengths */
    bool has_async;             /* `pairs` covers async spans too */
    bool is_mixed;     /* else complete events stay after begins and ends, as keys put them */
    bool places_flows; /* some were written before an end of their time, and bind to its span */
    tk_word_map following;
    TK_ARRAY(tk_sort_key) keys;
    TK_ARRAY(tk_event) events;
    TK_ARRAY(tk_tied) places;
} tk_ties;

#define TK_TIES_INIT                                                                               \
    ((tk_ties){.children_first = TK_WORD_SET, .following = TK_WORD_MAP_OF(tk_following)})

/* The batch is in key order. False if there is no memory. */
bool tk_order_ties(tk_ties *ties, tk_batch *batch);

/* Moves an event with its key. Those in between close the gap. */
void tk_move_tied_event(tk_batch *batch, size_t from, size_t to);

void tk_ties_free(tk_ties *ties);

#endif
