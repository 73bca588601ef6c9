/*
 * Comparing the figures of runs before and after a change, and judging it.
 *
 *     tracekit_diff *diff = tracekit_diff_new(before, after);
 *     tracekit_diff_set_fail_above(diff, 10);
 *     if (!tracekit_diff_passed(diff))
 *         tracekit_diff_write(diff, NULL, tracekit_to_stream, stdout);
 *     tracekit_diff_free(diff);
 *
 * tracekit-diff(1) has the rules of the gate. Every call accepts NULL, and the first error stays.
 * One thread at a time may use a handle.
 */
#ifndef TRACEKIT_DIFF_H
#define TRACEKIT_DIFF_H

#include <stdbool.h>
#include <stdint.h>

#include "layout.h"
#include "profile.h"
#include "stats.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_diff tracekit_diff;
typedef struct tracekit_diff_row tracekit_diff_row;

typedef enum tracekit_diff_side {
    TRACEKIT_DIFF_BEFORE = 0,
    TRACEKIT_DIFF_AFTER = 1
} tracekit_diff_side;

typedef enum tracekit_diff_part {
    TRACEKIT_DIFF_GROUPS = 0,  /* or the functions of profiles; the largest change first */
    TRACEKIT_DIFF_COUNTERS = 1 /* a row for each series, by name */
} tracekit_diff_part;

typedef enum tracekit_limit_kind {
    TRACEKIT_LIMIT_PERCENT = 0,
    TRACEKIT_LIMIT_NANOSECONDS = 1, /* for times */
    TRACEKIT_LIMIT_AMOUNT = 2,      /* for counts, samples and counters */
    TRACEKIT_LIMIT_OFF = 3          /* the gate overlooks the row */
} tracekit_limit_kind;

/*
 * Both must have the same keys. They stay the caller's, must outlast the diff, and must get no
 * further trace. An error of either becomes the diff's. Gives NULL only for lack of memory.
 */
TRACEKIT_API tracekit_diff *tracekit_diff_new(const tracekit_stats *before,
                                              const tracekit_stats *after);

/* A diff without runs, for the two calls below. Gives NULL only for lack of memory. */
TRACEKIT_API tracekit_diff *tracekit_diff_new_empty(void);

/*
 * Each adds one run to a side, and takes over its stats or profile, also after an error. Of all but
 * a side's first stats only the figures are kept. A diff has either stats or profiles.
 */
TRACEKIT_API tracekit_status tracekit_diff_add_stats(tracekit_diff *diff, tracekit_diff_side side,
                                                     tracekit_stats *stats);
TRACEKIT_API tracekit_status tracekit_diff_add_profile(tracekit_diff *diff, tracekit_diff_side side,
                                                       tracekit_profile *profile);

/* The figure that is compared. Default: the total. */
TRACEKIT_API void tracekit_diff_set_metric(tracekit_diff *diff, tracekit_metric metric);

/* The figure whose change orders the report. Default: the one that is compared. */
TRACEKIT_API void tracekit_diff_set_sort(tracekit_diff *diff, tracekit_metric metric);

/* Turns the gate on: it fails where a group grows by more than this. */
TRACEKIT_API void tracekit_diff_set_fail_above(tracekit_diff *diff, double percent);

/* Applies that percentage to counters too. Default: false. */
TRACEKIT_API void tracekit_diff_set_gate_counters(tracekit_diff *diff, bool gate);

/* The figure of counters that is compared. Default: their maximum. */
TRACEKIT_API void tracekit_diff_set_counter_figure(tracekit_diff *diff,
                                                   tracekit_counter_figure figure);

/* Turns the gate on for the rows that match, with the growth allowed. The last that fits holds. */
TRACEKIT_API void tracekit_diff_add_limit(tracekit_diff *diff, const char *glob,
                                          tracekit_limit_kind kind, double growth);

/* The gate overlooks changes in total or self time, and groups, up to this long. Default: 1 ms. */
TRACEKIT_API void tracekit_diff_set_noise(tracekit_diff *diff, int64_t nanoseconds);

/* The gate overlooks groups that only one side has. Default: false. */
TRACEKIT_API void tracekit_diff_set_allow_missing(tracekit_diff *diff, bool allow);

/* False after an error; else true if the gate is off or finds no fault. */
TRACEKIT_API bool tracekit_diff_passed(tracekit_diff *diff);

/* The least growth, in percent, that the runs can tell from noise in a typical group. */
TRACEKIT_API double tracekit_diff_sensitivity(tracekit_diff *diff);

/* A row is borrowed until the diff is next changed. An index past the end gives NULL. */
TRACEKIT_API size_t tracekit_diff_row_count(const tracekit_diff *diff, tracekit_diff_part part);
TRACEKIT_API const tracekit_diff_row *tracekit_diff_row_at(tracekit_diff *diff,
                                                           tracekit_diff_part part, size_t index);

/* As tracekit_group_key, or for a counter as tracekit_counter_key. A function has its name. */
TRACEKIT_API tracekit_string tracekit_diff_row_key(const tracekit_diff_row *row, size_t index);

/* How many runs of a side have the row, and their median and standard deviation in the metric. */
TRACEKIT_API size_t tracekit_diff_row_runs(const tracekit_diff_row *row, tracekit_diff_side side);
TRACEKIT_API double tracekit_diff_row_median(const tracekit_diff_row *row, tracekit_diff_side side);
TRACEKIT_API double tracekit_diff_row_spread(const tracekit_diff_row *row, tracekit_diff_side side);

/* Why it fails the gate, such as "grew", or NULL. */
TRACEKIT_API const char *tracekit_diff_row_failure(const tracekit_diff_row *row);

/* Whether it would fail, but that the spread could explain its change. */
TRACEKIT_API bool tracekit_diff_row_is_unsure(const tracekit_diff_row *row);

/*
 * Writes the report as text, JSON, Markdown, JUnit or an SVG flame graph, which needs stats that
 * keep stacks. A row that fails the gate is never left out.
 */
TRACEKIT_API tracekit_status tracekit_diff_write(tracekit_diff *diff, const tracekit_layout *layout,
                                                 tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_diff_status(const tracekit_diff *diff);
TRACEKIT_API const char *tracekit_diff_message(const tracekit_diff *diff);

TRACEKIT_API void tracekit_diff_free(tracekit_diff *diff);

#endif
