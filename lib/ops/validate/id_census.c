#include "ops/validate/id_census.h"

#include "model/metadata.h"
#include "ops/validate/slices.h"

enum {
    LONGEST_NAME = 200,
    AS_NUMBER = 1 << TK_ID_NUMBER,
    AS_STRING = 1 << TK_ID_QUOTED
};

/* Whether viewers read the event's tid. A counter's, for one, means nothing. */
static bool is_shown_on_thread(const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_METADATA)
        return tk_describes_thread(event);
    return event->phase == 'X' || tk_is_begin_or_end(event->phase) || tk_is_flow(event->phase) ||
           tk_is_thread_instant(event);
}

static bool learn_name(tk_id_census *ids, tk_thread_ids *thread, const tk_event *metadata)
{
    tk_str name = tk_utf8_prefix(tk_given_name(metadata), LONGEST_NAME);
    if (!name.size)
        return true;
    thread->names_process |= TK_STR_IS(metadata->name, "process_name");
    if (TK_STR_IS(metadata->name, "thread_name") && !tk_str_equal(name, thread->name))
        thread->name = tk_arena_copy(&ids->names, name);
    return !ids->names.failed;
}

bool tk_id_census_learn(tk_id_census *ids, tk_thread_ids *thread, const tk_event *event)
{
    bool is_new = !thread->pid_spellings;
    bool is_on_thread = is_shown_on_thread(event);
    if (is_new)
        tk_threads_ids(&ids->threads, tk_threads_count(&ids->threads) - 1, &thread->pid,
                       &thread->tid);
    if (is_new || (is_on_thread && !thread->tid_spellings))
        tk_remember(&thread->first, event, thread);
    thread->pid_spellings |= (uint8_t)(1U << event->pid.kind);
    if (is_on_thread)
        thread->tid_spellings |= (uint8_t)(1U << event->tid.kind);
    return event->phase != TRACEKIT_PHASE_METADATA || learn_name(ids, thread, event);
}

/* Viewers make up an id for any string, so only what is spelled as a number can be too wide. */
static tk_rule_set spelling_faults(tk_id id, unsigned spellings)
{
    if (tk_id_is_text(id))
        return TK_RULE_IF(WIDE_ID, spellings & 1U << TK_ID_UNQUOTED);
    if (!(spellings & AS_NUMBER))
        return 0;
    return TK_RULE_IF(WIDE_ID, (uint64_t)id.number > UINT32_MAX) |
           TK_RULE_IF(ID_SPELLING, spellings & AS_STRING);
}

static bool is_fused_with_main(tk_id_census *ids, const tk_thread_ids *thread)
{
    if (!(thread->tid_spellings & AS_NUMBER) || thread->tid.number != 0 ||
        tk_id_is_text(thread->pid))
        return false;
    const tk_thread_ids *main_thread = tk_threads_find(&ids->threads, thread->pid, thread->pid);
    return main_thread && main_thread != thread && main_thread->tid_spellings;
}

bool tk_id_census_judge(tk_id_census *ids, const tk_viewer *viewer)
{
    for (size_t index = 0; index < tk_threads_count(&ids->threads); index++) {
        tk_thread_ids *thread = tk_threads_at(&ids->threads, index);
        tk_process_ids *process = tk_threads_get(&ids->processes, thread->pid, tk_id_of(0));
        if (!process)
            return false;
        if (!process->first_thread)
            process->first_thread = thread;
        process->spellings |= thread->pid_spellings;
        process->named |= thread->names_process;
        process->faults = spelling_faults(thread->pid, process->spellings);
        thread->process = process;
        thread->faults =
            spelling_faults(thread->tid, thread->tid_spellings) |
            TK_RULE_IF(TID_ZERO, viewer->fuses_tid_zero && is_fused_with_main(ids, thread));
    }
    return true;
}

size_t tk_id_census_bytes(const tk_id_census *ids)
{
    return tk_map_bytes(&ids->threads.map) + tk_map_bytes(&ids->processes.map) + ids->names.size;
}

void tk_id_census_free(tk_id_census *ids)
{
    tk_threads_free(&ids->threads);
    tk_threads_free(&ids->processes);
    tk_arena_free(&ids->names);
}
