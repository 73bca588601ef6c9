/* Finding the thread and the group of an event, within the limit on memory. */
#include "analysis/stats/gather.h"
#include "model/metadata.h"

#define LEAST_TABLE_LIMIT TK_MIB(256)

static tk_thread_label *new_site(tk_gathering *gathering, tk_id id, const tk_thread_label *process)
{
    tk_arena *arena = &gathering->stats->sites;
    if (tk_id_is_text(id))
        id.text = tk_arena_copy(arena, tk_id_text(id)).data;
    tk_thread_label *site = tk_arena_take(arena, sizeof *site);
    if (arena->failed)
        return NULL;
    *site = (tk_thread_label){.id = id, .process = process, .file = gathering->file};
    return site;
}

static tk_thread_label *process_of(tk_gathering *gathering, const tk_event *event)
{
    tk_thread_label **process = tk_process_of(&gathering->processes, event);
    if (process && !*process)
        *process = new_site(gathering, tk_process_id(event), NULL);
    return process ? *process : NULL;
}

tk_thread_track *tk_gather_new_thread(tk_gathering *gathering, const tk_event *event,
                                      tk_thread_track *thread)
{
    const tk_thread_label *process = thread ? process_of(gathering, event) : NULL;
    if (process)
        thread->site = new_site(gathering, tk_thread_id(event), process);
    if (process && thread->site)
        return thread;
    gathering->timesheet.failed = true;
    return NULL;
}

void tk_gather_name(tk_gathering *gathering, const tk_event *event)
{
    tk_thread_track *thread = tk_gather_thread(gathering, event);
    if (!thread)
        return;
    tk_thread_label *site =
        TK_STR_IS(event->name, "thread_name") ? thread->site : process_of(gathering, event);
    tk_str name = tk_given_name(event);
    if (site && name.size && !tk_str_equal(name, site->name))
        site->name = tk_arena_copy(&gathering->stats->sites, name);
    gathering->timesheet.failed |= !site || gathering->stats->sites.failed;
}

static tk_group *group_with_key(tk_gathering *gathering, tk_str key)
{
    tk_map *groups = &gathering->stats->groups;
    bool added;
    tk_group *group = tk_map_get(groups, key, &added);
    if (group && added)
        *group = (tk_group){.key = TK_LAST(groups->entries).key,
                            .key_count = (uint32_t)gathering->stats->keys.count,
                            .index = (uint32_t)groups->entries.count - 1};
    gathering->timesheet.failed |= !group;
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
            value = tk_key_value(&keys->items[at], event, thread, &gathering->scratch);
        if (begin && value.size == 0)
            value = tk_group_value(begin, at);
        tk_add_key_part(&gathering->key, value, at + 1 == keys->count);
    }
    if (gathering->key.failed || gathering->scratch.failed) {
        gathering->timesheet.failed = true;
        return NULL;
    }
    return group_with_key(gathering, tk_buffer_str(&gathering->key));
}

tk_group *tk_gather_any_group(tk_gathering *gathering, const tk_event *event,
                              const tk_thread_label *thread)
{
    return group_with_values(gathering, event, thread, NULL);
}

tk_group *tk_gather_regroup(tk_gathering *gathering, const tk_group *begin, const tk_event *end)
{
    return group_with_values(gathering, end, NULL, begin);
}

static tracekit_status check_memory(tk_gathering *gathering)
{
    tk_stats *stats = gathering->stats;
    const tk_timesheet *timesheet = &gathering->timesheet;
    if (timesheet->failed)
        return tk_fail_memory(&stats->error);

    const struct {
        size_t bytes;
        const char *what;
    } tables[] = {
        {tk_map_bytes(&stats->groups) + timesheet->histogram_bytes, "groups"},
        {tk_map_bytes(&stats->counters.series), "counters"},
        {tk_map_bytes(&gathering->threads.map) + tk_map_bytes(&gathering->processes.map) +
             stats->sites.size,
         "threads"},
        {tk_span_pool_bytes(&timesheet->spans) + tk_word_map_bytes(&timesheet->async) +
             tk_word_map_bytes(&timesheet->outermost),
         "spans open at once"},
        {stats->stacks.frames.count * sizeof(tk_stack_frame) +
             tk_word_map_bytes(&stats->stacks.children),
         "distinct stacks"},
    };
    size_t total = 0;
    size_t largest = 0;
    for (size_t at = 0; at < TK_COUNT(tables); at++) {
        total += tables[at].bytes;
        largest = tables[at].bytes > tables[largest].bytes ? at : largest;
    }
    size_t limit = TK_MAX(gathering->source->options.memory, LEAST_TABLE_LIMIT);
    if (total <= limit)
        return stats->error.status;
    return tk_fail(&stats->error, TRACEKIT_ERROR_LIMIT,
                   "%s: there are too many %s for the limit of %zuM; select less of the trace, or "
                   "raise --memory above that",
                   gathering->file, tables[largest].what, limit >> 20);
}

tracekit_status tk_gather_batches(tk_gathering *gathering, void (*take)(tk_gathering *gathering))
{
    do {
        take(gathering);
        if (gathering->is_out_of_order)
            break;
        TK_TRY(check_memory(gathering));
    } while (tk_pull(gathering->source, &gathering->batch) == TRACEKIT_OK);
    return tk_fail_like(&gathering->stats->error, &gathering->source->error);
}
