/* The stretches of time that a filter keeps. */
#ifndef TK_OPS_CUT_WINDOW_H
#define TK_OPS_CUT_WINDOW_H

#include "base/array.h"
#include "timeline/role.h"

/* From the start up to but without the end. The ends of the range of times mean no bound. */
typedef struct tk_interval {
    int64_t start;
    int64_t end;
} tk_interval;

/* Intervals in order, of which no two touch. */
typedef struct tk_window {
    const tk_interval *items;
    size_t count;
} tk_window;

/* The index of the first interval that ends after `time`, or the count. */
static inline size_t tk_window_next(tk_window window, int64_t time)
{
    size_t low = 0;
    for (size_t high = window.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (window.items[middle].end > time || window.items[middle].end == INT64_MAX)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Whether a span reaches into it, or a moment, whose end is its start, lies in it. */
static inline bool tk_window_reaches(tk_window window, int64_t start, int64_t end)
{
    size_t next = tk_window_next(window, start);
    return next < window.count &&
           (window.items[next].start <= start || window.items[next].start < end);
}

static inline bool tk_window_holds(tk_window window, int64_t time)
{
    return tk_window_reaches(window, time, time);
}

/*
 * Moves a start or a counter's value forward into the window, and an end back into it. The events
 * may then need sorting again.
 */
void tk_window_clip(tk_window window, tk_event *event);

/* Intervals that are collected in any order, and may overlap. */
typedef struct tk_intervals {
    TK_ARRAY(tk_interval) list;
    size_t joined; /* the count after the latest join */
} tk_intervals;

/* False if there is no memory. */
bool tk_intervals_add(tk_intervals *intervals, tk_interval interval);

/* Their union, which lasts until the next is added. */
tk_window tk_intervals_join(tk_intervals *intervals);

#endif
