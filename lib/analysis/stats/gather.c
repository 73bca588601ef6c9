/* The pass that turns one trace's events into figures. */
#include "analysis/stats/gather.h"

#include "analysis/stats/slim.h"
#include "model/source.h"

static tk_group *planned_group(tk_gathering *gathering)
{
    uint32_t index;
    if (tk_spool_read(gathering->begin_groups, gathering->begins++ * sizeof index, &index,
                      sizeof index, &gathering->stats->error))
        return NULL;
    return gathering->stats->groups.entries.items[index].value;
}

/* A begin that the sort has measured is as good as a complete event. */
TK_ALWAYS_INLINE void open_span(tk_gathering *gathering, tk_stats_track *track,
                                const tk_event *event, const tk_thread_label *thread)
{
    tk_group *group = TK_UNLIKELY(gathering->begin_groups) && event->phase != 'X'
                          ? planned_group(gathering)
                          : tk_gather_group(gathering, event, thread);
    if (TK_UNLIKELY(!group))
        return;
    bool end_is_known = event->phase != 'b' && (event->flags & (TK_HAS_DURATION | TK_MEASURED));
    tk_stats_span *span = tk_timesheet_open(&gathering->timesheet, track, group, event->time,
                                            end_is_known ? tk_event_end(event) : TK_OPEN_ENDED);
    if (TK_UNLIKELY(!span))
        return;
    span->site = thread;
    span->awaits_end = !end_is_known && event->phase != 'X';
    if (event->phase == 'b')
        span->stacked.name_hash = tk_str_hash(event->name);
}

static void open_async(tk_gathering *gathering, const tk_event *event,
                       const tk_thread_label *thread)
{
    tk_stats_track *track = tk_word_map_get(&gathering->timesheet.async, tk_slim_link(event), NULL);
    if (track)
        open_span(gathering, track, event, thread);
    else
        gathering->timesheet.failed = true;
}

static void close_async(tk_timesheet *timesheet, const tk_event *event)
{
    tk_stats_track *track = tk_word_map_find(&timesheet->async, tk_slim_link(event));
    if (!track || !track->top)
        return;
    tk_timesheet_close(timesheet, track, tk_timesheet_find_async(timesheet, track, event),
                       event->time);
    if (!track->top)
        tk_word_map_remove(&timesheet->async, track);
}

/* A thread that mixes begins with complete events needs the sort to measure its begins. */
TK_ALWAYS_INLINE bool is_in_order(tk_gathering *gathering, tk_thread_track *thread,
                                  const tk_event *event)
{
    if (event->phase == 'M')
        return true;
    if (event->time < gathering->latest_time)
        return false;
    gathering->latest_time = event->time;
    if (event->phase != 'B' && event->phase != 'X')
        return true;
    if (!thread->span_phase)
        thread->span_phase = event->phase;
    if (thread->span_phase != event->phase)
        return false;
    if (event->phase == 'B')
        return true;
    const tk_stats_span *before =
        thread->track.top ? tk_timesheet_span(&gathering->timesheet, thread->track.top) : NULL;
    bool holds_earlier =
        before && before->start == event->time && before->end < tk_event_end(event);
    return (event->flags & TK_HAS_DURATION) && !holds_earlier;
}

static void take_batch(tk_gathering *gathering)
{
    tk_timesheet *timesheet = &gathering->timesheet;
    tk_stats *stats = gathering->stats;
    for (size_t at = 0; at < gathering->batch.events.count; at++) {
        const tk_event *event = &gathering->batch.events.items[at];
        tk_thread_track *thread = tk_gather_thread(gathering, event);
        if (TK_UNLIKELY(!thread))
            return;
        if (gathering->checks_order && TK_UNLIKELY(!is_in_order(gathering, thread, event))) {
            gathering->is_out_of_order = true;
            return;
        }
        tk_stats_track *track = &thread->track;
        switch (event->phase) {
        case 'B':
        case 'X':
            open_span(gathering, track, event, thread->site);
            break;
        case 'E':
            if (track->top && tk_timesheet_span(timesheet, track->top)->awaits_end)
                tk_timesheet_close(timesheet, track, &track->top, event->time);
            break;
        case 'b':
            open_async(gathering, event, thread->site);
            break;
        case 'e':
            close_async(timesheet, event);
            break;
        case 'C':
            timesheet->failed |=
                !tk_counters_add(&stats->counters, &stats->keys, event, thread->site->process);
            break;
        default:
            tk_gather_name(gathering, event);
        }
    }
}

