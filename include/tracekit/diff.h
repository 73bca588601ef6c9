/*
 * Comparing the figures of two runs, and judging the change.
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
#include "stats.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_diff tracekit_diff;

/*
 * Both must have the same keys. They stay the caller's, must outlast the diff, and must get no
 * further trace. An error of either becomes the diff's. Gives NULL only for lack of memory.
 */
TRACEKIT_API tracekit_diff *tracekit_diff_new(const tracekit_stats *before,
                                              const tracekit_stats *after);

/* The figure that is compared. Default: the total. */
TRACEKIT_API void tracekit_diff_set_metric(tracekit_diff *diff, tracekit_metric metric);

/* The figure whose change orders the report. Default: the one that is compared. */
TRACEKIT_API void tracekit_diff_set_sort(tracekit_diff *diff, tracekit_metric metric);

/* Turns the gate on: it fails where a group grows by more than this. */
TRACEKIT_API void tracekit_diff_set_fail_above(tracekit_diff *diff, double percent);

/* The gate overlooks changes in total or self time, and groups, up to this long. Default: 1 ms. */
TRACEKIT_API void tracekit_diff_set_noise(tracekit_diff *diff, int64_t nanoseconds);

/* The gate overlooks groups that only one run has. Default: false. */
TRACEKIT_API void tracekit_diff_set_allow_missing(tracekit_diff *diff, bool allow);

/* False after an error; else true if the gate is off or finds no fault. */
TRACEKIT_API bool tracekit_diff_passed(tracekit_diff *diff);

/* Writes the report as text, JSON or Markdown. A group that fails the gate is never left out. */
TRACEKIT_API tracekit_status tracekit_diff_write(tracekit_diff *diff, const tracekit_layout *layout,
                                                 tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_diff_status(const tracekit_diff *diff);
TRACEKIT_API const char *tracekit_diff_message(const tracekit_diff *diff);

TRACEKIT_API void tracekit_diff_free(tracekit_diff *diff);

#endif
