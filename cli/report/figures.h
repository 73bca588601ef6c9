/* The options that shape the figures of stats, diff and spans, and reading traces into those. */
#ifndef CLI_REPORT_FIGURES_H
#define CLI_REPORT_FIGURES_H

#include <tracekit/profile.h>
#include <tracekit/spans.h>
#include <tracekit/stats.h>

#include "frame/command.h"

/* The metrics in the order of their values, for cli_take_choice. */
#define CLI_METRICS "total|self|count|mean|p50|p99|max|min|cpu|wall|peak"

enum {
    CLI_DEFAULT_GROUPS = 20 /* what fits a screen */
};

extern const cli_group cli_figures_group; /* --by, --sort */
extern const cli_group cli_folding_group; /* --fold, --demangle */

/* Gives the spans what the options of that group say. */
void cli_fold_spans(tracekit_spans *spans);

/* Takes over the source, and folds its profile as --fold says. */
tracekit_profile *cli_read_profile(tracekit_source *source);

enum {
    CLI_CAN_SORT = 1 << 0,
    CLI_CAN_FOLD = 1 << 1
};

/* For a report such as "--gpu", fails on any other option of the two groups. Returns a status. */
int cli_refuse_grouping(const char *report, unsigned allowed);

/* False without --sort. */
bool cli_sort_metric(tracekit_metric *metric);

/*
 * Stats with the keys of --by, and their folding. Ids and folders differ from run to run, so
 * `across_runs` groups threads, processes and files by their names.
 */
tracekit_stats *cli_new_stats(bool across_runs);

/*
 * These take what the options select of a trace, cut to their window, and return an exit status.
 * With `must_match` it is an error to select nothing, unless --allow-empty is given.
 */
int cli_read_selected(const char *operand, bool must_match, tracekit_source **source);
int cli_add_to_stats(tracekit_stats *stats, const char *operand, bool must_match);

#endif
