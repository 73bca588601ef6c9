/*
 * Which arrows survive a cut. The points of all flows are noted as the trace goes by, and joined
 * once it is known which slices remain.
 */
#ifndef TK_OPS_CUT_ARROWS_H
#define TK_OPS_CUT_ARROWS_H

#include "model/links.h"
#include "ops/cut/marks.h"
#include "ops/cut/spans.h"

#define TK_NO_SLICE UINT64_MAX

/* A flow event; a slice with a "bind_id"; or an async step, which has a slice but no arrow. */
typedef struct tk_point {
    uint64_t ordinal;
    uint64_t slice; /* the ordinal of the event that it stands or falls with */
    uint64_t key;
    uint64_t twin; /* for a start, an end of its id that came too early: its index plus 1 */
    int64_t time;
    void *thread;  /* the caller's */
    uint32_t run;  /* which unbroken run of its flow's remaining arrows it is in, from 0 */
    uint32_t runs; /* how many its flow has had so far */
    char phase;    /* 's', 't' or 'f'; 0 for a step */
    bool bound;    /* by "bind_id" */
    bool waits;    /* for its thread's next slice; `slice` is then the next of `waiting` */
    bool wanted;   /* even where it has no arrow */
    bool stays;    /* as far as the caller knew when it was noted */
    uint8_t had;   /* the TK_MARK_CUT bits for the arrows that it has in the input */
    uint8_t has;   /* and for those that remain */
} tk_point;

/* What a thread's flow events attach to. All zeros is a new thread. */
typedef struct tk_anchors {
    tk_nest nest;
    uint64_t waiting; /* the latest point that waits for a slice: its index plus 1 */
    uint64_t instant; /* the latest instant: its ordinal plus 1 */
    int64_t instant_time;
} tk_anchors;

typedef struct tk_arrows {
    tk_ledger points;
    uint64_t count;
    uint64_t cut; /* how many arrows tk_arrows_join has cut */
} tk_arrows;

/* Each notes an event, and returns its point for the caller to complete before the next call. */
tk_point *tk_arrows_add_flow(tk_arrows *arrows, tk_spans *spans, tk_anchors *anchors,
                             const tk_event *flow, uint64_t ordinal);
tk_point *tk_arrows_add_step(tk_arrows *arrows, const tk_span *span, uint64_t ordinal);

/* Notes an event that is no flow event: it may carry an arrow, or be what one attaches to. */
void tk_arrows_add_slice(tk_arrows *arrows, tk_anchors *anchors, const tk_event *event,
                         uint64_t ordinal);

static inline bool tk_carries_arrow(const tk_event *event)
{
    tk_link link;
    return event->field_count > 1 && TK_FIELD(event, "bind_id") && tk_bound_flow(event, &link);
}

typedef struct tk_arrow_rules {
    bool (*stays)(void *context, const tk_point *point);
    bool (*joins)(void *context, const tk_point *from, const tk_point *to); /* both stay */
    void *context;
} tk_arrow_rules;

/* Marks what is cut, and the flows that need a new id. Errors are the owner's. */
tracekit_status tk_arrows_join(tk_arrows *arrows, tk_arrow_rules rules, tk_marks *marks,
                               tk_source *owner);

/* Applies what that has marked for an event. False if it leaves nothing of it. */
bool tk_cut_arrows(tk_event *event, tk_marks *marks, uint64_t ordinal, tk_arena *arena);

/* Takes from a slice with a "bind_id" the arrows that the TK_MARK_CUT bits name. */
void tk_cut_bound_arrows(tk_event *event, unsigned mark);

#endif
