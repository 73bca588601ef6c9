/*
 * Which flow events belong together, whatever slices they bind to.
 *
 * Where an id is open several times over, the nth end belongs to the nth start, and the starts of
 * its own process come first. An end that finds its flow ended fans out from the same point.
 */
#ifndef TK_TIMELINE_FLOWS_H
#define TK_TIMELINE_FLOWS_H

#include "base/pool.h"
#include "base/word_map.h"
#include "model/ahead.h"
#include "timeline/links.h"
#include "timeline/role.h"

enum {
    TK_FLOWS_IN_CACHE = 8192 /* points */
};

typedef enum tk_id_reuse {
    TK_ID_IS_NEW,
    TK_ID_HAS_ENDED,
    TK_ID_IS_OPEN_ELSEWHERE, /* in other processes only */
    TK_ID_IS_OPEN
} tk_id_reuse;

/* A start, step or end of a flow. Points are numbered from 1 as they come, and 0 is none. */
typedef struct tk_flow_point {
    char phase;        /* 's', 't' or 'f' */
    bool waits;        /* for its thread's next slice */
    bool fans_out;     /* an earlier arrow has ended its flow */
    tk_id_reuse reuse; /* of a start */
    tk_link link;
    uint64_t number;
    uint64_t from;   /* the point that its arrow comes from */
    uint64_t early;  /* of a start: a lone step or end before it, as where clocks disagree */
    uint64_t new_id; /* one that its flow shares with no other; 0 if its own will do */
} tk_flow_point;

/* Start with tk_flows_init. */
typedef struct tk_flows {
    size_t most_ended;    /* older flows are forgotten, and can no longer fan out; 0 for all */
    size_t most_open;     /* likewise, for a caller that can do without */
    bool ends_free_ids;   /* a flow that starts after such an end needs no new id */
    bool parts_fan_outs;  /* each further arrow gets a new id */
    tk_word_map open;     /* by key: the queue of its open flows */
    tk_word_map ended[2]; /* by key: the last point of its latest flow; the newer map first */
    tk_word_map new_ids;  /* by key, for those in `ended` that had one */
    tk_pool pool;
    uint64_t count;
} tk_flows;

void tk_flows_init(tk_flows *flows, tk_budget *budget);

/* Completes a point, given its phase, link and `waits`. False if there is no memory. */
bool tk_flows_add(tk_flows *flows, tk_flow_point *point, tk_id pid);

/* The slow path of the next call. */
void tk_flows_prefetch(const tk_flows *flows, const tk_event *flow);

/* For a loop over a batch, at each event. `left` counts that one too. */
TK_ALWAYS_INLINE void tk_expect_later_flows(const tk_flows *flows, const tk_event *event,
                                            size_t left)
{
    if (TK_UNLIKELY(flows->count > TK_FLOWS_IN_CACHE) && left > TK_EVENTS_AHEAD &&
        tk_role_of(event + TK_EVENTS_AHEAD) == TK_ROLE_FLOW)
        tk_flows_prefetch(flows, event + TK_EVENTS_AHEAD);
}

/* Leaves them empty and ready for use. */
void tk_flows_free(tk_flows *flows);

#endif
