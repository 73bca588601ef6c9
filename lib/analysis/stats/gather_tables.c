/* Finding the thread and the group of an event. */
#include "analysis/stats/gather.h"

static tk_thread_label *new_label(tk_gathering *gathering, tk_id id, const tk_thread_label *process)
{
    tk_arena *arena = &gathering->stats->labels;
    if (tk_id_is_text(id))
        id.text = tk_arena_copy(arena, tk_id_text(id)).data;
    tk_thread_label *label = tk_arena_take(arena, sizeof *label);
    if (arena->failed)
        return NULL;
    *label = (tk_thread_label){.id = id, .process = process, .file = gathering->file};
    return label;
}

/* Inputs may come from several machines, so one pid in two of them is two processes. */
static tk_thread_label *new_process_label(tk_gathering *gathering, const tk_event *event)
{
    tk_thread_label *label = new_label(gathering, tk_process_id(event), NULL);
    bool *is_taken = label ? tk_process_of(&gathering->stats->pids, event) : NULL;
    if (!is_taken)
        return NULL;
    label->shares_id = *is_taken;
    *is_taken = true;
    return label;
}

static void copy_name(tk_arena *arena, tk_thread_label *label, tk_str name)
{
    if (!tk_str_equal(name, label->name))
        label->name = tk_arena_copy(arena, name);
}

bool tk_gather_label(tk_gathering *gathering, const tk_event *event, tk_thread *thread)
{
    tk_thread_label **process = TK_DATA(tk_thread_label *, thread->process);
    tk_thread_label **own = TK_DATA(tk_thread_label *, thread);
    if ((!*process && !(*process = new_process_label(gathering, event))) ||
        (!*own && !(*own = new_label(gathering, tk_thread_id(event), *process))))
        return false;
    if (event->phase == TRACEKIT_PHASE_METADATA &&
        !tk_timeline_take_name(&gathering->timeline, thread, event))
        return false;
    if (gathering->ranks)
        (*process)->rank = tk_rank_of(gathering->ranks, (*process)->id, thread->process->name);
    copy_name(&gathering->stats->labels, *own, thread->name);
    copy_name(&gathering->stats->labels, *process, thread->process->name);
    return !gathering->stats->labels.failed;
}

static tk_group *group_with_key(tk_gathering *gathering, tk_str key)
{
    tk_map *groups = &gathering->stats->groups;
    bool added;
    tk_group *group = tk_map_get(groups, key, &added);
    if (group && added)
        *group = (tk_group){.key = TK_LAST(groups->entries).key,
                            .key_count = (uint32_t)gathering->stats->keys.count,
                            .index = (uint32_t)groups->entries.count - 1,
                            .concurrency = TK_CONCURRENCY_INIT,
                            .in_table = group};
    gathering->times.failed |= !group;
    return group;
}

/* With `begin`, the event is its end, which gives the arguments that it has and nothing else. */
static tk_group *group_with_values(tk_gathering *gathering, const tk_event *event,
                                   const tk_thread_label *thread, const tk_group *begin)
{
    const tk_keys *keys = &gathering->stats->keys;
    gathering->key.size = 0;
    for (size_t at = 0; at < keys->count; at++) {
        tk_str value = {0};
        if (!begin || keys->items[at].kind == TK_KEY_ARG)
            value = tk_key_value(&keys->items[at], event, thread, &gathering->stats->folding,
                                 &gathering->scratch);
        if (begin && value.size == 0)
            value = tk_group_value(begin, at);
        tk_add_key_part(&gathering->key, value, at + 1 == keys->count);
    }
    if (gathering->key.failed || gathering->scratch.failed) {
        gathering->times.failed = true;
        return NULL;
    }
    return group_with_key(gathering, tk_buffer_str(&gathering->key));
}

tk_group *tk_gather_any_group(tk_gathering *gathering, const tk_event *event,
                              const tk_thread_label *thread)
{
    return group_with_values(gathering, event, thread, NULL);
}

tk_group *tk_gather_async_group(tk_gathering *gathering, tk_group *group)
{
    if (!group->async && (group->async = tk_arena_take(&gathering->stats->labels, sizeof *group)))
        *group->async =
            (tk_group){group->key, group->key_count, .index = group->index, .in_table = group};
    return group->async;
}

tracekit_status tk_gather_batches(tk_gathering *gathering, void (*take)(tk_gathering *gathering))
{
    tk_stats *stats = gathering->stats;
    do {
        size_t before = gathering->times.histogram_bytes;
        take(gathering);
        tk_budget_return(&stats->budget, before);
        if (gathering->times.failed || stats->folding.failed ||
            !tk_budget_take(&stats->budget, gathering->times.histogram_bytes))
            return tk_fail_memory(&stats->error);
    } while (!(gathering->checks_order && gathering->timeline.needs_sort) && !stats->error.status &&
             tk_pull(gathering->source, &gathering->batch) == TRACEKIT_OK);
    return tk_fail_like(&stats->error, &gathering->source->error);
}

/* Here a slice's data is its number among the begins. */
static bool plan_event(tk_gathering *gathering, const tk_event *event)
{
    tk_thread *thread = tk_gather_thread(gathering, event);
    tk_step step;
    if (!thread ||
        !tk_timeline_step_on(&gathering->timeline, event, tk_role_of(event), thread, &step,
                             gathering->counts_async ? TK_PAIRS | TK_ASYNC : TK_PAIRS))
        return false;
    if (!step.slice)
        return true;
    bool begins = step.role == TK_ROLE_BEGIN || step.role == TK_ROLE_ASYNC_BEGIN;
    if (begins)
        *TK_DATA(uint64_t, step.slice) = gathering->begins++;
    uint32_t *index =
        TK_PAGED_AT(&gathering->begin_groups, uint32_t, *TK_DATA(uint64_t, step.slice));
    const tk_group *group =
        group_with_values(gathering, event, tk_label_of(thread),
                          begins ? NULL : gathering->stats->groups.entries.items[*index].value);
    if (group)
        *index = group->index;
    return group;
}

static void plan_batch(tk_gathering *gathering)
{
    for (size_t at = 0; at < gathering->batch.events.count && !gathering->times.failed; at++)
        gathering->times.failed |= !plan_event(gathering, &gathering->batch.events.items[at]);
}

tracekit_status tk_plan_groups(tk_gathering *gathering)
{
    TK_TRY(tk_gather_batches(gathering, plan_batch));
    tk_timeline_restart(&gathering->timeline);
    gathering->begins = 0;
    gathering->is_planned = true;
    tracekit_source_rewind(gathering->source);
    return tk_fail_like(&gathering->stats->error, &gathering->source->error);
}
