/* Feeding the timeline. The common cases are inline, so that unused features cost nothing. */
#ifndef TK_TIMELINE_STEP_H
#define TK_TIMELINE_STEP_H

#include "timeline/timeline.h"

/* The slow paths of the calls below. */
tk_thread *tk_timeline_add_thread(tk_timeline *timeline, tk_thread *thread, const tk_event *event,
                                  unsigned features);
bool tk_timeline_keep_labels(tk_timeline *timeline, tk_slice *slice, const tk_event *begin);
bool tk_timeline_index(tk_timeline *timeline, tk_slice *begin);
bool tk_timeline_find_begin(tk_timeline *timeline, const tk_event *end, tk_step *step);
void tk_timeline_pass_over(tk_timeline *timeline, const tk_slice *closed, int64_t time,
                           bool spares_ties);
bool tk_timeline_open_async(tk_timeline *timeline, const tk_event *begin, tk_step *step,
                            bool keeps_labels);
bool tk_timeline_find_async(tk_timeline *timeline, const tk_event *event, tk_step *step);
void tk_timeline_close_async(tk_timeline *timeline, tk_slice *span, int64_t time);
bool tk_timeline_block_lane(tk_timeline *timeline, const tk_slice *outlasted);
bool tk_timeline_choose_lane(tk_timeline *timeline, tk_step *step, bool yields);
void tk_timeline_free_lane(const tk_slice *closed);
bool tk_timeline_add_flow(tk_timeline *timeline, const tk_event *event, tk_step *step,
                          unsigned features);
void tk_timeline_take_waiting(tk_timeline *timeline, tk_step *step);

TK_ALWAYS_INLINE uint64_t tk_name_hash(tk_str name)
{
    return name.size ? tk_hash_bytes(name.data, name.size, 0) | 1 : 0;
}

/* The event's thread, or NULL if there is no memory. */
TK_ALWAYS_INLINE tk_thread *tk_timeline_thread(tk_timeline *timeline, const tk_event *event,
                                               unsigned features)
{
    tk_thread *thread = tk_thread_of(&timeline->threads, event);
    return TK_LIKELY(thread && thread->number)
               ? thread
               : tk_timeline_add_thread(timeline, thread, event, features);
}

/* Takes the innermost slice off the thread's nest, and returns it. */
TK_ALWAYS_INLINE tk_slice *tk_timeline_leave(tk_timeline *timeline, tk_thread *thread)
{
    tk_slice *slice = thread->nest;
    thread->nest = slice->parent;
    slice->is_nested = false;
    if (TK_LIKELY(!slice->is_open))
        tk_pool_release(&timeline->slices, slice);
    return slice;
}

/* The end of a span as far as nesting goes. An unmeasured begin is taken to outlast nothing. */
TK_ALWAYS_INLINE int64_t tk_nesting_end(const tk_event *event, tk_role role)
{
    bool has_length = role == TK_ROLE_COMPLETE || (event->flags & TK_MEASURED);
    return has_length ? tk_span_end(event) : event->time;
}

/*
 * Whether the innermost slice cannot be the parent of one from `start` to `end`. A step leaves such
 * slices; a caller that must see them go can do so before it.
 */
TK_ALWAYS_INLINE bool tk_must_leave(const tk_thread *thread, int64_t start, int64_t end)
{
    const tk_slice *top = thread->nest;
    if (!top || top->end == TK_NEVER_ENDS)
        return false;
    /* Until its end has come, a begin still holds what takes no time, as it does unmeasured. */
    return top->end < end || (top->end <= start && (!top->is_open || top->is_passed_over));
}

/* The slice that started last of those that hold this time, which may be its end; or NULL. */
static inline tk_slice *tk_timeline_around(tk_timeline *timeline, tk_thread *thread, int64_t time)
{
    while (thread->nest && thread->nest->end < time)
        tk_timeline_leave(timeline, thread);
    return thread->nest;
}

/* A slice that is on no stack, or NULL if there is no memory. */
TK_ALWAYS_INLINE tk_slice *tk_timeline_new_slice(tk_timeline *timeline, tk_thread *thread,
                                                 int64_t start, int64_t end)
{
    tk_slice *slice = tk_pool_take(&timeline->slices);
    if (TK_UNLIKELY(!slice))
        return NULL;
    slice->thread = thread;
    slice->start = start;
    slice->end = end;
    slice->ordinal = ++timeline->slice_count;
    slice->lane = 0;
    slice->is_open = slice->is_async = slice->is_measured = slice->is_passed_over = false;
    return slice;
}

TK_ALWAYS_INLINE void tk_push_begin(tk_slice **top, tk_slice *begin)
{
    begin->above = NULL;
    begin->below = *top;
    if (*top)
        (*top)->above = begin;
    *top = begin;
}

