#include "analysis/stats/concurrency.h"

#include <stdlib.h>

TK_ALWAYS_INLINE void count_kind(tk_overlap *overlap, tk_span_kind kind, int64_t elapsed,
                                 uint64_t extra)
{
    int64_t surplus;
    if (__builtin_mul_overflow(elapsed, extra, &surplus))
        surplus = INT64_MAX;
    overlap->surplus[kind] = tk_add_clamped(overlap->surplus[kind], surplus);
    overlap->peak[kind] = TK_MAX(overlap->peak[kind], overlap->running[kind]);
}

/* Only time that passes counts, so a span that starts as another ends does not overlap it. */
TK_ALWAYS_INLINE void count_until(tk_overlap *overlap, int64_t time)
{
    if (time <= overlap->now)
        return;
    int64_t elapsed = tk_subtract_clamped(time, overlap->now);
    overlap->now = time;
    const uint64_t *running = overlap->running;
    for (tk_span_kind kind = TK_THREAD_SPANS; kind < TK_ALL_SPANS; kind++) {
        if (running[kind] > 1)
            count_kind(overlap, kind, elapsed, running[kind] - 1);
    }
    if (TK_UNLIKELY(running[TK_THREAD_SPANS] && running[TK_ASYNC_SPANS]))
        count_kind(overlap, TK_ALL_SPANS, elapsed, 1);
}

/* Damage to a sealed file can stop a span that never started. */
TK_ALWAYS_INLINE void remove_one(tk_overlap *overlap, bool is_async)
{
    if (overlap->running[is_async]) {
        overlap->running[is_async]--;
        overlap->running[TK_ALL_SPANS]--;
    }
}

TK_ALWAYS_INLINE void advance(tk_overlap *overlap, int64_t time)
{
    while (overlap->ends.count && overlap->ends.items[0] <= time) {
        count_until(overlap, overlap->ends.items[0]);
        tk_min_heap_pop(&overlap->ends);
        remove_one(overlap, false);
    }
    count_until(overlap, time);
}

TK_ALWAYS_INLINE bool add_one(tk_overlap *overlap, int64_t end, bool is_async, tk_budget *budget)
{
    overlap->running[is_async]++;
    overlap->running[TK_ALL_SPANS]++;
    if (end == TK_NEVER_ENDS)
        return true;
    size_t before = overlap->ends.capacity;
    return tk_min_heap_push(&overlap->ends, end) &&
           (overlap->ends.capacity == before ||
            tk_budget_take(budget, (overlap->ends.capacity - before) * sizeof end));
}

bool tk_concurrency_join(tk_concurrency *group, int64_t start, int64_t end, bool is_async,
                         tk_arena *arena)
{
    if (!group->overlap && (group->overlap = tk_arena_take(arena, sizeof *group->overlap)))
        *group->overlap = (tk_overlap){0};
    tk_overlap *overlap = group->overlap;
    if (!overlap)
        return false;
    if (overlap->running[TK_ALL_SPANS]) {
        advance(overlap, start);
    } else {
        overlap->now = start;
        if (!add_one(overlap, group->busy_until, group->is_async, arena->budget))
            return false;
    }
    bool is_alone = overlap->running[TK_ALL_SPANS] == 0;
    group->busy_until = is_alone ? end : TK_NEVER_ENDS;
    group->is_async = is_async;
    return is_alone || add_one(overlap, end, is_async, arena->budget);
}

void tk_concurrency_leave(tk_concurrency *group, int64_t time, bool is_async)
{
    advance(group->overlap, time);
    remove_one(group->overlap, is_async);
    if (group->overlap->running[TK_ALL_SPANS] == 0)
        group->busy_until = time;
}

void tk_concurrency_finish(tk_concurrency *group, int64_t trace_end)
{
    tk_overlap *overlap = group->overlap;
    group->busy_until = INT64_MIN;
    if (overlap) {
        advance(overlap, trace_end);
        memset(overlap->running, 0, sizeof overlap->running);
        overlap->ends.count = 0;
    }
}

int64_t tk_concurrency_surplus(const tk_concurrency *group, tk_span_kind kind)
{
    int64_t surplus = 0;
    for (tk_span_kind part = 0; group->overlap && part < TK_SPAN_KINDS; part++) {
        if (kind == part || kind == TK_ALL_SPANS)
            surplus = tk_add_clamped(surplus, group->overlap->surplus[part]);
    }
    return surplus;
}

uint64_t tk_concurrency_peak(const tk_concurrency *group, tk_span_kind kind)
{
    uint64_t peak = 1;
    for (tk_span_kind part = 0; group->overlap && part < TK_SPAN_KINDS; part++) {
        if (kind == part || kind == TK_ALL_SPANS)
            peak = TK_MAX(peak, group->overlap->peak[part]);
    }
    return peak;
}

void tk_concurrency_free(tk_concurrency *group)
{
    if (group->overlap)
        free(group->overlap->ends.items);
}
