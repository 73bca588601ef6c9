/* The range of each series of each counter. */
#ifndef TK_ANALYSIS_STATS_COUNTERS_H
#define TK_ANALYSIS_STATS_COUNTERS_H

#include <tracekit/stats.h>

#include "analysis/stats/keys.h"
#include "base/map.h"

/* The values that make up a series' key: see tk_key_part. */
enum {
    TK_SERIES_COUNTER = TRACEKIT_COUNTER_KEY_NAME,
    TK_SERIES_ID = TRACEKIT_COUNTER_KEY_ID,
    TK_SERIES_NAME = TRACEKIT_COUNTER_KEY_SERIES,
    TK_SERIES_PROCESS = TRACEKIT_COUNTER_KEY_PROCESS,
    TK_SERIES_FILE = TRACEKIT_COUNTER_KEY_FILE,
    TK_SERIES_RANK = TRACEKIT_COUNTER_KEY_RANK,
    TK_SERIES_PARTS
};

typedef struct tracekit_counter {
    tk_str key;
    uint64_t samples;
    double min;
    double max;
    double sum;
    double last;
    int64_t max_time;
    double area; /* under its values, over `nanoseconds` */
    double nanoseconds;
    struct tk_level *level; /* the one that its last sample set, or NULL */
} tk_series;

/* The value that a series has in one process of the current trace. */
typedef struct tk_level {
    struct tk_level_key {
        tk_series *series;
        const tk_thread_label *process;
        uint64_t name; /* a hash of the name before it was folded */
    } key;
    double value;
    int64_t since;
} tk_level;

/* Start with TK_COUNTERS_INIT. */
typedef struct tk_counters {
    tk_map series;
    tk_map levels; /* a series may join those of several processes, which each hold a value */
    tk_buffer key;
    tk_buffer scratch;
} tk_counters;

#define TK_COUNTERS_INIT                                                                           \
    ((tk_counters){.series = TK_MAP_OF(tk_series), .levels = TK_MAP_OF(tk_level)})

/* Takes the values of a counter event, in time order. False if there is no memory. */
bool tk_counters_add(tk_counters *counters, const tk_keys *keys, const tk_event *event,
                     const tk_thread_label *thread, tk_folding *folding);

/* Ends a trace, until whose end the last values hold. */
void tk_counters_finish(tk_counters *counters, int64_t trace_end);

/* The series by their keys, in an array for the caller to free; NULL if there is no memory. */
const tk_series **tk_counters_sorted(const tk_counters *counters);

/* "COUNTER[ID] SERIES in PROCESS of rank RANK in FILE", printable, with only the parts that tell
 * something. */
void tk_add_series_label(tk_buffer *text, const tk_series *series);

/* Leaves them empty and ready for use. */
void tk_counters_free(tk_counters *counters);

#endif
