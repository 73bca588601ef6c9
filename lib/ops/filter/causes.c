#include "ops/filter/causes.h"

#include <stdlib.h>

/* The tag of a span. The data of a process is the time in which its launches count. */
enum {
    DURING = 1 << 0,
    UNDER = 1 << 1,
    LAUNCHING = 1 << 2
};

static uint32_t match(void *context, const tk_event *begin)
{
    tk_matcher *matcher = ((tk_cause_finder *)context)->matcher;
    bool launches = tk_hits_of(matcher, TK_SUBJECT_LAUNCHING, begin->name) &&
                    tk_gpu_kind_of(begin->category) == TK_GPU_NONE;
    return (tk_hits_of(matcher, TK_SUBJECT_DURING, begin->name) ? DURING : 0) |
           (tk_hits_of(matcher, TK_SUBJECT_UNDER, begin->name) ? UNDER : 0) |
           (launches ? LAUNCHING : 0);
}

static bool add_interval(tk_cause_finder *finder, tk_intervals *intervals, tk_interval interval)
{
    size_t capacity = intervals->list.capacity;
    return interval.start >= interval.end ||
           (tk_intervals_add(intervals, interval) &&
            tk_budget_take(finder->budget,
                           (intervals->list.capacity - capacity) * sizeof interval));
}

static void add_cause(tk_causes *causes, uint64_t ordinal, int64_t reach)
{
    reach = TK_MAX(TK_MAX(reach, TK_NOT_CAUSED + 1), tk_reach_of(causes, ordinal));
    *TK_PAGED_AT(&causes->reaches, int64_t, ordinal) = reach ^ INT64_MIN;
    causes->count++;
}

static bool found(void *context, const tk_named_span *span)
{
    tk_cause_finder *finder = context;
    const tk_limits *limits = &finder->matcher->selection->limits;
    int64_t length = span->end == TK_NEVER_ENDS
                         ? INT64_MAX
                         : TK_MAX(tk_subtract_clamped(span->end, span->start), 0);
    if ((span->tag & UNDER) && length >= limits->under_min)
        add_cause(finder->causes, span->ordinal, span->end);
    if (length < limits->during_min)
        return true;
    tk_interval time = {span->start, tk_named_span_reach(span)};
    tk_interval within = {TK_MAX(time.start, finder->bounds.start),
                          TK_MIN(time.end, finder->bounds.end)};
    return (!(span->tag & DURING) || add_interval(finder, &finder->causes->during, within)) &&
           (!(span->tag & LAUNCHING) ||
            add_interval(finder, TK_DATA(tk_intervals, span->thread->process), time));
}

void tk_cause_finder_init(tk_cause_finder *finder, const tk_options *options)
{
    finder->search = (tk_span_search){
        .match = match,
        .found = found,
        .context = finder,
        .notes_launches = tk_selection_has(finder->matcher->selection, TK_SUBJECT_LAUNCHING),
        .process_data = sizeof(tk_intervals)};
    tk_span_search_init(&finder->search, options, finder->budget);
}

tracekit_status tk_cause_finder_add(tk_cause_finder *finder, const tk_batch *batch)
{
    for (size_t at = 0; at < batch->events.count; at++) {
        if (!tk_span_search_add(&finder->search, &batch->events.items[at], batch->keys.items[at]))
            return tk_fail_memory(finder->budget->error);
    }
    return finder->budget->error->status;
}

static tk_intervals *intervals_at(const tk_cause_finder *finder, size_t index)
{
    const tk_process *process = tk_threads_at(&finder->search.timeline.processes, index);
    return TK_DATA(tk_intervals, process);
}

/* Work holds nothing: a kernel that runs within another's time has a launch of its own. */
static void add_launched_work(tk_cause_finder *finder)
{
    tk_launches *launches = &finder->search.launches;
    for (size_t index = 0; index < tk_threads_count(&finder->search.timeline.processes); index++)
        tk_intervals_join(intervals_at(finder, index));
    for (uint64_t number = 1; number <= launches->span_count; number++) {
        tk_gpu_span work = tk_gpu_span_at(launches, number);
        tk_launch launch;
        if (!tk_is_gpu_work(work.kind) || !tk_find_launch(launches, number, &launch))
            continue;
        const tk_intervals *times = TK_DATA(tk_intervals, launch.process);
        if (tk_window_holds((tk_window){times->list.items, times->list.count}, launch.time))
            add_cause(finder->causes, work.ordinal, TK_NOT_CAUSED);
    }
}

tracekit_status tk_cause_finder_finish(tk_cause_finder *finder, const tk_source *source)
{
    tk_error *error = finder->budget->error;
    if (!error->status && !tk_span_search_finish(&finder->search))
        tk_fail_memory(error);
    if (!error->status)
        add_launched_work(finder);
    tk_launches_notify(&finder->search.launches, source);
    for (size_t index = 0; index < tk_threads_count(&finder->search.timeline.processes); index++) {
        tk_intervals *times = intervals_at(finder, index);
        tk_budget_return(finder->budget, times->list.capacity * sizeof(tk_interval));
        free(times->list.items);
    }
    tk_span_search_free(&finder->search);
    return error->status;
}