TK_ALWAYS_INLINE void tk_unlink_begin(tk_slice **top, const tk_slice *begin)
{
    *(begin->above ? &begin->above->below : top) = begin->below;
    if (begin->below)
        begin->below->above = begin->above;
}

TK_ALWAYS_INLINE bool tk_timeline_nest(tk_timeline *timeline, const tk_event *event, tk_role role,
                                       tk_step *step, unsigned features)
{
    tk_thread *thread = step->thread;
    tk_slice *slice = step->slice;
    int64_t end = tk_nesting_end(event, role);
    while (tk_must_leave(thread, event->time, end)) {
        tk_slice *left = tk_timeline_leave(timeline, thread);
        if (TK_LIKELY(left->end <= event->time))
            continue;
        step->oddities |= TK_OVERLAPS;
        step->other = left;
        timeline->needs_sort |= (features & TK_CHECK_ORDER) && left->start == event->time;
        if ((features & TK_LANES) && !tk_timeline_block_lane(timeline, left))
            return false;
    }
    tk_slice *parent = thread->nest;
    thread->nest = slice;
    slice->is_nested = true;
    slice->parent = parent;
    slice->children_end = INT64_MIN;
    slice->depth = parent ? parent->depth + 1 : 1;
    if (parent)
        parent->children_end = TK_MAX(parent->children_end, end);
    if (!(features & TK_LANES))
        return true;
    slice->lane_depth = (uint16_t)slice->depth;
    bool yields = event->flags & TK_YIELDS;
    return TK_LIKELY(!thread->lanes && slice->depth <= TK_DEEPEST_SHOWN && !yields) ||
           tk_timeline_choose_lane(timeline, step, yields);
}

TK_ALWAYS_INLINE bool tk_timeline_pair_begin(tk_timeline *timeline, const tk_event *event,
                                             tk_slice *begin, unsigned features)
{
    begin->is_open = true;
    begin->is_measured = event->flags & TK_MEASURED;
    begin->is_passed_over = event->flags & TK_PASSED_OVER;
    begin->name =
        (features & TK_TRUST_ORDER) && !begin->is_measured ? 0 : tk_name_hash(event->name);

    if (TK_LIKELY(!begin->is_passed_over))
        tk_push_begin(&begin->thread->begins, begin);
    return TK_LIKELY(!timeline->is_indexed) || tk_timeline_index(timeline, begin);
}

/* A begin, a complete event, or an instant on a thread. */
TK_ALWAYS_INLINE bool tk_timeline_open(tk_timeline *timeline, const tk_event *event, tk_role role,
                                       tk_step *step, unsigned features)
{
    tk_thread *thread = step->thread;
    bool is_span = role != TK_ROLE_INSTANT;
    if (features & TK_FLOWS) {
        thread->last_start = is_span ? event->time : thread->last_start;
        thread->last_end = INT64_MIN;
        if (TK_UNLIKELY(thread->waiting))
            tk_timeline_take_waiting(timeline, step);
    }
    bool pairs = (features & TK_PAIRS) && role == TK_ROLE_BEGIN;
    if (!pairs && !(features & TK_NESTING))
        return true;
    step->slice = tk_timeline_new_slice(timeline, thread, event->time,
                                        is_span ? tk_span_end(event) : event->time);
    return TK_LIKELY(step->slice) &&
           (!(features & TK_SPAN_LABELS) ||
            tk_timeline_keep_labels(timeline, step->slice, event)) &&
           (!pairs || tk_timeline_pair_begin(timeline, event, step->slice, features)) &&
           (!(features & TK_NESTING) || tk_timeline_nest(timeline, event, role, step, features));
}

/* Closes an open begin of a thread. */
TK_ALWAYS_INLINE void tk_timeline_close(tk_timeline *timeline, tk_slice *begin, int64_t time,
                                        unsigned features)
{
    if (TK_LIKELY(!begin->is_passed_over))
        tk_unlink_begin(&begin->thread->begins, begin);
    if ((features & TK_NESTING) && !begin->is_measured) {
        timeline->needs_sort |= begin->is_passed_over || begin->children_end > time ||
                                (begin->parent && begin->parent->end < time);
        if ((features & TK_LANES) && TK_UNLIKELY(begin->lane))
            tk_timeline_free_lane(begin);
    }
    begin->is_open = begin->is_passed_over = false;
    begin->end = time;
    if (!(features & TK_NESTING) || !begin->is_nested)
        tk_pool_release(&timeline->slices, begin);
}

