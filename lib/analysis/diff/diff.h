/* The diff handle: each group's figures in each run, and the gate's result for it. */
#ifndef TK_ANALYSIS_DIFF_DIFF_H
#define TK_ANALYSIS_DIFF_DIFF_H

#include <tracekit/diff.h>

#include "analysis/diff/spread.h"
#include "analysis/stats/stats.h"
#include "report/flame.h"

/* Why the gate fails. */
typedef enum tk_gate_fault {
    TK_GATE_GREW,
    TK_GATE_VANISHED,
    TK_GATE_APPEARED,
    TK_GATE_UNFINISHED,
    TK_GATE_CUT, /* from here on they concern no single row */
    TK_GATE_DAMAGED,
    TK_GATE_INVALID_SPANS,
    TK_GATE_LOST_EVENTS,
    TK_GATE_NO_MATCH,
    TK_GATE_UNUSED_LIMIT,
    TK_GATE_TOO_FEW_RUNS,
    TK_GATE_OK /* also the number of faults */
} tk_gate_fault;

/* NULL for TK_GATE_OK. */
extern const char *const tk_gate_fault_names[TK_GATE_OK + 1];

enum {
    TK_BEFORE = TRACEKIT_DIFF_BEFORE,
    TK_AFTER = TRACEKIT_DIFF_AFTER
};

enum {
    TK_DIFF_PARTS = TRACEKIT_DIFF_COUNTERS + 1
};

/* What the runs are. */
typedef enum tk_diff_kind {
    TK_DIFF_OF_NOTHING,
    TK_DIFF_OF_SPANS,
    TK_DIFF_OF_SAMPLES,
    TK_DIFF_OF_TIMED_SAMPLES
} tk_diff_kind;

typedef struct tk_limit {
    const char *glob;
    tracekit_limit_kind kind;
    double growth;
    bool is_used;
} tk_limit;

static inline bool tk_limit_is_unused(const tk_limit *limit)
{
    return !limit->is_used && limit->kind != TRACEKIT_LIMIT_OFF;
}

/* A tracekit_metric of a group, or a tracekit_counter_figure of a counter. */
typedef unsigned tk_figure;

enum {
    TK_COUNTER_FIGURES = TRACEKIT_COUNTER_LAST + 1
};

/* As JSON spells them. */
extern const char *const tk_counter_figure_names[TK_COUNTER_FIGURES];

/* A row's figures in one run that has it. */
typedef struct tk_run_figures {
    struct tk_run_figures *earlier;
    size_t run;                     /* its place on its side */
    double values[TK_METRIC_COUNT]; /* by tk_figure */
} tk_run_figures;

typedef struct tk_row_side {
    tk_run_figures *latest;
    uint32_t runs;
    bool is_unfinished; /* in any of them */
} tk_row_side;

typedef struct tracekit_diff_row {
    tk_str key; /* see tk_key_part */
    uint32_t key_count;
    bool is_counter;
    tk_row_side sides[TK_SIDES];

    /* Set by tk_diff_evaluate. */
    tk_spread spreads[TK_SIDES]; /* in the metric */
    const tk_limit *limit;       /* NULL where the gate overlooks it */
    double total;                /* the larger of the sides' median totals */
    double margin;               /* the growth that noise explains */
    double weight;               /* the size of the change that orders the report */
    tk_gate_fault fault;
    bool is_unsure;
} tk_diff_row;

typedef struct tk_diff_rows {
    tk_map by_key;
    TK_ARRAY(tk_diff_row *) order;
} tk_diff_rows;

typedef struct tk_diff_side {
    TK_ARRAY(bool) runs; /* whether each shares a row with the other side */
    TK_ARRAY(double) scratch;
    const tk_stats *first; /* for the details of a side that has one run */
    tk_stats *owned;       /* the same, unless it is the caller's */
    tk_stats sums;         /* has only the inputs and the counts of all runs */
    uint64_t samples;
} tk_diff_side;

