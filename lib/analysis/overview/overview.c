/* Reading an overview: from the index, from the sections of a window, or by a whole pass. */
#include "analysis/overview/overview.h"

#include <stdlib.h>

#include "timeline/step.h"

enum {
    FEATURES = TK_PAIRS | TK_NAMES,
    BYTES_PER_CELL = 1024 /* of the table memory, so that a page can take them all */
};

static bool take_labels(tk_overview *overview, const tk_thread *thread, const tk_event *metadata)
{
    tk_str labels = tk_arg_string_or_empty(TK_ARG(metadata, "labels"));
    TK_DATA(tk_overview_process, thread->process)->labels =
        tk_arena_copy(&overview->timeline.names, labels);
    return !overview->timeline.names.failed;
}

/* False if there is no memory. */
static bool take_event(tk_overview *overview, const tk_event *event)
{
    tk_step step;
    if (!tk_timeline_step(&overview->timeline, event, &step, FEATURES))
        return false;
    if (!tk_event_is_timed(event)) {
        overview->events += !overview->has_window && step.role != TK_ROLE_MEMBER;
        return !tk_event_is_metadata(event, TK_STR("process_labels")) ||
               take_labels(overview, step.thread, event);
    }
    if (!overview->has_window) {
        overview->start = TK_MIN(overview->start, event->time);
        overview->end = TK_MAX(overview->end, tk_event_known_end(event));
    }
    overview->events += event->time >= overview->start;
    tk_activity_add(&overview->activity, event, step.role, step.thread,
                    TK_MAX(event->time, overview->start));
    return !overview->activity.has_failed;
}

/* Takes the events without a time, which come first, and then those up to `last_time`. */
static tracekit_status read_until(tk_overview *overview, tk_source *source, bool takes_timed,
                                  int64_t last_time)
{
    const tk_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (tk_event_is_timed(event) && (!takes_timed || event->time > last_time))
            break;
        if (!take_event(overview, event))
            return tk_fail_memory(&overview->error);
    }
    return tk_fail_like(&overview->error, &source->error);
}

/* Gives the cells of an index the timeline's numbers for their threads. */
static tracekit_status adopt_threads(tk_overview *overview, const tk_index *index)
{
    tk_activity_grid *grid = &overview->activity.grid;
    for (size_t at = 0; at < grid->cells.count; at++) {
        tk_indexed_thread ids = index->threads.items[grid->cells.items[at].thread];
        tk_event event = {.pid = ids.pid, .tid = ids.tid};
        tk_thread *thread = tk_timeline_thread(&overview->timeline, &event, FEATURES);
        if (!thread)
            return tk_fail_memory(&overview->error);
        grid->cells.items[at].thread = thread->number - 1;
    }
    return TRACEKIT_OK;
}

static tracekit_status read_events(tk_overview *overview, tk_source *source)
{
    tk_activity *activity = &overview->activity;
    activity->most_cells = source->options.table_memory / BYTES_PER_CELL;
    TK_TRY(
        read_until(overview, source, true, overview->has_window ? overview->end - 1 : INT64_MAX));
    if (tk_activity_finish(activity, overview->end))
        return TRACEKIT_OK;
    if (activity->has_failed)
        return tk_fail_memory(&overview->error);
    return tk_fail(&overview->error, TRACEKIT_ERROR_LIMIT,
                   "%s: has too many threads for an overview; select some, or allow more memory",
                   source->name);
}

static tracekit_status read_whole(tk_overview *overview, tk_source *source)
{
    tk_index *index = source->index;
    tk_activity_grid *grid = &overview->activity.grid;
    if (index)
        TK_TRY(index->read_activity(index, grid, &overview->error));
    if (!index || !grid->width) {
        grid->cells.count = 0;
        return read_events(overview, source);
    }
    TK_TRY(read_until(overview, source, false, 0));
    overview->start = index->first_time;
    overview->end = index->last_end;
    overview->events = index->events;
    return adopt_threads(overview, index);
}

static tracekit_status read_window(tk_overview *overview, tk_source *source)
{
    if (overview->start >= overview->end)
        return tk_fail(&overview->error, TRACEKIT_ERROR_USAGE, "the window ends before it starts");
    uint64_t length = (uint64_t)tk_subtract_clamped(overview->end, overview->start);
    overview->activity.grid.origin = overview->start;
    overview->activity.grid.width = (length - 1) / TK_MOST_COLUMNS + 1;
    tk_index *index = source->index;
    if (index && index->serves_windows)
        TK_TRY(index->narrow(index, overview->start, overview->end, &overview->error));
    return read_events(overview, source);
}

static tk_overview *new_overview(tk_source *source, bool has_window, int64_t start, int64_t end)
{
    source = tracekit_source_has_index(source) ? source : tracekit_sort(source);
    tk_overview *overview = source ? calloc(1, sizeof *overview) : NULL;
    if (overview) {
        overview->has_window = has_window;
        overview->start = start;
        overview->end = end;
        overview->budget = tk_table_budget(&source->options, &overview->error, source->name);
        tk_timeline_init(&overview->timeline,
                         (tk_data_sizes){.process = sizeof(tk_overview_process)},
                         &overview->budget);
        (has_window ? read_window : read_whole)(overview, source);
    }
    tracekit_source_free(source);
    return overview;
}

tracekit_overview *tracekit_overview_read(tracekit_source *source)
{
    return new_overview(source, false, INT64_MAX, INT64_MIN);
}

tracekit_overview *tracekit_overview_read_window(tracekit_source *source, int64_t start,
                                                 int64_t end)
{
    return new_overview(source, true, start, end);
}

tracekit_status tracekit_overview_status(const tracekit_overview *overview)
{
    return overview ? overview->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_overview_message(const tracekit_overview *overview)
{
    return overview ? overview->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_overview_free(tracekit_overview *overview)
{
    if (!overview)
        return;
    tk_activity_free(&overview->activity);
    tk_timeline_free(&overview->timeline);
    free(overview);
}
