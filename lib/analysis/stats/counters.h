/* The range of each series of each counter. */
#ifndef TK_ANALYSIS_STATS_COUNTERS_H
#define TK_ANALYSIS_STATS_COUNTERS_H

#include "analysis/stats/keys.h"
#include "base/map.h"

/* The values that make up a series' key: see tk_key_part. */
enum {
    TK_SERIES_COUNTER,
    TK_SERIES_ID,
    TK_SERIES_NAME,
    TK_SERIES_PROCESS, /* empty unless spans are grouped by thread or process */
    TK_SERIES_PARTS
};

typedef struct tk_series {
    tk_str key;
    uint64_t samples;
    double min;
    double max;
    double sum;
    double last;
    int64_t max_time;
} tk_series;

/* Start with TK_COUNTERS_INIT. */
typedef struct tk_counters {
    tk_map series;
    tk_buffer key;
    tk_buffer scratch;
} tk_counters;

#define TK_COUNTERS_INIT ((tk_counters){.series = TK_MAP_OF(tk_series)})

/* Takes the values of a counter event, in time order. False if there is no memory. */
bool tk_counters_add(tk_counters *counters, const tk_keys *keys, const tk_event *event,
                     const tk_thread_label *process);

/* The series by their keys, in an array for the caller to free; NULL if there is no memory. */
const tk_series **tk_counters_sorted(const tk_counters *counters);

/* "COUNTER[ID] SERIES in PROCESS", printable, with only the parts that tell something. */
void tk_add_series_label(tk_buffer *text, const tk_series *series);

/* Leaves them empty and ready for use. */
void tk_counters_free(tk_counters *counters);

#endif
