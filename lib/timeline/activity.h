/*
 * Activity over time: each thread's events and busy time, in columns of one width.
 *
 * A thread is busy while a span of its own is open. The width doubles whenever there would be too
 * many columns or cells, so the length of the trace need not be known.
 */
#ifndef TK_TIMELINE_ACTIVITY_H
#define TK_TIMELINE_ACTIVITY_H

#include "timeline/timeline.h"

/* A thread's cell while it is being filled. */
typedef struct tk_activity_row {
    int64_t since; /* the time of its first event */
    uint64_t room; /* from then to the end of the column; 0 if the thread has had no event */
    uint64_t events;
    uint64_t idle;      /* between `since` and `busy_until` */
    int64_t busy_until; /* as far as spans with a known end go */
    uint32_t last_cell; /* counted from 1 */
    bool has_open_begin;
} tk_activity_row;

/* Set the limits, and the origin and width of the grid if they are known. The rest is zeros. */
typedef struct tk_activity {
    tk_activity_grid grid;
    size_t most_cells;
    size_t events_per_cell; /* on average at least, once there are a few thousand cells */

    TK_ARRAY(tk_activity_row) rows; /* as the timeline numbers its threads, but from 0 */
    uint64_t events;
    bool has_stopped; /* for too many threads, or because memory `has_failed` */
    bool has_failed;
} tk_activity;

/* The slow path of tk_activity_add. NULL once it has stopped. */
tk_activity_row *tk_activity_next_cell(tk_activity *activity, uint32_t thread, int64_t time);

/*
 * Takes a timed event after its step with TK_PAIRS, in sorted order. `time` is the event's, or the
 * origin for an earlier one, which adds only to the busy time.
 */
TK_ALWAYS_INLINE void tk_activity_add(tk_activity *activity, const tk_event *event, tk_role role,
                                      const tk_thread *thread, int64_t time)
{
    uint32_t number = thread->number - 1;
    tk_activity_row *row = number < activity->rows.count ? &activity->rows.items[number] : NULL;
    if (TK_UNLIKELY(!row || (uint64_t)time - (uint64_t)row->since >= row->room) &&
        !(row = tk_activity_next_cell(activity, number, time)))
        return;
    row->events += time == event->time;
    if (role < TK_ROLE_COMPLETE || role > TK_ROLE_END)
        return;
    if (role == TK_ROLE_END && thread->begins)
        return;
    if (time > row->busy_until && (role == TK_ROLE_END || !row->has_open_begin)) {
        row->idle += row->has_open_begin ? 0 : (uint64_t)time - (uint64_t)row->busy_until;
        row->busy_until = time;
    }
    if (role != TK_ROLE_COMPLETE)
        row->has_open_begin = thread->begins;
    if (role == TK_ROLE_COMPLETE || (event->flags & TK_MEASURED))
        row->busy_until = TK_MAX(row->busy_until, tk_span_end(event));
}

/* Closes the cells at the end of the trace or window, and sorts them. False if it has stopped. */
bool tk_activity_finish(tk_activity *activity, int64_t end);

void tk_activity_free(tk_activity *activity);

#endif
