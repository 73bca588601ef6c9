#include "analysis/stats/totals.h"

static uint64_t table_key(tk_slice *slice)
{
    uint64_t group = tk_timed(slice)->group->index;
    return slice->is_async ? tk_hash_pair(slice->track, group)
                           : (uint64_t)slice->thread->number << 32 | group;
}

tk_recursion *tk_recursion_of(tk_totals *times, tk_slice *slice)
{
    tk_timed_span *span = tk_timed(slice);
    if (!span->recursion && (span->recursion = tk_pool_take(&times->pool)))
        *span->recursion = (tk_recursion){.start = slice->start, .open = 1};
    times->failed |= !span->recursion;
    return span->recursion;
}

tk_recursion *tk_look_up_recursion(tk_totals *times, tk_slice *slice)
{
    for (tk_slice *at = tk_parent_of(slice, slice->is_async); at && !tk_timed(at)->is_listed;
         at = tk_parent_of(at, at->is_async)) {
        tk_timed(at)->is_listed = true;
        tk_recursion *recursion = tk_recursion_of(times, at);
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

void tk_totals_end_recursion(tk_totals *times, tk_slice *slice)
{
    tk_timed_span *span = tk_timed(slice);
    tk_recursion *recursion = span->recursion;
    span->cpu = recursion->cpu;
    span->group->cpu = tk_add_clamped(span->group->cpu, span->cpu);
    void *entry =
        recursion->is_listed ? tk_word_map_find(&times->recursions, table_key(slice)) : NULL;
    if (entry)
        tk_word_map_remove(&times->recursions, entry);
    tk_pool_release(&times->pool, recursion);
}

/* A span that overlaps it has closed it before its end. */
void tk_count_late_cpu_time(const tk_timed_span *span, int64_t cpu)
{
    if (cpu < 0)
        return;
    span->group->cpu_count++;
    if (span->is_outermost)
        span->group->cpu = tk_add_clamped(span->group->cpu, cpu - TK_MAX(span->cpu, 0));
}

void tk_totals_close_any(void *context, tk_slice *slice, int64_t now, bool was_innermost)
{
    tk_totals_close(context, slice, now, was_innermost, slice->is_async);
}
