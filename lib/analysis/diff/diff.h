/* The diff handle: the groups of two runs in pairs, with the gate's result for each. */
#ifndef TK_ANALYSIS_DIFF_DIFF_H
#define TK_ANALYSIS_DIFF_DIFF_H

#include <tracekit/diff.h>

#include "analysis/stats/stats.h"

/* Why a run fails the gate. The first four concern one group. */
typedef enum tk_gate_fault {
    TK_GATE_GREW,
    TK_GATE_VANISHED,
    TK_GATE_APPEARED,
    TK_GATE_UNFINISHED,
    TK_GATE_CUT,
    TK_GATE_DAMAGED,
    TK_GATE_INVALID_SPANS,
    TK_GATE_LOST_EVENTS,
    TK_GATE_NO_MATCH,
    TK_GATE_OK /* also the number of faults */
} tk_gate_fault;

enum {
    TK_BEFORE,
    TK_AFTER,
    TK_RUNS
};

typedef struct tk_group_pair {
    const tk_group *runs[TK_RUNS]; /* one may be NULL */
    int64_t change;                /* in the metric */
    uint64_t weight;               /* the size of the change that orders the report */
    tk_gate_fault fault;
} tk_group_pair;

typedef struct tk_series_pair {
    const tk_series *runs[TK_RUNS];
} tk_series_pair;

typedef struct tracekit_diff {
    tk_error error;
    const tk_stats *runs[TK_RUNS];
    tracekit_metric metric;
    tracekit_metric order;
    bool has_order;
    bool gates;
    double fail_above; /* percent */
    int64_t noise;
    bool allow_missing;

    TK_ARRAY(tk_group_pair) pairs;
    TK_ARRAY(tk_series_pair) series;
    size_t shared_groups;
    size_t faults[TK_GATE_OK]; /* in groups, or in inputs */
    bool evaluated;
} tk_diff;

static inline const tk_group *tk_either_group(const tk_group_pair *pair)
{
    return pair->runs[pair->runs[TK_BEFORE] ? TK_BEFORE : TK_AFTER];
}

static inline const tk_series *tk_either_series(const tk_series_pair *pair)
{
    return pair->runs[pair->runs[TK_BEFORE] ? TK_BEFORE : TK_AFTER];
}

static inline bool tk_metric_is_sum(tracekit_metric metric)
{
    return metric == TRACEKIT_METRIC_TOTAL || metric == TRACEKIT_METRIC_SELF;
}

/*
 * The noise is a sum of time, so it is compared with the change of a sum, and for other metrics
 * with the group's total: many short spans can matter, though each is below the noise.
 */
bool tk_is_above_noise(const tk_diff *diff, const tk_group_pair *pair);

/* The change as a fraction of the figure before: infinite from 0, and 0 for no change. */
double tk_relative_change(const tk_diff *diff, const tk_group_pair *pair);

static inline bool tk_gate_passed(const tk_diff *diff)
{
    size_t faults = 0;
    for (size_t fault = 0; fault < TK_GATE_OK; fault++)
        faults += diff->faults[fault];
    return faults == 0;
}

/* These write the first `rows` pairs. */
void tk_diff_write_table(const tk_diff *diff, size_t rows, tk_page *page);
void tk_diff_write_json(const tk_diff *diff, size_t rows, tk_page *page);

#endif
