/*
 * Adds the times of the timeline's spans to their groups.
 *
 * A span inside another of its group adds nothing to the group's total.
 */
#ifndef TK_ANALYSIS_STATS_TOTALS_H
#define TK_ANALYSIS_STATS_TOTALS_H

#include "analysis/stats/self_time.h"
#include "analysis/stats/stacks.h"

/* The spans of one group that are open on a track together. They add to its total once. */
typedef struct tk_recursion {
    int64_t start;
    uint64_t open;
    bool is_listed;
} tk_recursion;

/* The stats' data in a slice. */
typedef struct tk_timed_span {
    tk_span_clock clock;
    tk_group *group;
    const tk_thread_label *thread;
    tk_recursion *recursion; /* NULL while no other span of its group is open with it */
    uint32_t frame;          /* its stack of groups, or 0 */
    bool is_listed;          /* in the table of recursions */
} tk_timed_span;

/* A failed allocation sets `failed`, and leaves all fit to be freed. */
typedef struct tk_totals {
    tk_pool pool;
    tk_word_map recursions; /* where tracks are too deep to search: by track and group */
    size_t histogram_bytes;
    tk_stacks *stacks; /* may be NULL */
    bool failed;
} tk_totals;

/* For a slice that the timeline has just opened. */
void tk_totals_open(tk_totals *times, tk_slice *slice, tk_group *group,
                    const tk_thread_label *thread, bool has_frame);

/* A tk_span_closer, whose context is the totals. */
void tk_totals_close(void *context, tk_slice *slice, int64_t now, bool was_innermost);

#endif
