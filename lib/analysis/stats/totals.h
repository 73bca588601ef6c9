/*
 * Adds the times of the timeline's spans to their groups.
 *
 * A span inside another of its group adds nothing to the group's total. It adds its CPU time only
 * if none of those around it has one.
 */
#ifndef TK_ANALYSIS_STATS_TOTALS_H
#define TK_ANALYSIS_STATS_TOTALS_H

#include "analysis/stats/self_time.h"
#include "analysis/stats/stacks.h"

/* The spans of one group that are open on a track together. They add to its total once. */
typedef struct tk_recursion {
    int64_t start;
    uint64_t open;
    bool is_listed;
    int64_t cpu; /* of those that have closed */
} tk_recursion;

/* The stats' data in a slice. */
typedef struct tk_timed_span {
    tk_span_clock clock;
    tk_group *group;
    const tk_thread_label *thread;
    tk_recursion *recursion; /* NULL while no other span of its group is open with it */
    int64_t cpu;             /* or TK_NO_CPU_TIME; after its close, what it added to its group */
    int64_t cpu_at_begin;    /* the clock of its thread */
    int64_t cpu_before;      /* that of its recursion, at its start */
    uint32_t frame;          /* its stack of groups, or 0 */
    bool is_listed;          /* in the table of recursions */
    bool is_outermost;       /* of its group on its track */
} tk_timed_span;

/* A failed allocation sets `failed`, and leaves all fit to be freed. */
typedef struct tk_totals {
    tk_pool pool;
    tk_word_map recursions; /* where tracks are too deep to search: by track and group */
    size_t histogram_bytes;
    tk_stacks *stacks; /* may be NULL */
    tk_arena *arena;
    bool failed;
} tk_totals;

static inline tk_timed_span *tk_timed(const tk_slice *slice)
{
    return TK_DATA(tk_timed_span, slice);
}

/* The slow paths of the calls below. Those take as constants what their caller knows. */
tk_recursion *tk_recursion_of(tk_totals *times, tk_slice *slice);
tk_recursion *tk_look_up_recursion(tk_totals *times, tk_slice *slice);
void tk_totals_end_recursion(tk_totals *times, tk_slice *slice);
void tk_count_late_cpu_time(const tk_timed_span *span, int64_t cpu);

TK_ALWAYS_INLINE tk_recursion *tk_find_recursion(tk_totals *times, tk_slice *slice, bool is_async)
{
    /* Up to this depth, searching a track for a group is faster than keeping a table. */
    const uint32_t searched_depth = 12;
    const tk_group *group = tk_timed(slice)->group;
    uint32_t left = slice->depth > searched_depth + 1 ? 1 : searched_depth + 1;
    for (tk_slice *at = tk_parent_of(slice, is_async); at; at = tk_parent_of(at, is_async)) {
        if (tk_timed(at)->group == group)
            return tk_timed(at)->recursion ? tk_timed(at)->recursion : tk_recursion_of(times, at);
        if (--left == 0)
            return tk_look_up_recursion(times, slice);
    }
    return NULL;
}

/* For a slice that the timeline has just opened. */
TK_ALWAYS_INLINE void tk_totals_open(tk_totals *times, tk_slice *slice, tk_group *group,
                                     const tk_thread_label *thread, bool has_frame, bool is_async)
{
    tk_timed_span *span = tk_timed(slice);
    span->group = group;
    span->thread = thread;
    span->cpu = TK_NO_CPU_TIME;
    span->frame = 0;
    span->is_listed = false;
    tk_self_time_start(slice, is_async);
    span->recursion = tk_find_recursion(times, slice, is_async);
    span->is_outermost = !span->recursion;
    if (span->recursion) {
        span->recursion->open++;
        span->cpu_before = span->recursion->cpu;
    } else if (!tk_concurrency_start(&(is_async ? group->in_table : group)->concurrency,
                                     slice->start, slice->end, is_async, times->arena)) {
        times->failed = true;
    }
    if (TK_UNLIKELY(times->stacks) && has_frame) {
        const tk_slice *parent = tk_parent_of(slice, is_async);
        span->frame = tk_stacks_enter(times->stacks, parent ? tk_timed(parent)->frame : 0, group);
        times->failed |= !span->frame;
    }
}

/* A span's CPU time takes the place of that of the spans of its group inside it. */
TK_ALWAYS_INLINE void tk_count_cpu_time(const tk_timed_span *span)
{
    span->group->cpu_count++;
    if (span->recursion)
        span->recursion->cpu = tk_add_clamped(span->is_outermost ? 0 : span->cpu_before, span->cpu);
    else
        span->group->cpu = tk_add_clamped(span->group->cpu, span->cpu);
}

/* For the end of a span on a thread, which comes before or after its close. */
TK_ALWAYS_INLINE void tk_totals_end(tk_slice *slice, const tk_event *end)
{
    tk_timed_span *span = tk_timed(slice);
    if (span->is_outermost && !slice->is_measured)
        tk_concurrency_stop(&span->group->concurrency, end->time, false);
    if (TK_LIKELY(!end->field_count))
        return;
    int64_t cpu = tk_cpu_between(span->cpu_at_begin, tk_cpu_reading(end));
    if (slice->is_nested)
        span->cpu = cpu;
    else
        tk_count_late_cpu_time(span, cpu);
}

TK_ALWAYS_INLINE void tk_count_length(tk_totals *times, tk_slice *slice, int64_t length)
{
    tk_group *group = tk_timed(slice)->group;
    bool first = group->lengths.count == 0;
    if (TK_UNLIKELY(length >= group->max) &&
        (first || length > group->max || slice->start < group->max_start)) {
        group->max = length;
        group->max_start = slice->start;
        group->max_thread = tk_timed(slice)->thread;
    }
    group->min = first ? length : TK_MIN(group->min, length);
    group->sum = tk_add_clamped(group->sum, length);
    if (TK_UNLIKELY(!tk_histogram_add(&group->lengths, (uint64_t)length, &times->histogram_bytes)))
        times->failed = true;
}

/* See tk_self_time_stop. */
TK_ALWAYS_INLINE void tk_totals_close(tk_totals *times, tk_slice *slice, int64_t now,
                                      bool was_innermost, bool is_async)
{
    const tk_timed_span *span = tk_timed(slice);
    tk_group *group = span->group;
    tk_span_times own = tk_self_time_stop(slice, now, was_innermost, is_async);
    group->self = tk_add_clamped(group->self, own.self);
    if (TK_UNLIKELY(span->frame)) {
        tk_stack_frame *frame = &times->stacks->frames.items[span->frame];
        frame->self = tk_add_clamped(frame->self, own.self);
    }
    group->async_count += is_async;
    if (TK_UNLIKELY(own.is_unfinished))
        group->unfinished++;
    tk_count_length(times, slice, own.length);
    if (span->cpu >= 0)
        tk_count_cpu_time(span);
    if (span->recursion) {
        if (--span->recursion->open)
            return;
        own.length = TK_MAX(tk_subtract_clamped(own.end, span->recursion->start), 0);
        tk_totals_end_recursion(times, slice);
    }
    group->total = tk_add_clamped(group->total, own.length);
    if (is_async)
        tk_concurrency_stop(&group->in_table->concurrency, own.end, true);
}

/* The same as a tk_span_closer. */
void tk_totals_close_any(void *context, tk_slice *slice, int64_t now, bool was_innermost);

#endif
