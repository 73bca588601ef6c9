/* The state of the stats while they read one trace. */
#ifndef TK_ANALYSIS_STATS_GATHER_H
#define TK_ANALYSIS_STATS_GATHER_H

#include "analysis/stats/project.h"
#include "analysis/stats/stats.h"
#include "analysis/stats/totals.h"
#include "model/paged_array.h"
#include "timeline/step.h"

/*
 * The data of a thread or process is its label, which the stats own, since a group's longest span
 * outlasts the timeline. A failed allocation sets `times.failed`.
 */
typedef struct tk_gathering {
    tk_stats *stats;
    tk_source *source; /* projected */
    const char *file;
    tk_batch batch;
    tk_timeline timeline;
    tk_totals times;
    tk_buffer key;
    tk_buffer scratch;
    const tk_ranks *ranks; /* NULL unless a key needs them */
    bool is_by_plain_name;
    bool counts_async; /* in groups */
    bool stacks_async;
    bool is_planned; /* see tk_plan_groups */
    tk_paged_array begin_groups;
    uint64_t begins;
    /* Without a sort, the pass ends at the first event that a sort might have moved or measured. */
    bool checks_order;
    int64_t latest_time;
} tk_gathering;

/* Gives `take` each batch that is left. */
tracekit_status tk_gather_batches(tk_gathering *gathering, void (*take)(tk_gathering *gathering));

/* The slow paths of the two calls below. */
bool tk_gather_label(tk_gathering *gathering, const tk_event *event, tk_thread *thread);
tk_group *tk_gather_any_group(tk_gathering *gathering, const tk_event *event,
                              const tk_thread_label *thread);

static inline const tk_thread_label *tk_label_of(tk_thread *thread)
{
    return *TK_DATA(tk_thread_label *, thread);
}

/* These return NULL if there is no memory. */

/* Also takes the name that a metadata event gives. */
TK_ALWAYS_INLINE tk_thread *tk_gather_thread(tk_gathering *gathering, const tk_event *event)
{
    tk_thread *thread = tk_timeline_thread(&gathering->timeline, event, TK_NAMES);
    if (TK_LIKELY(thread && tk_label_of(thread) && event->phase != TRACEKIT_PHASE_METADATA))
        return thread;
    return thread && tk_gather_label(gathering, event, thread) ? thread : NULL;
}

TK_ALWAYS_INLINE tk_group *tk_gather_group(tk_gathering *gathering, const tk_event *event,
                                           const tk_thread_label *thread)
{
    const tk_stats *stats = gathering->stats;
    uint32_t index = TK_LIKELY(gathering->is_by_plain_name)
                         ? tk_map_index(&stats->groups, event->name, tk_str_hash(event->name))
                         : TK_MAP_ABSENT;
    return TK_LIKELY(index != TK_MAP_ABSENT) ? stats->groups.entries.items[index].value
                                             : tk_gather_any_group(gathering, event, thread);
}

/* The part of a group that holds its async spans. */
tk_group *tk_gather_async_group(tk_gathering *gathering, tk_group *group);

/*
 * The arguments of an end join those of its begin, so they can decide the group of a span, which
 * must be known at its start. This pass finds each begin's group, and rewinds.
 */
tracekit_status tk_plan_groups(tk_gathering *gathering);

#endif
