/*
 * The self time and CPU time of the timeline's spans.
 *
 * Each moment of a thread or an async track is self time of the span that started last.
 */
#ifndef TK_ANALYSIS_STATS_SELF_TIME_H
#define TK_ANALYSIS_STATS_SELF_TIME_H

#include "timeline/step.h"

/* The first member of the caller's data in a slice. */
typedef struct tk_span_clock {
    int64_t since; /* its self time has been counted up to here */
    uint64_t self;
} tk_span_clock;

/* `is_async` is that of the slice, which hot loops know as a constant. */
static inline tk_slice *tk_parent_of(const tk_slice *slice, bool is_async)
{
    return is_async ? slice->below : slice->parent;
}

TK_ALWAYS_INLINE void tk_advance_clock(tk_slice *slice, int64_t time)
{
    tk_span_clock *clock = TK_DATA(tk_span_clock, slice);
    if (time > clock->since) {
        clock->self += (uint64_t)time - (uint64_t)clock->since;
        clock->since = time;
    }
}

/* For a slice that the timeline has just opened. */
TK_ALWAYS_INLINE void tk_self_time_start(tk_slice *slice, bool is_async)
{
    *TK_DATA(tk_span_clock, slice) = (tk_span_clock){.since = slice->start};
    if (tk_parent_of(slice, is_async))
        tk_advance_clock(tk_parent_of(slice, is_async), slice->start);
}

typedef struct tk_span_times {
    int64_t end;
    int64_t length;
    int64_t self;
    bool is_unfinished;
} tk_span_times;

/*
 * For one that has left its track at `now`, before its parent. Where it never ends, `now` is the
 * end of the trace. It has had no self time lately unless it `was_innermost`.
 */
TK_ALWAYS_INLINE tk_span_times tk_self_time_stop(tk_slice *slice, int64_t now, bool was_innermost,
                                                 bool is_async)
{
    const tk_span_clock *clock = TK_DATA(tk_span_clock, slice);
    bool never_ends = slice->end == TK_NEVER_ENDS;
    int64_t end = never_ends ? TK_MAX(now, clock->since) : slice->end;
    if (TK_LIKELY(was_innermost)) {
        tk_advance_clock(slice, TK_MIN(end, now));
        if (tk_parent_of(slice, is_async))
            TK_DATA(tk_span_clock, tk_parent_of(slice, is_async))->since = clock->since;
    }
    /* Damage to a sealed file can put an end before its start. */
    return (tk_span_times){end, end > slice->start ? tk_subtract_clamped(end, slice->start) : 0,
                           (int64_t)TK_MIN(clock->self, (uint64_t)INT64_MAX),
                           never_ends || slice->is_passed_over};
}

/*
 * With TK_CHECK_ORDER, what self time needs beyond the timeline's own check: all threads' events in
 * one time order. `*latest` starts at INT64_MIN.
 */
TK_ALWAYS_INLINE void tk_check_time_order(tk_timeline *timeline, const tk_thread *thread,
                                          const tk_event *event, tk_role role, int64_t *latest)
{
    /* Producers that mix the two seldom keep their order to the end, so give up early. */
    bool is_mixed = role == TK_ROLE_COMPLETE && thread->begins;
    timeline->needs_sort |= is_mixed || event->time < *latest;
    *latest = event->time;
}

/* Before the step of a thread's span: each slice that must stop for it, and then NULL. */
TK_ALWAYS_INLINE tk_slice *tk_next_to_stop(tk_timeline *timeline, tk_thread *thread,
                                           const tk_event *event, tk_role role, unsigned features)
{
    if (!tk_must_leave(thread, event->time, tk_nesting_end(event, role)))
        return NULL;
    tk_slice *left = tk_timeline_leave(timeline, thread);
    timeline->needs_sort |=
        (features & TK_CHECK_ORDER) && left->start == event->time && left->end > event->time;
    return left;
}

/* A caller's function that calls tk_self_time_stop. */
typedef void (*tk_span_closer)(void *context, tk_slice *slice, int64_t now, bool was_innermost);

/* After the last event, closes every span that is left. False if there is no memory. */
bool tk_close_all_spans(tk_timeline *timeline, int64_t trace_end, tk_span_closer close,
                        void *context);

/* No CPU time is negative, so this and all below it stand for none. */
#define TK_NO_CPU_TIME INT64_C(-1)

/* The thread's CPU clock at a projected begin or end. */
TK_ALWAYS_INLINE int64_t tk_cpu_reading(const tk_event *half)
{
    return half->field_count ? half->fields[0].integer : TK_NO_CPU_TIME;
}

/* That of a projected complete event. One that a sort has made of a pair may have "tts" too. */
TK_ALWAYS_INLINE int64_t tk_cpu_time_of(const tk_event *complete)
{
    if (complete->field_count == 0)
        return TK_NO_CPU_TIME;
    const tk_arg *last = &complete->fields[complete->field_count - 1];
    return TK_STR_IS(last->key, "tts") ? TK_NO_CPU_TIME : last->integer;
}

/* The CPU time of a span with these readings at its begin and its end. */
TK_ALWAYS_INLINE int64_t tk_cpu_between(int64_t begin, int64_t end)
{
    return begin >= 0 && end >= 0 ? end - begin : TK_NO_CPU_TIME;
}

#endif
