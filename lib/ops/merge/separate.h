/* Giving an event of an input the pid and the ids that keep it apart from the other inputs. */
#ifndef TK_OPS_MERGE_SEPARATE_H
#define TK_OPS_MERGE_SEPARATE_H

#include "ops/merge/ids.h"
#include "ops/merge/scheduling.h"

typedef struct tk_separation {
    tk_merge_input *input;
    tk_processes *processes;
    tk_merge_ids *ids;
    tk_scheduling *scheduling;
} tk_separation;

/* Most fields are a thread's CPU times. */
static inline bool tk_may_hold_ids(const tk_event *event)
{
    for (uint32_t index = 0; index < event->field_count; index++) {
        if (event->fields[index].type != TRACEKIT_TYPE_TIME)
            return true;
    }
    return false;
}

/* These return false if there is no memory. */

/* Sets `*process`, if the event has one. */
TK_ALWAYS_INLINE bool tk_separate_pid(tk_processes *processes, tk_event *event,
                                      tk_merged_process **process)
{
    if (!tk_has_process(event))
        return true;
    *process = tk_processes_of(processes, event);
    if (TK_UNLIKELY(!*process) || !(*process)->renumbered)
        return *process;
    if (TK_UNLIKELY(event->tid.kind == TK_ID_ABSENT) && tk_takes_pid_as_tid(event))
        event->tid = (*process)->original;
    event->pid = (*process)->pid;
    return true;
}

TK_ALWAYS_INLINE bool tk_separate_ids(const tk_separation *from, bool keep_ids, tk_event *event,
                                      tk_arena *arena)
{
    if (tk_may_hold_ids(event)) {
        if (!keep_ids &&
            !tk_scheduling_separate(from->scheduling, from->processes, from->input, event, arena))
            return false;
        tk_ids_separate_frames(from->ids, event, arena);
        if (!keep_ids)
            tk_ids_separate_links(from->ids, event, arena);
    }
    for (uint32_t index = 0; !keep_ids && index < event->arg_count; index++) {
        if (event->args[index].type == TRACEKIT_TYPE_JSON)
            tk_ids_follow_references(from->ids, event, &event->args[index], arena);
    }
    return true;
}

#endif
