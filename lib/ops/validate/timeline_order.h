/*
 * Telling whether FXT's own order gives the findings that a sort would.
 *
 * It does while each thread's events are in the sort's order, async and flow events are in time
 * order, and begins nest with the complete events around them, so that their lengths do not matter.
 */
#ifndef TK_OPS_VALIDATE_TIMELINE_ORDER_H
#define TK_OPS_VALIDATE_TIMELINE_ORDER_H

#include "model/lanes.h"
#include "ops/validate/timeline.h"

TK_ALWAYS_INLINE bool tk_begin_or_end_is_in_order(const tk_timeline *timeline,
                                                  const tk_timeline_thread *thread,
                                                  const tk_event *event)
{
    if (event->phase == 'B' || !thread->begins)
        return true;
    const tk_open_begin *begin = tk_span_pool_at(&timeline->begins, thread->begins);
    return begin->earliest_end <= event->time && event->time <= begin->latest_end;
}

/* A sort would put it before a pair of length 0 that starts with it. */
TK_ALWAYS_INLINE bool tk_complete_is_in_order(const tk_timeline *timeline,
                                              const tk_timeline_thread *thread,
                                              const tk_event *event)
{
    if (thread->begins) {
        tk_open_begin *around = tk_span_pool_at(&timeline->begins, thread->begins);
        around->earliest_end = TK_MAX(around->earliest_end, tk_event_end(event));
    }
    return !thread->last_empty_end.offset || thread->last_empty_end.time != event->time;
}

/* Takes note of the event, before the timeline does. */
TK_ALWAYS_INLINE bool tk_is_in_timeline_order(tk_timeline *timeline, tk_timeline_thread *thread,
                                              const tk_event *event)
{
    char phase = event->phase;
    bool is_span = phase == 'X' || tk_is_begin_or_end(phase);
    if (!is_span && !tk_is_instant(phase)) {
        if (event->time < timeline->latest_link)
            return false;
        timeline->latest_link = event->time;
        if (!tk_is_flow(phase))
            return true;
    }
    tk_sort_key key = tk_key_of(phase, TK_HAS_TIME, event->time, event->duration, 0);
    if (tk_key_precedes(&key, &thread->latest))
        return false;
    thread->latest = key;
    if (!is_span)
        return true;
    return thread->nest.count + thread->cover.open_begins < TK_DEEPEST_SHOWN &&
           (phase == 'X' ? tk_complete_is_in_order(timeline, thread, event)
                         : tk_begin_or_end_is_in_order(timeline, thread, event));
}

#endif
