#include "analysis/stats/totals.h"

/* Up to this depth, searching a track for a group is faster than keeping a table. */
enum {
    SEARCHED_DEPTH = 12
};

static inline tk_timed_span *span_of(tk_slice *slice)
{
    return TK_DATA(tk_timed_span, slice);
}

static uint64_t table_key(tk_slice *slice)
{
    uint64_t group = span_of(slice)->group->index;
    return slice->is_async ? tk_hash_pair(slice->track, group)
                           : (uint64_t)slice->thread->number << 32 | group;
}

static tk_recursion *recursion_of(tk_totals *times, tk_slice *slice)
{
    tk_timed_span *span = span_of(slice);
    if (!span->recursion && (span->recursion = tk_pool_take(&times->pool)))
        *span->recursion = (tk_recursion){slice->start, 1, false};
    times->failed |= !span->recursion;
    return span->recursion;
}

static tk_recursion *look_up_recursion(tk_totals *times, tk_slice *slice)
{
    for (tk_slice *at = tk_parent_of(slice); at && !span_of(at)->is_listed; at = tk_parent_of(at)) {
        span_of(at)->is_listed = true;
        tk_recursion *recursion = recursion_of(times, at);
        if (!recursion || recursion->is_listed)
            continue;
        tk_recursion **entry = tk_word_map_get(&times->recursions, table_key(at), NULL);
        if (entry)
            *entry = recursion;
        recursion->is_listed = entry;
        times->failed |= !entry;
    }
    tk_recursion *const *found = tk_word_map_find(&times->recursions, table_key(slice));
    return found ? *found : NULL;
}

TK_ALWAYS_INLINE tk_recursion *find_recursion(tk_totals *times, tk_slice *slice)
{
    int left = slice->depth > SEARCHED_DEPTH + 1 ? 1 : SEARCHED_DEPTH + 1;
    for (tk_slice *at = tk_parent_of(slice); at; at = tk_parent_of(at)) {
        if (span_of(at)->group == span_of(slice)->group)
            return recursion_of(times, at);
        if (--left == 0)
            return look_up_recursion(times, slice);
    }
    return NULL;
}

void tk_totals_open(tk_totals *times, tk_slice *slice, tk_group *group,
                    const tk_thread_label *thread, bool has_frame)
{
    tk_slice *parent = tk_parent_of(slice);
    tk_timed_span *span = span_of(slice);
    *span = (tk_timed_span){.group = group, .thread = thread};
    tk_self_time_start(slice);
    if ((span->recursion = find_recursion(times, slice)))
        span->recursion->open++;
    if (TK_UNLIKELY(times->stacks) && has_frame) {
        span->frame = tk_stacks_enter(times->stacks, parent ? span_of(parent)->frame : 0, group);
        times->failed |= !span->frame;
    }
}

TK_ALWAYS_INLINE void count_length(tk_totals *times, tk_slice *slice, int64_t length)
{
    tk_group *group = span_of(slice)->group;
    bool first = group->lengths.count == 0;
    if (TK_UNLIKELY(length >= group->max) &&
        (first || length > group->max || slice->start < group->max_start)) {
        group->max = length;
        group->max_start = slice->start;
        group->max_thread = span_of(slice)->thread;
    }
    group->min = first ? length : TK_MIN(group->min, length);
    group->sum = tk_add_clamped(group->sum, length);
    group->async_count += slice->is_async;
    if (TK_UNLIKELY(!tk_histogram_add(&group->lengths, (uint64_t)length, &times->histogram_bytes)))
        times->failed = true;
}

void tk_totals_close(void *context, tk_slice *slice, int64_t now, bool was_innermost)
{
    tk_totals *times = context;
    tk_timed_span *span = span_of(slice);
    tk_span_times own = tk_self_time_stop(slice, now, was_innermost);
    span->group->self = tk_add_clamped(span->group->self, own.self);
    if (TK_UNLIKELY(span->frame)) {
        tk_stack_frame *frame = &times->stacks->frames.items[span->frame];
        frame->self = tk_add_clamped(frame->self, own.self);
    }
    int64_t length = own.length;
    count_length(times, slice, length);
    span->group->unfinished += own.is_unfinished;
    tk_recursion *recursion = span->recursion;
    if (recursion && --recursion->open)
        return;
    if (recursion) {
        length = TK_MAX(tk_subtract_clamped(own.end, recursion->start), 0);
        void *entry =
            recursion->is_listed ? tk_word_map_find(&times->recursions, table_key(slice)) : NULL;
        if (entry)
            tk_word_map_remove(&times->recursions, entry);
        tk_pool_release(&times->pool, recursion);
    }
    span->group->total = tk_add_clamped(span->group->total, length);
}
