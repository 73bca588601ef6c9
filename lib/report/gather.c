/* The pass that turns one trace's events into figures. */
#include "report/gather.h"

#include "report/slim.h"

static tk_group *planned_group(tk_gathering *gathering)
{
    uint32_t index;
    if (tk_spool_read(gathering->begin_groups, gathering->begins++ * sizeof index, &index,
                      sizeof index, &gathering->stats->error))
        return NULL;
    return gathering->stats->groups.entries.items[index].value;
}

/* A begin that the sort has measured is as good as a complete event. */
TK_ALWAYS_INLINE void open_span(tk_gathering *gathering, tk_track *track, const tk_event *event,
                                const tk_site *thread)
{
    tk_group *group = TK_UNLIKELY(gathering->begin_groups) && event->phase != 'X'
                          ? planned_group(gathering)
                          : tk_gather_group(gathering, event, thread);
    if (TK_UNLIKELY(!group))
        return;
    bool end_is_known = event->phase != 'b' && (event->flags & (TK_HAS_DURATION | TK_MEASURED));
    tk_span *span = tk_timesheet_open(&gathering->timesheet, track, group, event->time,
                                      end_is_known ? tk_event_end(event) : TK_OPEN_ENDED);
    if (TK_UNLIKELY(!span))
        return;
    span->site = thread;
    span->awaits_end = !end_is_known && event->phase != 'X';
    if (event->phase == 'b')
        span->name_hash = tk_str_hash(event->name);
}

static void open_async(tk_gathering *gathering, const tk_event *event, const tk_site *thread)
{
    tk_track *track =
        tk_word_map_get(&gathering->timesheet.tracks.async, tk_slim_link(event), NULL);
    if (track)
        open_span(gathering, track, event, thread);
    else
        gathering->timesheet.failed = true;
}

static void close_async(tk_timesheet *timesheet, const tk_event *event)
{
    tk_track *track = tk_word_map_find(&timesheet->tracks.async, tk_slim_link(event));
    if (!track || !track->top)
        return;
    tk_timesheet_close(timesheet, track, tk_track_find_async(&timesheet->tracks, track, event),
                       event->time);
    if (!track->top)
        tk_word_map_remove(&timesheet->tracks.async, track);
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
        tk_track *track = &thread->track;
        switch (event->phase) {
        case 'B':
        case 'X':
            open_span(gathering, track, event, thread->site);
            break;
        case 'E':
            if (track->top && tk_span_at(&timesheet->tracks, track->top)->awaits_end)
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
    for (tk_track *track; (track = tk_word_map_next(&timesheet->tracks.async, &cursor, NULL));)
        tk_timesheet_close_all(timesheet, track, time);
}

static tracekit_status gather(tk_gathering *gathering, const tk_slim_findings *findings)
{
    tk_stats *stats = gathering->stats;
    if (!gathering->source)
        return tk_fail_memory(&stats->error);
    tk_str name = tk_str_of(gathering->source->name, strlen(gathering->source->name) + 1);
    gathering->file = tk_arena_copy(&stats->arena, name).data;
    if (stats->arena.failed)
        return tk_fail_memory(&stats->error);

    if (tk_pull(gathering->source, &gathering->batch) == TRACEKIT_OK && findings->ends_have_values)
        TK_TRY(tk_plan_groups(gathering));
    TK_TRY(tk_gather_batches(gathering, take_batch));
    close_all(gathering, findings->end);
    tk_stats_input input = {gathering->file, findings->cut, findings->damaged};
    if (gathering->timesheet.failed || !TK_PUSH(stats->inputs, input))
        return tk_fail_memory(&stats->error);
    return TRACEKIT_OK;
}

tracekit_status tk_stats_gather(tk_stats *stats, tk_source *source)
{
    tk_slim_findings findings = {0};
    tk_gathering gathering = {
        .stats = stats,
        .source = tracekit_sort(tk_slim(source, &stats->keys, &findings)),
        .threads = TK_THREADS_OF(tk_thread_track),
        .processes = TK_THREADS_OF(tk_site *),
        .timesheet = TK_TIMESHEET_INIT,
    };
    gathering.timesheet.stacks = stats->keeps_stacks ? &stats->stacks : NULL;
    gathering.timesheet.histogram_bytes = stats->histogram_bytes;
    tracekit_status status = gather(&gathering, &findings);
    stats->histogram_bytes = gathering.timesheet.histogram_bytes;

    tk_batch_free(&gathering.batch);
    tracekit_source_free(gathering.source);
    tk_threads_free(&gathering.threads);
    tk_threads_free(&gathering.processes);
    tk_timesheet_free(&gathering.timesheet);
    tk_buffer_free(&gathering.key);
    tk_buffer_free(&gathering.scratch);
    tk_spool_free(gathering.begin_groups);
    return status;
}
