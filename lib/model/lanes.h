/*
 * Laying one thread's spans out on lanes, so that those of each lane nest.
 *
 * Lane 0 is the thread itself. Spans must come as a sort gives them, and each takes the first lane
 * on which it nests.
 */
#ifndef TK_MODEL_LANES_H
#define TK_MODEL_LANES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "model/event.h"

enum {
    TK_MAX_LANES = 1024,    /* the last takes whatever fits nowhere, which bounds the search */
    TK_DEEPEST_SHOWN = 512, /* viewers drop deeper spans, so these go to the next lane */
};

/* Follows the name of a thread, or its tid, in the name of a further lane; it takes the number. */
#define TK_LANE_SUFFIX " (lane %u)"

typedef struct tk_lane_span {
    int64_t end;
    bool awaits_end; /* it is a begin, and leaves only with its end */
} tk_lane_span;

typedef TK_ARRAY(tk_lane_span) tk_lane;

/* All zeros is a thread without spans. */
typedef struct tk_lanes {
    TK_ARRAY(tk_lane) lanes;
    TK_ARRAY(uint16_t) begins; /* the lane of each open, measured begin */
} tk_lanes;

/*
 * Finds the lane of a complete event or a measured begin that lasts from `start` to `end`. Where
 * that is not 0, `*outlasted` (which may be NULL) is the end of the span on lane 0 that it
 * outlasts, or `end` if it is only too deep. False if there is no memory.
 */
bool tk_lanes_place(tk_lanes *lanes, int64_t start, int64_t end, bool is_begin, unsigned *lane,
                    int64_t *outlasted);

/* The lane of an end: that of the innermost begin placed, or 0 if there is none. */
unsigned tk_lanes_end(tk_lanes *lanes);

/* The first lane with a span that holds this time, which may be its end; else -1. */
int tk_lanes_holding(const tk_lanes *lanes, int64_t time);

void tk_lanes_free(tk_lanes *lanes);

#endif
