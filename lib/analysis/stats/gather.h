/* The state of the stats while they read one trace. */
#ifndef TK_ANALYSIS_STATS_GATHER_H
#define TK_ANALYSIS_STATS_GATHER_H

#include "analysis/stats/stats.h"
#include "analysis/stats/timesheet.h"
#include "io/spool.h"
#include "model/source.h"
#include "model/threads.h"

typedef struct tk_thread_track {
    tk_stats_track track;
    char span_phase; /* B or X, whichever it had first; only in a pass that checks the order */
    tk_thread_label *site; /* the stats', since a group's longest span outlasts the table */
} tk_thread_track;

/* A failed allocation sets `timesheet.failed`. */
typedef struct tk_gathering {
    tk_stats *stats;
    tk_source *source; /* slim */
    const char *file;
    tk_batch batch;
    tk_threads threads;   /* of tk_thread_track */
    tk_threads processes; /* of pointers to sites */
    tk_timesheet timesheet;
    tk_buffer key;
    tk_buffer scratch;
    tk_spool *begin_groups; /* NULL, or the number of each begin's group: see tk_plan_groups */
    uint64_t begins;

    /* Without a sort, the pass ends at the first event that a sort might have moved or measured. */
    bool checks_order;
    bool is_out_of_order;
    int64_t latest_time;
} tk_gathering;

/* Gives `take` each batch that is left, and minds the memory. */
tracekit_status tk_gather_batches(tk_gathering *gathering, void (*take)(tk_gathering *gathering));

/* The slow paths of the two calls below. */
tk_thread_track *tk_gather_new_thread(tk_gathering *gathering, const tk_event *event,
                                      tk_thread_track *thread);
tk_group *tk_gather_any_group(tk_gathering *gathering, const tk_event *event,
                              const tk_thread_label *thread);

/* These return NULL if there is no memory. */
TK_ALWAYS_INLINE tk_thread_track *tk_gather_thread(tk_gathering *gathering, const tk_event *event)
{
    tk_thread_track *thread = tk_thread_of(&gathering->threads, event);
    return TK_LIKELY(thread && thread->site) ? thread
                                             : tk_gather_new_thread(gathering, event, thread);
}

TK_ALWAYS_INLINE tk_group *tk_gather_group(tk_gathering *gathering, const tk_event *event,
                                           const tk_thread_label *thread)
{
    const tk_stats *stats = gathering->stats;
    uint32_t index = TK_LIKELY(stats->keys.kinds == 1U << TK_KEY_NAME)
                         ? tk_map_index(&stats->groups, event->name, tk_str_hash(event->name))
                         : TK_MAP_ABSENT;
    return TK_LIKELY(index != TK_MAP_ABSENT) ? stats->groups.entries.items[index].value
                                             : tk_gather_any_group(gathering, event, thread);
}

/* The group that `begin`'s becomes with the values on its end. */
tk_group *tk_gather_regroup(tk_gathering *gathering, const tk_group *begin, const tk_event *end);

/* Takes note of a thread's or a process's name. */
void tk_gather_name(tk_gathering *gathering, const tk_event *event);

/*
 * The arguments of an end join those of its begin, so they can decide the group of a span, which
 * the timesheet must know at its start. This pass finds each begin's group, and rewinds.
 */
tracekit_status tk_plan_groups(tk_gathering *gathering);

#endif
