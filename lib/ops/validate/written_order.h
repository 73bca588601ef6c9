/* Where viewers, which keep the order of the file at equal times, differ from the timeline. */
#ifndef TK_OPS_VALIDATE_WRITTEN_ORDER_H
#define TK_OPS_VALIDATE_WRITTEN_ORDER_H

#include "model/viewer.h"
#include "timeline/timeline.h"

/* A moment on a thread, and where the file has it. */
typedef struct tk_moment {
    int64_t time;
    uint64_t offset;
} tk_moment;

/* Of one thread. All zeros has seen nothing. */
typedef struct tk_written_order {
    tk_moment last_begin;
    tk_moment last_end; /* of a span that started earlier */
    tk_moment last_empty_end;
    tk_moment first_slice;   /* flows of this time and an earlier offset are in no slice */
    int64_t outlasted_start; /* the span on the thread that the latest overlap has outlasted */
    int64_t outlasted_end;
} tk_written_order;

/* The data of a slice starts with this. */
typedef struct tk_written_slice {
    uint64_t offset; /* the last in the file of it and the parents that start with it */
} tk_written_slice;

/* Whether the file has the event before the moment, though their times are equal. */
static inline bool tk_is_written_before(const tk_event *event, tk_moment moment)
{
    return event->time == moment.time && event->offset < moment.offset;
}

static inline void tk_note_written_end(tk_written_order *order, const tk_event *end,
                                       const tk_slice *closed)
{
    *(closed->start == end->time ? &order->last_empty_end : &order->last_end) =
        (tk_moment){end->time, end->offset};
}

/*
 * Takes a span or an instant. Returns the offset of the end or the parent that viewers need before
 * it and that the file has after it, or 0.
 */
TK_ALWAYS_INLINE uint64_t tk_note_written_slice(tk_written_order *order, const tk_event *event,
                                                tk_slice *slice, const tk_viewer *viewer)
{
    tk_slice *parent = slice->parent;
    bool keeps_place = viewer->keeps_tie_order || event->phase != 'X';
    uint64_t offset = keeps_place ? event->offset : 0;
    if (order->first_slice.time != event->time)
        order->first_slice = (tk_moment){event->time, parent ? 0 : offset};
    else if (offset < order->first_slice.offset)
        order->first_slice.offset = offset;
    if (event->phase == 'B')
        order->last_begin = (tk_moment){event->time, event->offset};
    uint64_t needed = 0;
    if (TK_UNLIKELY(parent && parent->start == event->time) && parent->end > slice->end)
        needed = TK_DATA(tk_written_slice, parent)->offset;
    *TK_DATA(tk_written_slice, slice) = (tk_written_slice){TK_MAX(needed, offset)};
    if (viewer->keeps_tie_order && tk_is_written_before(event, order->last_end))
        needed = order->last_end.offset;
    return keeps_place && slice->end > slice->start && needed > event->offset ? needed : 0;
}

/* Whether viewers bind a flow event that does not wait to the slice that the timeline does. */
static inline bool tk_viewers_bind_alike(const tk_written_order *order, const tk_event *flow,
                                         const tk_step *step, const tk_viewer *viewer)
{
    if (flow->phase == 'f' && !tk_flow_binds_enclosing(flow))
        return tk_is_written_before(flow, order->last_begin);
    if (viewer->keeps_tie_order && (tk_is_written_before(flow, order->last_end) ||
                                    tk_is_written_before(flow, order->last_empty_end)))
        return true;
    return step->slice && !(step->oddities & TK_FOLLOWS_END) &&
           !tk_is_written_before(flow, order->first_slice);
}

/* Whether viewers meet a flow's step or end before its start on another thread, unlike a sort. */
static inline bool tk_precedes_tied_start(const tk_event *event, const tk_step *step,
                                          const tk_thread *start_thread, tk_moment start,
                                          const tk_viewer *viewer)
{
    return !viewer->infers_flow_direction && start_thread != step->thread &&
           tk_is_written_before(event, start);
}

/* Whether viewers draw the flow that an event of this role carries in "bind_id". */
static inline bool tk_draws_carried_flow(tk_role role, const tk_viewer *viewer)
{
    if (role == TK_ROLE_INSTANT)
        return viewer->binds_flows_to_instants;
    return !tk_is_async_role(role) || viewer->binds_flows_to_async;
}

#endif
