/* The stats handle: the figures of all traces so far. */
#ifndef TK_ANALYSIS_STATS_STATS_H
#define TK_ANALYSIS_STATS_STATS_H

#include <tracekit/stats.h>

#include "analysis/stats/counters.h"
#include "analysis/stats/group.h"
#include "analysis/stats/keys.h"
#include "analysis/stats/stacks.h"
#include "base/map.h"
#include "model/omissions.h"
#include "model/source.h"
#include "model/threads.h"
#include "report/page.h"

typedef struct tk_stats_input {
    const char *file;
    bool cut;
    bool damaged;
    bool matched_nothing; /* its selection */
    tk_omissions omissions;
} tk_stats_input;

typedef struct tk_ranked_group {
    int64_t value;
    const tk_group *group;
} tk_ranked_group;

typedef struct tracekit_stats {
    tk_error error;
    tk_keys keys;
    tk_folding folding;
    bool keeps_stacks;
    tracekit_metric order;

    tk_arena arena; /* keys and file names */
    TK_ARRAY(tk_stats_input) inputs;
    tk_omissions omissions; /* of all of them */

    tk_budget budget;
    tk_arena labels;
    tk_threads pids; /* that an input has had */
    tk_map groups;   /* one without spans lost them to the values on their ends, and is not shown */
    uint64_t async_left_out; /* of groups by thread or process */
    uint64_t stray_ends;
    tk_counters counters;
    tk_stacks stacks;

    TK_ARRAY(tk_ranked_group) ranking; /* the groups that have spans */
    bool ranked;
    const tk_series **series; /* by their keys; NULL until they are asked for */
    uint64_t spans;
    uint64_t unfinished;
} tk_stats;

/* Reads one trace into the tables, and frees the source. */
tracekit_status tk_stats_gather(tk_stats *stats, tk_source *source);

/* Empties the tables from `labels` to `stacks`. */
void tk_stats_forget(tk_stats *stats);

/* For qsort: the highest value first. */
int tk_compare_ranked(const void *a, const void *b);

/* These take stats that are ranked. */
void tk_stats_write_table(const tk_stats *stats, tk_page *page);
void tk_stats_write_json(const tk_stats *stats, tk_page *page);
void tk_stats_write_csv(const tk_stats *stats, tk_page *page);

/* The input's file, or how many there are; printable, and safe in the page's format. */
void tk_add_stats_inputs(tk_buffer *text, const tk_stats *stats, const tk_page *page);

/* A sentence, after a space, on what the figures lack; nothing if they lack nothing. */
void tk_add_stats_omissions(tk_buffer *text, const tk_stats *stats, const char *opening);

#endif
