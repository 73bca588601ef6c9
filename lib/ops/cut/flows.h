/*
 * Which flows survive a cut. Their points are noted as the trace goes by, and joined once it is
 * known which slices remain.
 */
#ifndef TK_OPS_CUT_FLOWS_H
#define TK_OPS_CUT_FLOWS_H

#include "ops/cut/marks.h"
#include "timeline/step.h"

#define TK_NO_SLICE UINT64_MAX

/* Older flows that have ended are forgotten: a further end of one stays or goes by its slice. */
#define TK_MOST_ENDED_FLOWS (1 << 18)

/* A flow event, or a slice with a "bind_id". Points have the timeline's numbers. */
typedef struct tk_point {
    uint64_t ordinal; /* of its event */
    uint64_t slice;   /* the ordinal of the event that it stays or goes with */
    uint64_t key;     /* of its flow alone, whatever other flows are read with it */
    uint64_t from;
    int64_t time;
    tk_thread *thread;
    uint32_t run;  /* which unbroken run of its flow's remaining arrows it is in, from 0 */
    uint32_t runs; /* how many its flow has had so far */
    bool is_start; /* `from` is then an end that came too early for it, if any */
    bool is_carried;
    bool wanted; /* even where it has no arrow */
    bool stays;  /* as far as the caller knew when it was noted */
    uint8_t had; /* the TK_MARK_CUT bits for the arrows that it has in the input */
    uint8_t has; /* and for those that remain */
} tk_point;

typedef struct tk_flow_points {
    tk_paged_array points;
    uint64_t count;
    uint64_t cut; /* how many arrows tk_join_flows has cut */
} tk_flow_points;

static inline tk_point *tk_point_at(tk_flow_points *flows, uint64_t number)
{
    return TK_PAGED_AT(&flows->points, tk_point, number);
}

/*
 * Notes the flows of a step, whose slices have their event's ordinal at the start of their data.
 * Returns the event's own point for the caller to complete, or NULL.
 */
tk_point *tk_note_flows(tk_flow_points *flows, const tk_event *event, const tk_step *step,
                        uint64_t ordinal);

typedef struct tk_flow_rules {
    bool (*stays)(void *context, const tk_point *point);
    bool (*joins)(void *context, const tk_point *from, const tk_point *to); /* both stay */
    void *context;
} tk_flow_rules;

/* Marks what is cut, and the flows that need a new id. */
void tk_join_flows(tk_flow_points *flows, tk_flow_rules rules, tk_marks *marks);

/* Applies what that has marked for an event. False if it leaves nothing of it. */
bool tk_cut_flows(tk_event *event, tk_marks *marks, uint64_t ordinal, tk_arena *arena);

/* Takes from a slice with a "bind_id" the arrows that the TK_MARK_CUT bits name. */
void tk_cut_carried_flow(tk_event *event, unsigned mark);

#endif
