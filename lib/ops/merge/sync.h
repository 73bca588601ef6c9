/* Relating the inputs' clocks by their clock-sync events. */
#ifndef TK_OPS_MERGE_SYNC_H
#define TK_OPS_MERGE_SYNC_H

#include "base/error.h"
#include "model/event.h"
#include "ops/merge/input.h"

/* The moment of one sync id on an input's clock. */
typedef struct tk_sync_point {
    uint64_t id; /* a hash */
    size_t input;
    int64_t time;
    int64_t uncertainty; /* the round trip, for the side that issued it */
} tk_sync_point;

/* All zeros is empty; free(points.items) releases it. */
typedef TK_ARRAY(tk_sync_point) tk_sync_points;

/* Takes note of a timed event of phase 'c', from the input called `name`. */
tracekit_status tk_sync_note(tk_sync_points *points, const tk_event *event, size_t input,
                             const char *name, tk_error *error);

/* Sets each input's shift, of which the least is 0. Reorders the points. */
tracekit_status tk_sync_align(tk_sync_points *points, tk_merge_inputs *inputs, tk_error *error);

#endif
