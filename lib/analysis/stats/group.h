/* The figures of one group of spans. */
#ifndef TK_ANALYSIS_STATS_GROUP_H
#define TK_ANALYSIS_STATS_GROUP_H

#include <tracekit/stats.h>

#include "analysis/stats/concurrency.h"
#include "analysis/stats/histogram.h"
#include "report/thread_label.h"

enum {
    TK_METRIC_COUNT = TRACEKIT_METRIC_PEAK + 1
};

/* Sums stop at INT64_MAX, which is 292 years. */
typedef struct tracekit_group {
    tk_str key; /* its values: see tk_add_key_part */
    uint32_t key_count;
    uint32_t index; /* in the order of arrival */
    int64_t total;
    int64_t self;
    int64_t sum;
    int64_t min;
    int64_t max;
    int64_t max_start; /* of the first span of that length */
    const tk_thread_label *max_thread;
    uint64_t unfinished;
    uint64_t async_count;
    int64_t cpu;
    uint64_t cpu_count;
    tk_histogram lengths;
    /* That of a group in the table counts for its other parts too, which point to it. */
    tk_concurrency concurrency;
    struct tracekit_group *in_table;
    /* A group in the table holds the spans of threads. If it has async ones, these are set. */
    struct tracekit_group *async;
    struct tracekit_group *whole; /* both together, as of tk_join_group */
} tk_group;

/* All the spans of a group in the table. */
static inline const tk_group *tk_whole_group(const tk_group *group)
{
    return group->whole ? group->whole : group;
}

/* Brings `whole` up to date. False if there is no memory. */
bool tk_join_group(tk_group *group, tk_arena *arena);

void tk_group_free(tk_group *group);

/* Joins values into a key. The last has no length before it, so a single value is its own key. */
static inline void tk_add_key_part(tk_buffer *key, tk_str value, bool last)
{
    if (!last)
        tk_buffer_add_varint(key, value.size);
    tk_buffer_add_str(key, value);
}

tk_str tk_key_part(tk_str key, size_t count, size_t index);

static inline tk_str tk_group_value(const tk_group *group, size_t index)
{
    return tk_key_part(group->key, group->key_count, index);
}

/* Orders keys of `count` values by their first value, then their second, and so on. */
int tk_compare_keys(tk_str a, tk_str b, size_t count);

static inline bool tk_metric_is_time(tracekit_metric metric)
{
    return metric != TRACEKIT_METRIC_COUNT && metric != TRACEKIT_METRIC_PEAK;
}

/* False where the metric's 0 stands for "unknown". */
static inline bool tk_group_has_metric(const tk_group *group, tracekit_metric metric)
{
    return metric != TRACEKIT_METRIC_CPU || group->cpu_count;
}

/* The total over the wall time. */
double tk_mean_concurrency(const tk_group *group);

/* What follows the metric's name in JSON and CSV. */
static inline const char *tk_metric_suffix(tracekit_metric metric)
{
    return metric == TRACEKIT_METRIC_COUNT  ? ""
           : metric == TRACEKIT_METRIC_PEAK ? "_concurrency"
                                            : "_ns";
}

/* A count, or a length in three digits. */
void tk_add_metric(tk_buffer *text, tracekit_metric metric, int64_t value);

#endif
