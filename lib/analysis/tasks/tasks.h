/* The tasks of a trace, as their report holds them. */
#ifndef TK_ANALYSIS_TASKS_TASKS_H
#define TK_ANALYSIS_TASKS_TASKS_H

#include <tracekit/tasks.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "model/omissions.h"

typedef struct tk_task {
    int64_t id;
    int64_t parent_id;
    struct tk_task *parent; /* came earlier in the trace; the source, where the real one did not */
    struct tk_task *source;
    tk_str name;
    TK_ARRAY(tk_str) labels;
    int64_t first_seen;
    int64_t dispatched;
    int64_t start;
    int64_t end; /* of its last run; without one, when it was first seen */
    int64_t run;
    bool was_dispatched;
    bool has_run;
    bool is_unfinished;
    bool is_critical;
    uint32_t depth;
    uint32_t rows; /* that it and those under it take */
    uint32_t next_row;

    /* Of a source: the task that ends last, and how long the path to it spent in queues. */
    struct tk_task *last;
    int64_t path_queued;
} tk_task;

typedef struct tracekit_tasks {
    tk_arena arena;
    TK_ARRAY(tk_task *) arrivals;
    TK_ARRAY(tk_task *) sources; /* the slowest first */
    tk_task **rows;
    tk_omissions omissions;
    tk_error error;
} tk_tasks;

static inline int64_t tk_chain_latency(const tk_task *source)
{
    return tk_subtract_clamped(source->last->end, source->first_seen);
}

bool tk_task_figure(const tk_task *task, tracekit_task_figure figure, int64_t *value);

#endif