typedef struct tracekit_diff {
    tk_error error;
    tracekit_metric metric;
    tracekit_counter_figure counter_figure;
    tracekit_metric order;
    bool has_order;
    bool has_fail_above;
    tk_limit fail_above;
    TK_ARRAY(tk_limit) limits;
    bool gates_counters;
    int64_t noise;
    bool allow_missing;

    tk_budget budget;
    tk_arena arena;
    tk_diff_kind kind;
    const tk_keys *keys;
    tk_diff_side sides[TK_SIDES];
    tk_diff_rows parts[TK_DIFF_PARTS];
    double sample; /* the most that one weighs, in a profile */
    tk_flame flame;
    bool lacks_stacks;
    bool lacks_cpu_time; /* a run has spans, but none with a CPU time */
    uint64_t unstacked_async;

    bool evaluated;
    size_t faults[TK_GATE_OK];          /* in rows, or in inputs */
    size_t counter_faults[TK_GATE_CUT]; /* the counters among those */
    size_t unsure;
    bool has_gated_counter;
    size_t tested;       /* the rows that the false alarm rate is shared among */
    size_t intermittent; /* the rows that some run lacks */
    double stall;        /* the most by which a group's median total exceeds that of its best run */
    double sensitivity;  /* as a fraction */
} tk_diff;

/* Adds the stats as a run. They must outlast the diff if they are the side's first. */
tracekit_status tk_diff_add_run(tk_diff *diff, size_t side, const tk_stats *stats);

/* Judges and orders the rows, unless that is done. */
tracekit_status tk_diff_evaluate(tk_diff *diff);

static inline bool tk_diff_gates(const tk_diff *diff)
{
    return diff->has_fail_above || diff->limits.count;
}

static inline size_t tk_diff_runs(const tk_diff *diff, size_t side)
{
    return diff->sides[side].runs.count;
}

static inline size_t tk_diff_all_runs(const tk_diff *diff)
{
    return tk_diff_runs(diff, TK_BEFORE) + tk_diff_runs(diff, TK_AFTER);
}

static inline bool tk_diff_has_several_runs(const tk_diff *diff)
{
    return tk_diff_all_runs(diff) > TK_SIDES;
}

/* Whether the gate allows for noise that it has measured. */
static inline bool tk_diff_has_margins(const tk_diff *diff)
{
    return tk_diff_has_several_runs(diff) || diff->kind != TK_DIFF_OF_SPANS;
}

static inline bool tk_is_profile_metric(tracekit_metric metric)
{
    return metric == TRACEKIT_METRIC_TOTAL || metric == TRACEKIT_METRIC_SELF;
}

static inline bool tk_metric_is_sum(tracekit_metric metric)
{
    return tk_is_profile_metric(metric) || metric == TRACEKIT_METRIC_CPU ||
           metric == TRACEKIT_METRIC_WALL;
}

/* Whether a figure of groups is nanoseconds. */
static inline bool tk_diff_is_time(const tk_diff *diff, tracekit_metric metric)
{
    return diff->kind != TK_DIFF_OF_SAMPLES && tk_metric_is_time(metric);
}

/* The one that is compared. */
static inline tk_figure tk_row_figure(const tk_diff *diff, const tk_diff_row *row)
{
    return row->is_counter ? (tk_figure)diff->counter_figure : (tk_figure)diff->metric;
}

/* Whether a side lacks it. A function without samples is not missing: it took little time. */
static inline bool tk_row_is_missing(const tk_diff *diff, const tk_diff_row *row)
{
    return diff->kind == TK_DIFF_OF_SPANS &&
           !(row->sides[TK_BEFORE].runs && row->sides[TK_AFTER].runs);
}

static inline double tk_row_change(const tk_diff_row *row)
{
    return row->spreads[TK_AFTER].median - row->spreads[TK_BEFORE].median;
}

/* The change as a fraction of the figure before: infinite from 0, and 0 for no change. */
double tk_relative_change(const tk_diff_row *row);

double tk_row_median(const tk_diff *diff, const tk_diff_row *row, size_t side, tk_figure figure);

/* Whether neither --noise nor the spread explains its change, be that up or down. */
bool tk_row_has_changed(const tk_diff *diff, const tk_diff_row *row);

static inline bool tk_gate_passed(const tk_diff *diff)
{
    size_t faults = 0;
    for (size_t fault = 0; fault < TK_GATE_OK; fault++)
        faults += diff->faults[fault];
    return faults == 0;
}

/* These write the first so many rows of each part. */
void tk_diff_write_table(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page);
void tk_diff_write_json(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page);
void tk_diff_write_junit(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page);

#endif
