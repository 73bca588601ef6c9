#include "ops/repair/renumber.h"

#include "ops/repair/edit.h"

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

static bool fix_id(tk_changes *changes, tk_rule rule, tk_rule_set faults,
                   const tk_thread_ids *thread)
{
    if (!(faults & tk_rule_bit(rule)) || changes->ignored[rule])
        return false;
    tk_count_change(changes, rule, thread->first.place, 1);
    return true;
}

static bool add_name(const tk_renumberer *renumberer, const tk_thread_ids *thread, bool of_process,
                     tk_batch *names)
{
    tk_event ids = {.pid = thread->pid, .tid = thread->tid};
    if (thread->process->spellings == 1 << TK_ID_QUOTED)
        ids.pid.kind = TK_ID_QUOTED;
    tk_renumber(renumberer, thread, &ids);
    if (of_process)
        return tk_add_naming(names, TK_STR("process_name"), ids.pid, (tk_id){0},
                             tk_id_label("pid ", thread->pid, &names->arena));
    return tk_add_naming(names, TK_STR("thread_name"), ids.pid, ids.tid,
                         tk_id_label("tid ", thread->tid, &names->arena));
}

static bool plan_thread(tk_renumberer *renumberer, tk_changes *changes, tk_thread_ids *thread,
                        tk_batch *names)
{
    tk_process_ids *process = thread->process;
    if (process->first_thread == thread) {
        fix_id(changes, TK_RULE_ID_SPELLING, process->faults, thread);
        if (fix_id(changes, TK_RULE_WIDE_ID, process->faults, thread))
            process->new_pid = tk_fresh_id(renumberer);
        if (process->new_pid && !process->named && !add_name(renumberer, thread, true, names))
            return false;
    }
    fix_id(changes, TK_RULE_ID_SPELLING, thread->faults, thread);
    if (fix_id(changes, TK_RULE_WIDE_ID, thread->faults, thread) ||
        fix_id(changes, TK_RULE_TID_ZERO, thread->faults, thread))
        thread->new_tid = tk_fresh_id(renumberer);
    return !thread->new_tid || thread->name.size || add_name(renumberer, thread, false, names);
}

bool tk_renumberer_plan(tk_renumberer *renumberer, tk_changes *changes, const tk_viewer *viewer,
                        tk_batch *names)
{
    const tk_threads *threads = &renumberer->ids.threads;
    renumberer->respells = !changes->ignored[TK_RULE_ID_SPELLING];
    bool succeeded = tk_id_census_judge(&renumberer->ids, viewer);
    for (size_t index = 0; succeeded && index < tk_threads_count(threads); index++) {
        const tk_thread_ids *thread = tk_threads_at(threads, index);
        succeeded = reserve(renumberer, thread->pid) && reserve(renumberer, thread->tid);
    }
    for (size_t index = 0; succeeded && index < tk_threads_count(threads); index++)
        succeeded = plan_thread(renumberer, changes, tk_threads_at(threads, index), names);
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

void tk_renumber(const tk_renumberer *renumberer, const tk_thread_ids *thread, tk_event *event)
{
    renumber_id(renumberer, &event->pid, thread->process->new_pid, thread->process->faults);
    renumber_id(renumberer, &event->tid, thread->new_tid, thread->faults);
}

size_t tk_renumberer_bytes(const tk_renumberer *renumberer)
{
    return tk_id_census_bytes(&renumberer->ids) + tk_word_map_bytes(&renumberer->used);
}

void tk_renumberer_free(tk_renumberer *renumberer)
{
    tk_id_census_free(&renumberer->ids);
    tk_word_map_free(&renumberer->used);
}
