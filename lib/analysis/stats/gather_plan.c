/* The extra pass for a trace whose ends carry the arguments that spans are grouped by. */
#include "analysis/stats/gather.h"
#include "analysis/stats/slim.h"

/* Here a span's `start` is its place among the begins. */
static void plan_begin(tk_gathering *gathering, tk_stats_track *track, const tk_event *event,
                       const tk_thread_label *thread)
{
    tk_group *group = tk_gather_group(gathering, event, thread);
    tk_stats_span *span =
        group && track ? tk_span_pool_push(&gathering->timesheet.spans, &track->top) : NULL;
    if (!span) {
        gathering->timesheet.failed = true;
        return;
    }
    span->start = (int64_t)gathering->begins++;
    span->group = group;
    span->stacked.name_hash = tk_str_hash(event->name);
    tk_spool_append(gathering->begin_groups, &group->index, sizeof group->index,
                    &gathering->stats->error);
}

static void plan_end(tk_gathering *gathering, tk_span_number *link, const tk_event *event)
{
    const tk_stats_span *span = tk_span_pool_pop(&gathering->timesheet.spans, link);
    const tk_group *group = tk_gather_regroup(gathering, span->group, event);
    if (group && group != span->group)
        tk_spool_overwrite(gathering->begin_groups, (uint64_t)span->start * sizeof group->index,
                           &group->index, sizeof group->index, &gathering->stats->error);
}

static void plan_async_end(tk_gathering *gathering, const tk_event *event)
{
    tk_timesheet *timesheet = &gathering->timesheet;
    tk_stats_track *track = tk_word_map_find(&timesheet->async, tk_slim_link(event));
    if (!track)
        return;
    plan_end(gathering, tk_timesheet_find_async(timesheet, track, event), event);
    if (!track->top)
        tk_word_map_remove(&timesheet->async, track);
}

static void plan_batch(tk_gathering *gathering)
{
    tk_word_map *async = &gathering->timesheet.async;
    for (size_t at = 0; at < gathering->batch.events.count; at++) {
        const tk_event *event = &gathering->batch.events.items[at];
        tk_thread_track *thread = tk_gather_thread(gathering, event);
        if (!thread || gathering->timesheet.failed || gathering->stats->error.status)
            return;
        if (event->phase == 'M')
            tk_gather_name(gathering, event);
        else if (event->phase == 'B')
            plan_begin(gathering, &thread->track, event, thread->site);
        else if (event->phase == 'b')
            plan_begin(gathering, tk_word_map_get(async, tk_slim_link(event), NULL), event,
                       thread->site);
        else if (event->phase == 'E' && thread->track.top)
            plan_end(gathering, &thread->track.top, event);
        else if (event->phase == 'e')
            plan_async_end(gathering, event);
    }
}

tracekit_status tk_plan_groups(tk_gathering *gathering)
{
    tk_error *error = &gathering->stats->error;
    const tk_options *options = &gathering->source->options;
    gathering->begin_groups = tk_spool_new(options->memory / 4, tk_temp_dir(options));
    if (!gathering->begin_groups)
        return tk_fail_memory(error);
    TK_TRY(tk_gather_batches(gathering, plan_batch));

    tk_timesheet_free(&gathering->timesheet);
    for (size_t at = 0; at < tk_threads_count(&gathering->threads); at++)
        ((tk_thread_track *)tk_threads_at(&gathering->threads, at))->track = (tk_stats_track){0};
    gathering->begins = 0;
    tracekit_source_rewind(gathering->source);
    return tk_fail_like(error, &gathering->source->error);
}
