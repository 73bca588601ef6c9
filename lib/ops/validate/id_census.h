/* A census of a trace's pids and tids, to tell which of them viewers confuse. */
#ifndef TK_OPS_VALIDATE_ID_CENSUS_H
#define TK_OPS_VALIDATE_ID_CENSUS_H

#include "model/threads.h"
#include "model/viewer.h"
#include "ops/validate/rules.h"
#include "ops/validate/subject.h"

/* Spellings are sets of 1 << tk_id_kind. */
typedef struct tk_process_ids {
    struct tk_thread_ids *first_thread;
    tk_rule_set faults;
    int64_t new_pid; /* for repair; 0 keeps the old one */
    uint8_t spellings;
    bool named;
} tk_process_ids;

typedef struct tk_thread_ids {
    tk_id pid; /* these point into the census */
    tk_id tid;
    tk_process_ids *process; /* from tk_id_census_judge on */
    tk_str name;
    tk_rule_set faults;
    int64_t new_tid;
    tk_subject first;
    uint8_t pid_spellings;
    uint8_t tid_spellings; /* on events that viewers put on the thread */
    bool names_process;
} tk_thread_ids;

typedef struct tk_id_census {
    tk_threads threads;
    tk_threads processes;
    tk_arena names;
} tk_id_census;

#define TK_ID_CENSUS                                                                               \
    ((tk_id_census){TK_THREADS_OF(tk_thread_ids), TK_THREADS_OF(tk_process_ids), {0}})

/* The slow part of tk_id_census_note. False if there is no memory. */
bool tk_id_census_learn(tk_id_census *ids, tk_thread_ids *thread, const tk_event *event);

/* Takes note of an event, and returns its thread; NULL if there is no memory. */
TK_ALWAYS_INLINE tk_thread_ids *tk_id_census_note(tk_id_census *ids, const tk_event *event)
{
    tk_thread_ids *thread = tk_thread_of(&ids->threads, event);
    bool is_known = thread && thread->pid_spellings >> event->pid.kind &
                                  thread->tid_spellings >> event->tid.kind & 1;
    if (TK_LIKELY(is_known && event->phase != TRACEKIT_PHASE_METADATA))
        return thread;
    return thread && tk_id_census_learn(ids, thread, event) ? thread : NULL;
}

/* After the last event, sets the `faults` of each process and thread. False if there is no memory.
 */
bool tk_id_census_judge(tk_id_census *ids, const tk_viewer *viewer);

size_t tk_id_census_bytes(const tk_id_census *ids);
void tk_id_census_free(tk_id_census *ids);

#endif
