/*
 * Gives out a track's time to the groups of its spans, which come in the order of their starts.
 *
 * Each moment is self time of the span that started last. A span that outlasts the one that it
 * starts in is no child of it but takes its place, so a track's spans always nest.
 */
#ifndef TK_REPORT_STATS_TIMESHEET_H
#define TK_REPORT_STATS_TIMESHEET_H

#include "report/stats/open_spans.h"
#include "report/stats/stacks.h"

/* Start with TK_TIMESHEET_INIT. A failed allocation sets `failed`, and leaves all fit to be freed.
 */
typedef struct tk_timesheet {
    tk_open_spans tracks;
    tk_word_map outermost; /* on deep tracks: of spans' indices, by track and group */
    uint32_t last_serial;
    tk_stacks *stacks; /* may be NULL */
    size_t histogram_bytes;
    bool failed;
} tk_timesheet;

#define TK_TIMESHEET_INIT                                                                          \
    ((tk_timesheet){.tracks = TK_OPEN_SPANS_INIT, .outermost = TK_WORD_MAP_OF(tk_span_index)})

/* Returns the span for the caller to fill in `site` and the like, or NULL. */
tk_stats_span *tk_timesheet_open(tk_timesheet *timesheet, tk_stats_track *track, tk_group *group,
                                 int64_t start, int64_t end);

/* Ends the span that `link` points to. Every span above it must await its end. */
void tk_timesheet_close(tk_timesheet *timesheet, tk_stats_track *track, tk_span_index *link,
                        int64_t time);

/* Ends every span; those without an end count as unfinished, and last until `time`. */
void tk_timesheet_close_all(tk_timesheet *timesheet, tk_stats_track *track, int64_t time);

void tk_timesheet_free(tk_timesheet *timesheet);

#endif
