/*
 * Where the time goes: figures for groups of spans, and the ranges of counters.
 *
 *     tracekit_stats *stats = tracekit_stats_new();
 *     tracekit_stats_group_by(stats, "arg:detail");
 *     tracekit_stats_add(stats, tracekit_read_path("in.json", NULL));
 *     if (tracekit_stats_write(stats, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_stats_message(stats));
 *     tracekit_stats_free(stats);
 *
 * tracekit-stats(1) defines the figures. Every call accepts NULL, and the first error stays.
 * One thread at a time may use a handle.
 */
#ifndef TRACEKIT_STATS_H
#define TRACEKIT_STATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_stats tracekit_stats;
typedef struct tracekit_group tracekit_group;
typedef struct tracekit_counter tracekit_counter; /* one series of a counter */

/* All but the count and the peak are nanoseconds. */
typedef enum tracekit_metric {
    TRACEKIT_METRIC_TOTAL = 0, /* a span inside another of its group adds nothing */
    TRACEKIT_METRIC_SELF = 1,
    TRACEKIT_METRIC_COUNT = 2,
    TRACEKIT_METRIC_MEAN = 3,
    TRACEKIT_METRIC_P50 = 4,
    TRACEKIT_METRIC_P99 = 5,
    TRACEKIT_METRIC_MAX = 6,
    TRACEKIT_METRIC_MIN = 7,
    TRACEKIT_METRIC_CPU = 8,  /* of the spans that have one: see tracekit_group_cpu_count */
    TRACEKIT_METRIC_WALL = 9, /* in which at least one of them runs */
    TRACEKIT_METRIC_PEAK = 10 /* the most that run at once */
} tracekit_metric;

/* What tells series apart. The last three are empty unless spans are grouped by them too. */
typedef enum tracekit_counter_key_part {
    TRACEKIT_COUNTER_KEY_NAME = 0,
    TRACEKIT_COUNTER_KEY_ID = 1,
    TRACEKIT_COUNTER_KEY_SERIES = 2,
    TRACEKIT_COUNTER_KEY_PROCESS = 3,
    TRACEKIT_COUNTER_KEY_FILE = 4,
    TRACEKIT_COUNTER_KEY_RANK = 5
} tracekit_counter_key_part;

typedef enum tracekit_counter_figure {
    TRACEKIT_COUNTER_SAMPLES = 0,
    TRACEKIT_COUNTER_MIN = 1,
    TRACEKIT_COUNTER_MEAN = 2,      /* of the samples */
    TRACEKIT_COUNTER_TIME_MEAN = 3, /* each value weighs as long as it holds */
    TRACEKIT_COUNTER_MAX = 4,
    TRACEKIT_COUNTER_LAST = 5
} tracekit_counter_figure;

/* Such as "total", as options and reports spell it. NULL past the last metric. */
TRACEKIT_API const char *tracekit_metric_name(tracekit_metric metric);

/* Returns NULL if there is no memory. */
TRACEKIT_API tracekit_stats *tracekit_stats_new(void);

/*
 * Before the first trace, adds a key: "name", "category", "thread", "process", "thread-name",
 * "process-name", "file", "file-name", "rank" or "arg:KEY". Without any, spans are grouped by name.
 */
TRACEKIT_API void tracekit_stats_group_by(tracekit_stats *stats, const char *key);

/*
 * Before the first trace, these change names before they are grouped: by a rule, which is
 * "numbers", "addresses", "templates" or "REGEX=TEXT", and ahead of all rules by demangling.
 */
TRACEKIT_API void tracekit_stats_fold(tracekit_stats *stats, const char *rule);
TRACEKIT_API void tracekit_stats_set_demangle(tracekit_stats *stats, bool demangle);

/* Before the first trace, asks for the stacks of the folded and SVG layouts. Default: false. */
TRACEKIT_API void tracekit_stats_set_keep_stacks(tracekit_stats *stats, bool keep_stacks);

/*
 * Adds the spans and counters of one trace, sorting it if need be, and frees the source. The
 * tables may take 256 MiB, or the source's memory option if that is more: then
 * TRACEKIT_ERROR_LIMIT.
 */
TRACEKIT_API tracekit_status tracekit_stats_add(tracekit_stats *stats, tracekit_source *source);

/* Orders the groups, largest first and equal ones by their keys. Default: by total. */
TRACEKIT_API void tracekit_stats_set_sort(tracekit_stats *stats, tracekit_metric metric);

/* A group is borrowed until the stats are freed. An index past the end gives NULL. */
TRACEKIT_API size_t tracekit_stats_group_count(const tracekit_stats *stats);
TRACEKIT_API const tracekit_group *tracekit_stats_group_at(tracekit_stats *stats, size_t index);

/* The group's value for a key, counted in the order of tracekit_stats_group_by. */
TRACEKIT_API tracekit_string tracekit_group_key(const tracekit_group *group, size_t index);

TRACEKIT_API int64_t tracekit_group_metric(const tracekit_group *group, tracekit_metric metric);

/*
 * The shortest length that `percent` of the spans do not exceed. It is exact for a group of up to
 * 256 spans, and else off by at most 1/128 of the true value.
 */
TRACEKIT_API int64_t tracekit_group_percentile(const tracekit_group *group, double percent);

/* How many of the group's spans have a CPU time. */
TRACEKIT_API uint64_t tracekit_group_cpu_count(const tracekit_group *group);

/* The series of counters, by their keys. They are borrowed as groups are. */
TRACEKIT_API size_t tracekit_stats_counter_count(const tracekit_stats *stats);
TRACEKIT_API const tracekit_counter *tracekit_stats_counter_at(tracekit_stats *stats, size_t index);

TRACEKIT_API tracekit_string tracekit_counter_key(const tracekit_counter *counter,
                                                  tracekit_counter_key_part part);
TRACEKIT_API double tracekit_counter_value(const tracekit_counter *counter,
                                           tracekit_counter_figure figure);

/* When it first had its largest value. */
TRACEKIT_API int64_t tracekit_counter_max_time(const tracekit_counter *counter);

/* Writes the report as text, JSON, CSV, folded stacks, Markdown or an SVG flame graph. */
TRACEKIT_API tracekit_status tracekit_stats_write(tracekit_stats *stats,
                                                  const tracekit_layout *layout,
                                                  tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_stats_status(const tracekit_stats *stats);
TRACEKIT_API const char *tracekit_stats_message(const tracekit_stats *stats);

TRACEKIT_API void tracekit_stats_free(tracekit_stats *stats);

#endif
