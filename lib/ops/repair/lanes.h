/* Moves the slices that a thread cannot show to lanes: further threads that are named after it. */
#ifndef TK_OPS_REPAIR_LANES_H
#define TK_OPS_REPAIR_LANES_H

#include "model/lanes.h"
#include "ops/repair/renumber.h"

typedef struct tk_holder {
    int64_t end;
    int64_t tid; /* 0 for the thread itself */
} tk_holder;

/* All zeros but `ids` is a thread without slices. */
typedef struct tk_thread_lanes {
    const tk_thread_ids *ids;
    tk_lanes lanes;
    TK_ARRAY(int64_t) tids;      /* of lane 1 and up */
    TK_ARRAY(tk_holder) holders; /* the slices that a flow could attach to, the latest last */
} tk_thread_lanes;

typedef struct tk_lane_fixer {
    tk_changes *changes;
    tk_renumberer *renumberer;
    tk_word_map origins; /* by a lane's tid: the tk_thread_hash of the thread that it belongs to */
    size_t bytes;
    bool overflowed; /* there were too few lanes for some spans */
} tk_lane_fixer;

/*
 * Moves a complete event, a measured begin or an instant to its lane. The name of a new lane goes
 * to `out`. False if there is no memory.
 */
bool tk_lane_fixer_place(tk_lane_fixer *fixer, tk_thread_lanes *thread, tk_event *slice,
                         tk_batch *out);

/* Takes note of the end of the innermost begin that was placed. */
void tk_thread_lanes_end(tk_thread_lanes *thread, int64_t time);

/* Moves a flow event to the slice around it. */
void tk_thread_lanes_follow(tk_thread_lanes *thread, tk_event *flow);

void tk_thread_lanes_free(tk_thread_lanes *thread);

#endif
