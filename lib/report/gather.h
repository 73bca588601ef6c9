/* The state of the stats while they read one trace. */
#ifndef TK_REPORT_GATHER_H
#define TK_REPORT_GATHER_H

#include "io/spool.h"
#include "model/source.h"
#include "model/threads.h"
#include "report/stats.h"
#include "report/timesheet.h"

typedef struct tk_thread_track {
    tk_track track;
    tk_site *site; /* in the stats' arena, since a group's longest span outlasts the table */
} tk_thread_track;

/* A failed allocation sets `timesheet.failed`. */
typedef struct tk_gathering {
    tk_stats *stats;
    tk_source *source; /* sorted and slim */
    const char *file;
    tk_batch batch;
    tk_threads threads;   /* of tk_thread_track */
    tk_threads processes; /* of pointers to sites */
    tk_timesheet timesheet;
    tk_buffer key;
    tk_buffer scratch;
    tk_spool *begin_groups; /* NULL, or the number of each begin's group: see tk_plan_groups */
    uint64_t begins;
} tk_gathering;

/* Gives `take` each batch that is left, and minds the memory. */
tracekit_status tk_gather_batches(tk_gathering *gathering, void (*take)(tk_gathering *gathering));

/* These return NULL if there is no memory. */
tk_thread_track *tk_gather_thread(tk_gathering *gathering, const tk_event *event);
tk_group *tk_gather_group(tk_gathering *gathering, const tk_event *event, const tk_site *thread);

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
