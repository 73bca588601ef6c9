#include "ops/validate/id_table.h"

#include "base/number_parse.h"
#include "model/metadata.h"
#include "model/system_trace.h"

enum {
    AS_NUMBER = 1 << TK_ID_NUMBER,
    AS_STRING = 1 << TK_ID_QUOTED
};

/* Whether viewers read the event's tid. A counter's, for one, means nothing. */
static bool is_shown_on_thread(const tk_event *event)
{
    if (event->tid.number == 0 && TK_FIELD(event, TK_LINE_FIELD))
        return false; /* in ftrace's text that is the idle thread, which viewers know */
    if (event->phase == TRACEKIT_PHASE_METADATA)
        return tk_describes_thread(event);
    return event->phase == 'X' || tk_is_begin_or_end(event->phase) || tk_is_flow(event->phase) ||
           (tk_is_instant(event->phase) && tk_is_on_thread(event));
}

bool tk_id_table_learn(tk_timeline *timeline, tk_thread *thread, const tk_event *event)
{
    tk_thread_ids *ids = tk_ids_of(thread);
    bool is_new = !ids->pid_spellings;
    bool is_on_thread = is_shown_on_thread(event);
    if (is_new)
        tk_timeline_ids(timeline, thread, &ids->pid, &ids->tid);
    if (is_new || (is_on_thread && !ids->tid_spellings))
        tk_remember(&ids->first, event, thread);
    ids->pid_spellings |= (uint8_t)(1U << event->pid.kind);
    if (is_on_thread)
        ids->tid_spellings |= (uint8_t)(1U << event->tid.kind);
    return event->phase != TRACEKIT_PHASE_METADATA ||
           tk_timeline_take_name(timeline, thread, event);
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

static bool hides_name(tk_id id, unsigned spellings, tk_str name)
{
    int64_t number;
    if (!name.size || (spellings & AS_NUMBER))
        return false;
    if (id.kind == TK_ID_TEXT)
        return (spellings & 1U << TK_ID_TEXT) && !tk_str_equal(name, tk_id_text(id));
    return (spellings & AS_STRING) && !(tk_parse_int(name, &number) && number == id.number);
}

static bool is_fused_with_main(tk_timeline *timeline, const tk_thread_ids *ids)
{
    if (!(ids->tid_spellings & AS_NUMBER) || ids->tid.number != 0 || tk_id_is_text(ids->pid))
        return false;
    const tk_thread *main_thread = tk_threads_find(&timeline->threads, ids->pid, ids->pid);
    return main_thread && tk_ids_of(main_thread) != ids && tk_ids_of(main_thread)->tid_spellings;
}

void tk_id_table_check(tk_timeline *timeline, const tk_viewer *viewer)
{
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        tk_thread *thread = tk_timeline_thread_at(timeline, index);
        tk_thread_ids *ids = tk_ids_of(thread);
        tk_process_ids *process = tk_process_ids_of(thread);
        if (!process->first_thread)
            process->first_thread = thread;
        process->spellings |= ids->pid_spellings;
        process->faults = spelling_faults(ids->pid, process->spellings) |
                          TK_RULE_IF(STRING_ID_NAME, viewer->names_by_string_ids &&
                                                         hides_name(ids->pid, process->spellings,
                                                                    thread->process->name));
        ids->faults =
            spelling_faults(ids->tid, ids->tid_spellings) |
            TK_RULE_IF(STRING_ID_NAME, viewer->names_by_string_ids &&
                                           hides_name(ids->tid, ids->tid_spellings, thread->name)) |
            TK_RULE_IF(TID_ZERO, viewer->fuses_tid_zero && is_fused_with_main(timeline, ids));
    }
}

void tk_id_table_restart(tk_timeline *timeline)
{
    tk_timeline_restart(timeline);
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++)
        tk_ids_of(tk_timeline_thread_at(timeline, index))->written = (tk_written_order){0};
}
