/*
 * Gives out a track's time to the groups of its spans, which come in the order of their starts.
 *
 * Each moment is self time of the span that started last. A span that outlasts the one that it
 * starts in is no child of it but takes its place, so a track's spans always nest.
 */
#ifndef TK_ANALYSIS_STATS_TIMESHEET_H
#define TK_ANALYSIS_STATS_TIMESHEET_H

#include "analysis/stats/stacks.h"
#include "model/span_pool.h"

/* The end of a span whose end event has yet to come, or that has none. */
#define TK_OPEN_ENDED INT64_MAX

typedef struct tk_stats_span {
    tk_stacked stacked;
    uint32_t frame; /* its stack of groups, if those are kept */
    int64_t start;
    int64_t end;
    tk_group *group;
    const tk_thread_label *site;
    bool awaits_end;

    /*
     * The spans of one group that lie inside each other add to its total once. The outermost counts
     * them and keeps their latest end, and stays in the pool until the last has closed.
     */
    tk_span_number outermost;
    uint32_t members;
    int64_t latest_end;
} tk_stats_span;

/* The open spans of a thread or an async id. All zeros has none. */
typedef struct tk_stats_track {
    int64_t clock; /* self time has been given out up to here */
    tk_span_number top;
    uint32_t depth;
    uint32_t serial; /* not 0 while it is too deep to search, and its groups are in a table */
} tk_stats_track;

/* Start with TK_TIMESHEET_INIT. A failed allocation sets `failed`, and leaves all fit to be freed.
 */
typedef struct tk_timesheet {
    tk_span_pool spans;
    tk_word_map async;     /* of tk_stats_track, by link */
    tk_word_map outermost; /* on deep tracks: of spans' indices, by track and group */
    uint32_t last_serial;
    tk_stacks *stacks; /* may be NULL */
    size_t histogram_bytes;
    bool failed;
} tk_timesheet;

#define TK_TIMESHEET_INIT                                                                          \
    ((tk_timesheet){.spans = TK_SPAN_POOL_OF(tk_stats_span),                                       \
                    .async = TK_WORD_MAP_OF(tk_stats_track),                                       \
                    .outermost = TK_WORD_MAP_OF(tk_span_number)})

static inline tk_stats_span *tk_timesheet_span(const tk_timesheet *timesheet, tk_span_number number)
{
    return (tk_stats_span *)(void *)timesheet->spans.spans + (number - 1);
}

/* The link to the span that an async end closes: the nearest of its name, else the innermost. */
static inline tk_span_number *tk_timesheet_find_async(tk_timesheet *timesheet,
                                                      tk_stats_track *track, const tk_event *end)
{
    tk_span_number *link =
        tk_span_pool_search(&timesheet->spans, &track->top, tk_hash_if_given(end->name), 0);
    return link ? link : &track->top;
}

/* Returns the span for the caller to fill in `site` and the like, or NULL. */
tk_stats_span *tk_timesheet_open(tk_timesheet *timesheet, tk_stats_track *track, tk_group *group,
                                 int64_t start, int64_t end);

/* Ends the span that `link` points to. Every span above it must await its end. */
void tk_timesheet_close(tk_timesheet *timesheet, tk_stats_track *track, tk_span_number *link,
                        int64_t time);

/* Ends every span; those without an end count as unfinished, and last until `time`. */
void tk_timesheet_close_all(tk_timesheet *timesheet, tk_stats_track *track, int64_t time);

/* Leaves it empty and ready for use. */
void tk_timesheet_free(tk_timesheet *timesheet);

#endif