TK_ALWAYS_INLINE bool tk_timeline_end(tk_timeline *timeline, const tk_event *end, tk_step *step,
                                      unsigned features)
{
    tk_thread *thread = step->thread;
    tk_slice *top = step->slice = thread->begins;
    bool is_trusted = (features & TK_TRUST_ORDER) && top && !top->is_measured;
    if (!is_trusted &&
        TK_UNLIKELY(!top || (top->is_measured && top->end != end->time) ||
                    (end->name.size && (tk_name_hash(end->name) != top->name ||
                                        top->ordinal < thread->newest_passed_over)))) {
        if (!tk_timeline_find_begin(timeline, end, step))
            return false;
        if (!step->slice)
            return true;
        tk_timeline_pass_over(timeline, step->slice, end->time, false);
    }
    if (features & TK_FLOWS)
        thread->last_end = end->time;
    tk_timeline_close(timeline, step->slice, end->time, features);
    return true;
}

/*
 * Sets `needs_sort` unless each thread's events are in a sort's order, and those that link threads
 * are in time order.
 */
TK_ALWAYS_INLINE void tk_timeline_check_order(tk_timeline *timeline, const tk_event *event,
                                              tk_role role, const tk_step *step, unsigned features)
{
    if (tk_is_async_role(role) || ((features & TK_FLOWS) && step->flow)) {
        timeline->needs_sort |= event->time < timeline->latest_link;
        timeline->latest_link = event->time;
    }
    tk_thread *thread = step->thread;
    bool is_span = role >= TK_ROLE_COMPLETE && role <= TK_ROLE_END;
    bool binds = role == TK_ROLE_INSTANT || role == TK_ROLE_FLOW;
    if (!is_span && !(binds && (features & TK_FLOWS)))
        return;
    if (TK_UNLIKELY(event->time <= thread->latest))
        timeline->needs_sort |= event->time < thread->latest || (is_span && thread->is_past_spans);
    thread->latest = event->time;
    thread->is_past_spans = !is_span;
}

TK_ALWAYS_INLINE bool tk_timeline_dispatch(tk_timeline *timeline, const tk_event *event,
                                           tk_role role, tk_step *step, unsigned features)
{
    if (role == TK_ROLE_COMPLETE || role == TK_ROLE_BEGIN ||
        (role == TK_ROLE_INSTANT && (features & TK_FLOWS) && tk_is_on_thread(event)))
        return tk_timeline_open(timeline, event, role, step, features);
    if (role == TK_ROLE_END)
        return !(features & TK_PAIRS) || tk_timeline_end(timeline, event, step, features);
    if (role == TK_ROLE_METADATA)
        return !(features & TK_NAMES) || tk_timeline_take_name(timeline, step->thread, event);
    if (!(features & TK_ASYNC) || !tk_is_async_role(role))
        return true;
    if (role == TK_ROLE_ASYNC_BEGIN)
        return tk_timeline_open_async(timeline, event, step, features & TK_ASYNC_LABELS);
    if (!tk_timeline_find_async(timeline, event, step))
        return false;
    if (step->slice && role == TK_ROLE_ASYNC_END)
        tk_timeline_close_async(timeline, step->slice, event->time);
    return true;
}

/* For a caller that has found the event's role and thread itself. */
TK_ALWAYS_INLINE bool tk_timeline_step_on(tk_timeline *timeline, const tk_event *event,
                                          tk_role role, tk_thread *thread, tk_step *step,
                                          unsigned features)
{
    step->role = role;
    step->oddities = 0;
    step->thread = thread;
    step->slice = NULL;
    step->flow = NULL;
    step->arrived = NULL;
    if (TK_UNLIKELY(!tk_timeline_dispatch(timeline, event, role, step, features)))
        return false;
    bool may_be_in_flow =
        role == TK_ROLE_FLOW || (role != TK_ROLE_END && role != TK_ROLE_ALONE &&
                                 event->field_count > 1 && TK_FIELD(event, "bind_id"));
    if ((features & TK_FLOWS) && may_be_in_flow &&
        !tk_timeline_add_flow(timeline, event, step, features))
        return false;
    if (features & TK_CHECK_ORDER)
        tk_timeline_check_order(timeline, event, role, step, features);
    return true;
}

/* Takes the next event. `features` are the same throughout a pass. False if there is no memory. */
TK_ALWAYS_INLINE bool tk_timeline_step(tk_timeline *timeline, const tk_event *event, tk_step *step,
                                       unsigned features)
{
    tk_role role = tk_role_of(event);
    tk_thread *thread = NULL;
    if (TK_LIKELY(role != TK_ROLE_MEMBER) &&
        TK_UNLIKELY(!(thread = tk_timeline_thread(timeline, event, features))))
        return false;
    return tk_timeline_step_on(timeline, event, role, thread, step, features);
}

#endif
