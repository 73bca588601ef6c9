#include "ops/repair/renumber.h"

#include "model/edit.h"

/* New ids follow the trace's own where that keeps them below this, so that they sort after them. */
#define ROOMY_ID (INT32_MAX / 2)

static bool reserve(tk_renumberer *renumberer, tk_id id)
{
    if (tk_id_is_text(id) || (uint64_t)id.number > INT32_MAX)
        return true;
    if (id.number < ROOMY_ID)
        renumberer->next = TK_MAX(renumberer->next, (uint32_t)id.number);
    return tk_word_map_get(&renumberer->used, (uint64_t)id.number, NULL);
}

int64_t tk_fresh_id(tk_renumberer *renumberer)
{
    while (tk_word_map_find(&renumberer->used, ++renumberer->next))
        continue;
    return renumberer->next;
}

static bool fix_id(tk_changes *changes, tk_rule rule, tk_rule_set faults, const tk_thread *thread)
{
    if (!(faults & tk_rule_bit(rule)) || changes->ignored[rule])
        return false;
    tk_count_change(changes, rule, tk_ids_of(thread)->first.place, 1);
    return true;
}

static bool add_name(const tk_renumberer *renumberer, const tk_thread *thread, bool of_process,
                     tk_batch *names)
{
    const tk_thread_ids *old = tk_ids_of(thread);
    tk_event ids = {.pid = old->pid, .tid = old->tid};
    if (tk_process_ids_of(thread)->spellings == 1 << TK_ID_QUOTED)
        ids.pid.kind = TK_ID_QUOTED;
    tk_renumber(renumberer, thread, &ids);
    if (of_process)
        return tk_add_naming(names, TK_STR("process_name"), ids.pid, (tk_id){0},
                             tk_id_label("pid ", old->pid, &names->arena));
    return tk_add_naming(names, TK_STR("thread_name"), ids.pid, ids.tid,
                         tk_id_label("tid ", old->tid, &names->arena));
}

/* The number that a string spells, where viewers take it for no other. */
static int64_t number_for(tk_renumberer *renumberer, tk_id id)
{
    bool fits = !tk_id_is_text(id) && id.number > 0 && id.number <= INT32_MAX;
    return fits ? id.number : tk_fresh_id(renumberer);
}

static bool plan_thread(tk_renumberer *renumberer, tk_changes *changes, const tk_thread *thread,
                        tk_batch *names)
{
    tk_process_ids *process = tk_process_ids_of(thread);
    tk_thread_ids *ids = tk_ids_of(thread);
    if (process->first_thread == thread) {
        fix_id(changes, TK_RULE_ID_SPELLING, process->faults, thread);
        if (fix_id(changes, TK_RULE_WIDE_ID, process->faults, thread))
            process->new_pid = tk_fresh_id(renumberer);
        else if (fix_id(changes, TK_RULE_STRING_ID_NAME, process->faults, thread))
            process->new_pid = number_for(renumberer, ids->pid);
        if (process->new_pid && !thread->process->name.size &&
            !add_name(renumberer, thread, true, names))
            return false;
    }
    fix_id(changes, TK_RULE_ID_SPELLING, ids->faults, thread);
    if (fix_id(changes, TK_RULE_WIDE_ID, ids->faults, thread) ||
        fix_id(changes, TK_RULE_TID_ZERO, ids->faults, thread))
        ids->new_tid = tk_fresh_id(renumberer);
    else if (fix_id(changes, TK_RULE_STRING_ID_NAME, ids->faults, thread))
        ids->new_tid = number_for(renumberer, ids->tid);
    /* Events without a tid follow the pid to its new number, so those that repeat it must too. */
    else if (process->new_pid && (ids->tid_spellings & 1U << TK_ID_ABSENT) &&
             ids->tid_spellings != 1U << TK_ID_ABSENT)
        ids->new_tid = process->new_pid;
    return !ids->new_tid || thread->name.size || add_name(renumberer, thread, false, names);
}

bool tk_renumberer_plan(tk_renumberer *renumberer, tk_changes *changes, const tk_viewer *viewer,
                        tk_batch *names)
{
    tk_timeline *timeline = renumberer->timeline;
    renumberer->respells = !changes->ignored[TK_RULE_ID_SPELLING];
    tk_id_table_check(timeline, viewer);
    bool succeeded = true;
    for (size_t index = 0; succeeded && index < tk_timeline_thread_count(timeline); index++) {
        const tk_thread_ids *ids = tk_ids_of(tk_timeline_thread_at(timeline, index));
        succeeded = reserve(renumberer, ids->pid) && reserve(renumberer, ids->tid);
    }
    for (size_t index = 0; succeeded && index < tk_timeline_thread_count(timeline); index++)
        succeeded = plan_thread(renumberer, changes, tk_timeline_thread_at(timeline, index), names);
    return succeeded;
}

static void renumber_id(const tk_renumberer *renumberer, tk_id *id, int64_t number,
                        tk_rule_set faults)
{
    if (number)
        *id = tk_id_of(number);
    else if (id->kind == TK_ID_QUOTED && renumberer->respells &&
             (faults & tk_rule_bit(TK_RULE_ID_SPELLING)))
        id->kind = TK_ID_NUMBER;
}

static void renumber_arg(tk_arg *id, int64_t number)
{
    if (id && number)
        *id = tk_arg_of_word(id->key, id->type == TRACEKIT_TYPE_KOID ? id->type : TRACEKIT_TYPE_INT,
                             (uint64_t)number);
}

bool tk_renumber(const tk_renumberer *renumberer, const tk_thread *thread, tk_event *event)
{
    const tk_process_ids *process = tk_process_ids_of(thread);
    renumber_id(renumberer, &event->pid, process->new_pid, process->faults);
    renumber_id(renumberer, &event->tid, tk_ids_of(thread)->new_tid, tk_ids_of(thread)->faults);
    tk_scheduled scheduled[TK_MOST_SCHEDULED];
    for (size_t left = tk_scheduled_threads(event, scheduled); left--;) {
        tk_event ids;
        if (!tk_timeline_scheduled_ids(renumberer->timeline, scheduled[left], &ids))
            return false;
        const tk_thread *other = tk_threads_find(&renumberer->timeline->threads, ids.pid, ids.tid);
        renumber_arg(scheduled[left].pid, other ? tk_process_ids_of(other)->new_pid : 0);
        renumber_arg(scheduled[left].tid, other ? tk_ids_of(other)->new_tid : 0);
    }
    return true;
}
