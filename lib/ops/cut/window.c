#include "ops/cut/window.h"

#include <stdlib.h>

static int64_t start_within(tk_window window, int64_t time)
{
    size_t next = tk_window_next(window, time);
    return next < window.count ? TK_MAX(time, window.items[next].start) : time;
}

static int64_t end_within(tk_window window, int64_t time)
{
    size_t next = tk_window_next(window, time);
    return next == 0 || tk_window_holds(window, time) ? time : window.items[next - 1].end;
}

void tk_window_clip(tk_window window, tk_event *event)
{
    int64_t time = event->time;
    int64_t duration = event->duration;
    switch (tk_role_of(event)) {
    case TK_ROLE_COMPLETE:
        time = start_within(window, time);
        if (duration > 0)
            duration = tk_subtract_clamped(end_within(window, tk_event_end(event)), time);
        break;
    case TK_ROLE_BEGIN:
        time = start_within(window, time);
        if (event->flags & TK_PASSED_OVER) {
            duration = tk_subtract_clamped(end_within(window, tk_event_end(event)), time);
        } else {
            tk_event_forget_length(event);
            duration = 0;
        }
        break;
    case TK_ROLE_ASYNC_BEGIN:
    case TK_ROLE_COUNTER:
        time = start_within(window, time);
        break;
    case TK_ROLE_END:
    case TK_ROLE_ASYNC_END:
        time = end_within(window, time);
        break;
    default:
        time =
            event->phase == 'N' && (event->flags & TK_HAS_TIME) ? start_within(window, time) : time;
        break;
    }
    if (time == event->time && duration == event->duration)
        return;
    event->time = time;
    event->duration = duration;
    /* How much CPU time the remaining part took is unknown. */
    tk_event_remove_field(event, TK_STR("tts"));
    tk_event_remove_field(event, TK_STR("tdur"));
}

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const tk_interval *)a)->start;
    int64_t second = ((const tk_interval *)b)->start;
    return (first > second) - (first < second);
}

tk_window tk_intervals_join(tk_intervals *intervals)
{
    tk_interval *items = intervals->list.items;
    if (intervals->list.count > 1)
        qsort(items, intervals->list.count, sizeof *items, compare_starts);
    size_t count = 0;
    for (size_t index = 0; index < intervals->list.count; index++) {
        if (count && items[index].start <= items[count - 1].end)
            items[count - 1].end = TK_MAX(items[count - 1].end, items[index].end);
        else
            items[count++] = items[index];
    }
    intervals->joined = intervals->list.count = count;
    return (tk_window){items, count};
}

bool tk_intervals_add(tk_intervals *intervals, tk_interval interval)
{
    if (intervals->list.count > 2 * intervals->joined + 1024)
        tk_intervals_join(intervals);
    return TK_PUSH(intervals->list, interval);
}