static void close_all(tk_gathering *gathering, int64_t time)
{
    tk_timesheet *timesheet = &gathering->timesheet;
    for (size_t at = 0; at < tk_threads_count(&gathering->threads); at++) {
        tk_thread_track *thread = tk_threads_at(&gathering->threads, at);
        tk_timesheet_close_all(timesheet, &thread->track, time);
    }
    size_t cursor = 0;
    for (tk_stats_track *track; (track = tk_word_map_next(&timesheet->async, &cursor, NULL));)
        tk_timesheet_close_all(timesheet, track, time);
}

static tracekit_status take_source(tk_gathering *gathering, const tk_slim_findings *findings)
{
    if (tk_pull(gathering->source, &gathering->batch) == TRACEKIT_OK && findings->ends_have_values)
        TK_TRY(tk_plan_groups(gathering));
    TK_TRY(tk_gather_batches(gathering, take_batch));
    close_all(gathering, findings->end);
    return gathering->timesheet.failed ? tk_fail_memory(&gathering->stats->error) : TRACEKIT_OK;
}

/* Returns whether the events were in order. Errors are the stats'. */
static bool gather(tk_stats *stats, tk_source *source, const char *file,
                   const tk_slim_findings *findings)
{
    tk_gathering gathering = {
        .stats = stats,
        .source = source,
        .file = file,
        .threads = TK_THREADS_OF(tk_thread_track),
        .processes = TK_THREADS_OF(tk_thread_label *),
        .timesheet = TK_TIMESHEET_INIT,
        .checks_order = !source->sorted,
        .latest_time = INT64_MIN,
    };
    gathering.timesheet.stacks = stats->keeps_stacks ? &stats->stacks : NULL;
    gathering.timesheet.histogram_bytes = stats->histogram_bytes;
    take_source(&gathering, findings);
    stats->histogram_bytes = gathering.timesheet.histogram_bytes;

    tk_batch_free(&gathering.batch);
    tk_threads_free(&gathering.threads);
    tk_threads_free(&gathering.processes);
    tk_timesheet_free(&gathering.timesheet);
    tk_buffer_free(&gathering.key);
    tk_buffer_free(&gathering.scratch);
    tk_spool_free(gathering.begin_groups);
    return !gathering.is_out_of_order;
}

/*
 * A file that is in order but has no seal needs no sort, and one that is not
 * mostly shows it at once. Trying needs a way back: an unread file, and no figures of other traces
 * to lose. Keys other than name and category may depend on events that come later.
 */
static bool may_skip_sort(const tk_stats *stats, tk_source *source)
{
    return stats->inputs.count == 0 &&
           !(stats->keys.kinds & ~(1U << TK_KEY_NAME | 1U << TK_KEY_CATEGORY)) &&
           tk_is_unread_file(source);
}

static tracekit_status gather_in_order(tk_stats *stats, tk_source **source, bool tries_unsorted,
                                       const tk_slim_findings *findings)
{
    if (!*source)
        return tk_fail_memory(&stats->error);
    const char *name = (*source)->name;
    const char *file = tk_arena_copy_text(&stats->arena, name);
    if (stats->arena.failed)
        return tk_fail_memory(&stats->error);

    if (!tries_unsorted || !gather(stats, *source, file, findings)) {
        if (tries_unsorted) {
            tk_stats_forget(stats);
            tracekit_source_rewind(*source);
        }
        *source = tracekit_sort(*source);
        if (!*source)
            return tk_fail_memory(&stats->error);
        gather(stats, *source, file, findings);
    }
    if (!TK_PUSH(stats->inputs, (tk_stats_input){file, findings->cut, findings->damaged}))
        return tk_fail_memory(&stats->error);
    return stats->error.status;
}

tracekit_status tk_stats_gather(tk_stats *stats, tk_source *source)
{
    bool tries_unsorted = !tk_trust_seal(source) && may_skip_sort(stats, source);
    tk_slim_findings findings = {0};
    source = tk_slim(source, &stats->keys, &findings);
    tracekit_status status = gather_in_order(stats, &source, tries_unsorted, &findings);
    tracekit_source_free(source);
    return status;
}
