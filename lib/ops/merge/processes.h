/* The processes of a merged trace: their pids, names and order. */
#ifndef TK_OPS_MERGE_PROCESSES_H
#define TK_OPS_MERGE_PROCESSES_H

#include "model/batch.h"
#include "model/metadata.h"
#include "model/system_trace.h"
#include "model/threads.h"
#include "ops/merge/input.h"

typedef struct tk_merged_process {
    tk_id pid;
    tk_id original;
    tk_event *naming; /* its last process_name event, or NULL */
    double sort_index;
    size_t place; /* among all processes, once its input has ended */
    bool renumbered;
    bool labelled; /* its name is held back, to get a label */
    bool known;
} tk_merged_process;

typedef struct tk_processes {
    tk_threads all;        /* by their new pids, in the order of the inputs */
    tk_threads input_pids; /* these two lead from the current input's ids into `all` */
    tk_threads input_threads;
    tk_arena kept;
    int64_t next_pid;
    size_t renumbered;
    bool keep_ids;
    bool labelling; /* the current input has a label, or may get one */
} tk_processes;

/* Members, FXT's records about the whole system, and metadata about the trace have no process. */
static inline bool tk_has_process(const tk_event *event)
{
    if (TK_LIKELY(event->pid.kind != TK_ID_ABSENT))
        return true;
    if (event->phase == TRACEKIT_PHASE_METADATA)
        return tk_describes_process(event) || (tk_describes_thread(event) && !tk_is_comm(event));
    return event->phase != TRACEKIT_PHASE_MEMBER && !TK_FIELD(event, TK_KIND_FIELD);
}

/* Whether an event without a tid is on the thread whose tid is its pid. */
static inline bool tk_takes_pid_as_tid(const tk_event *event)
{
    return event->phase != TRACEKIT_PHASE_COUNTER &&
           (event->phase != TRACEKIT_PHASE_METADATA || tk_describes_thread(event));
}

void tk_processes_init(tk_processes *processes, bool keep_ids);

/* The process that has this pid in the current input, or NULL if there is no memory. */
tk_merged_process *tk_processes_get(tk_processes *processes, tk_id pid);

/* Likewise for the event's process. */
TK_ALWAYS_INLINE tk_merged_process *tk_processes_of(tk_processes *processes, const tk_event *event)
{
    tk_merged_process **process = tk_thread_of(&processes->input_threads, event);
    if (TK_UNLIKELY(process && !*process))
        *process = tk_processes_get(processes, tk_process_id(event));
    return process ? *process : NULL;
}

/*
 * Sets `*taken` if the metadata event names or places the process, and must wait for
 * tk_processes_describe. Like the next two, it returns false if there is no memory.
 */
bool tk_processes_take(tk_processes *processes, tk_merged_process *process, const tk_event *event,
                       bool *taken);

/* Ends the current input. For one with samples, it notes the process of each tid. */
bool tk_processes_end_input(tk_processes *processes, tk_merge_input *input, bool has_samples);

/* Sets up a table that leads from an earlier input's pids to its processes among `all`. */
bool tk_processes_recall(tk_processes *recalled, const tk_processes *all,
                         const tk_merge_input *input);

/* Adds the metadata events that name and place the process at `index`. */
bool tk_processes_describe(const tk_processes *processes, size_t index, tk_str label,
                           tk_batch *batch);

/* For an input with samples: the process with that pid, or with a thread of that tid, or NULL. */
const tk_merged_process *tk_process_with_pid(const tk_merge_input *input, tk_id pid);
const tk_merged_process *tk_process_with_tid(const tk_merge_input *input, tk_id tid);

static inline tk_merged_process *tk_processes_at(const tk_processes *processes, size_t index)
{
    return tk_threads_at(&processes->all, index);
}

void tk_processes_free(tk_processes *processes);

#endif
