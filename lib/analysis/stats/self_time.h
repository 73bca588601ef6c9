/*
 * Gives out the time of the timeline's spans to their groups.
 *
 * Each moment of a thread or an async track is self time of the span that started last. A span
 * inside another of its group adds nothing to the group's total.
 */
#ifndef TK_ANALYSIS_STATS_SELF_TIME_H
#define TK_ANALYSIS_STATS_SELF_TIME_H

#include "analysis/stats/stacks.h"
#include "timeline/timeline.h"

/* The spans of one group that are open on a track together. They add to its total once. */
typedef struct tk_recursion {
    int64_t start;
    uint64_t open;
    bool is_listed;
} tk_recursion;

/* The stats' data in a slice. */
typedef struct tk_timed_span {
    tk_group *group;
    const tk_thread_label *thread;
    int64_t since;           /* its self time has been given out up to here */
    tk_recursion *recursion; /* NULL while no other span of its group is open with it */
    uint32_t frame;          /* its stack of groups, or 0 */
    bool is_listed;          /* in the table of recursions */
} tk_timed_span;

/* A failed allocation sets `failed`, and leaves all fit to be freed. */
typedef struct tk_self_time {
    tk_pool pool;
    tk_word_map recursions; /* where tracks are too deep to search: by track and group */
    size_t histogram_bytes;
    tk_stacks *stacks; /* may be NULL */
    bool failed;
} tk_self_time;

/* For a slice that the timeline has just opened. */
void tk_self_time_open(tk_self_time *times, tk_slice *slice, tk_group *group,
                       const tk_thread_label *thread, bool has_frame);

/*
 * For one that has left its track at `now`, before its parent. Where it never ends, `now` is the
 * end of the trace. It has had no self time lately unless it `was_innermost`.
 */
void tk_self_time_close(tk_self_time *times, tk_slice *slice, int64_t now, bool was_innermost);

#endif
