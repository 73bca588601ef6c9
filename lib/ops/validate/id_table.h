/* A trace's pids and tids, to tell which of them viewers confuse. They live in a timeline. */
#ifndef TK_OPS_VALIDATE_ID_TABLE_H
#define TK_OPS_VALIDATE_ID_TABLE_H

#include "ops/validate/rules.h"
#include "ops/validate/subject.h"
#include "ops/validate/written_order.h"
#include "timeline/step.h"

/* The data of a process. Spellings are sets of 1 << tk_id_kind. */
typedef struct tk_process_ids {
    tk_thread *first_thread;
    tk_rule_set faults;
    int64_t new_pid; /* for repair; 0 keeps the old one */
    uint8_t spellings;
    bool is_selected; /* for validate: one of its events is */
} tk_process_ids;

/* The data of a thread. */
typedef struct tk_thread_ids {
    tk_id pid; /* these point into the timeline */
    tk_id tid;
    tk_rule_set faults;
    int64_t new_tid;
    int64_t *lane_tids;   /* for repair: of lane 1 and up */
    int64_t after_anchor; /* 1 ns after the last slice that repair has added to carry a flow */
    uint16_t lane_count;
    uint8_t pid_spellings;
    uint8_t tid_spellings; /* on events that viewers put on the thread */
    tk_written_order written;
    tk_subject first;
    bool is_selected;
    bool has_empty_end; /* repair has closed a begin that starts as the trace ends */
} tk_thread_ids;

static inline tk_thread_ids *tk_ids_of(const tk_thread *thread)
{
    return TK_DATA(tk_thread_ids, thread);
}

static inline tk_process_ids *tk_process_ids_of(const tk_thread *thread)
{
    return TK_DATA(tk_process_ids, thread->process);
}

static inline void tk_id_table_init(tk_timeline *timeline, size_t slice_size, tk_budget *budget)
{
    tk_data_sizes sizes = {slice_size, sizeof(tk_thread_ids), sizeof(tk_process_ids)};
    tk_timeline_init(timeline, sizes, budget);
}

/* The slow part of tk_id_table_note. False if there is no memory. */
bool tk_id_table_learn(tk_timeline *timeline, tk_thread *thread, const tk_event *event);

/* Takes note of an event, in any order, and returns its thread; NULL if there is no memory. */
TK_ALWAYS_INLINE tk_thread *tk_id_table_note(tk_timeline *timeline, const tk_event *event)
{
    tk_thread *thread = tk_timeline_thread(timeline, event, TK_NAMES);
    bool is_known = thread && tk_ids_of(thread)->pid_spellings >> event->pid.kind &
                                  tk_ids_of(thread)->tid_spellings >> event->tid.kind & 1;
    if (TK_LIKELY(is_known && event->phase != TRACEKIT_PHASE_METADATA))
        return thread;
    return thread && tk_id_table_learn(timeline, thread, event) ? thread : NULL;
}

/* After the last event, sets the `faults` of each process and thread. */
void tk_id_table_check(tk_timeline *timeline, const tk_viewer *viewer);

/* Starts the timeline over, with all that follows the order of its events. */
void tk_id_table_restart(tk_timeline *timeline);

#endif
