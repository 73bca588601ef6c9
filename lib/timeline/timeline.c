/* The timeline's life, its threads and their names, and the slices that flows bind to. */
#include "timeline/step.h"

#include "base/utf8.h"
#include "model/metadata.h"

enum {
    LONGEST_NAME_IN_LANE = 200
};

static size_t with_data(size_t size, size_t data)
{
    return size + (data + 7) / 8 * 8;
}

void tk_timeline_init(tk_timeline *timeline, tk_data_sizes sizes, tk_budget *budget)
{
    *timeline = (tk_timeline){
        .threads.map = {with_data(sizeof(tk_thread), sizes.thread), .arena.budget = budget},
        .processes.map = {with_data(sizeof(tk_process), sizes.process), .arena.budget = budget},
        .names.budget = budget,
        .by_tid = TK_WORD_MAP_WITHIN(budget, tk_id),
        .slices = {with_data(sizeof(tk_slice), sizes.slice), .budget = budget},
        .arena.budget = budget,
        .async = TK_WORD_MAP_WITHIN(budget, tk_slice *),
        .index = TK_WORD_MAP_WITHIN(budget, void *),
        .index_nodes.budget = budget,
        .waiting = {sizeof(tk_waiting_flow), .budget = budget},
        .latest_link = INT64_MIN};
    tk_flows_init(&timeline->flows, budget);
}

static void restart_thread(tk_thread *thread)
{
    *thread = (tk_thread){.last_start = INT64_MIN,
                          .last_end = INT64_MIN,
                          .latest = INT64_MIN,
                          .number = thread->number,
                          .process = thread->process,
                          .name = thread->name};
}

void tk_timeline_restart(tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++)
        restart_thread(tk_timeline_thread_at(timeline, index));
    tk_pool_free(&timeline->slices);
    tk_arena_free(&timeline->arena);
    tk_word_map_free(&timeline->async);
    tk_word_map_free(&timeline->index);
    tk_pool_free(&timeline->index_nodes);
    tk_flows_free(&timeline->flows);
    tk_pool_free(&timeline->waiting);
    timeline->slice_count = 0;
    timeline->arrived = NULL;
    timeline->latest_link = INT64_MIN;
    timeline->is_indexed = timeline->needs_sort = false;
}

void tk_timeline_free(tk_timeline *timeline)
{
    tk_threads_free(&timeline->threads);
    tk_threads_free(&timeline->processes);
    tk_arena_free(&timeline->names);
    tk_word_map_free(&timeline->by_tid);
    timeline->by_tid_count = 0;
    tk_timeline_restart(timeline);
}

void tk_timeline_finish(tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        for (const tk_slice *at = tk_timeline_thread_at(timeline, index)->nest; at; at = at->parent)
            timeline->needs_sort |= at->parent && at->parent->end < at->end;
    }
}

tracekit_status tk_timeline_check_lengths(const tk_timeline *timeline, const tk_source *source,
                                          tk_error *error)
{
    if (!timeline->needs_sort || tk_broke_order(source))
        return error->status;
    return tk_fail(error, TRACEKIT_ERROR_LIMIT,
                   "%s: too many spans are open at once to tell how they nest; raise --memory",
                   source->name);
}

tk_thread *tk_timeline_add_thread(tk_timeline *timeline, tk_thread *thread, const tk_event *event,
                                  unsigned features)
{
    if (!thread ||
        ((features & TK_NAMES) && !(thread->process = tk_process_of(&timeline->processes, event))))
        return NULL;
    thread->number = (uint32_t)tk_timeline_thread_count(timeline);
    restart_thread(thread);
    return thread;
}

bool tk_timeline_take_name(tk_timeline *timeline, tk_thread *thread, const tk_event *metadata)
{
    tk_str *name = TK_STR_IS(metadata->name, "thread_name")    ? &thread->name
                   : TK_STR_IS(metadata->name, "process_name") ? &thread->process->name
                                                               : NULL;
    tk_str given = tk_given_name(metadata);
    if (name && given.size && !tk_str_equal(given, *name))
        *name = tk_arena_copy(&timeline->names, given);
    return !timeline->names.failed;
}

bool tk_timeline_scheduled_ids(tk_timeline *timeline, tk_scheduled scheduled, tk_event *ids)
{
    for (; timeline->by_tid_count < tk_timeline_thread_count(timeline); timeline->by_tid_count++) {
        tk_threads_ids(&timeline->threads, timeline->by_tid_count, &ids->pid, &ids->tid);
        if (tk_id_is_text(ids->tid) || (!tk_id_is_text(ids->pid) && ids->pid.number == 0))
            continue;
        tk_id *pid = tk_word_map_get(&timeline->by_tid, (uint64_t)ids->tid.number, NULL);
        if (!pid)
            return false;
        *pid = ids->pid;
    }
    const tk_id *pid = tk_word_map_find(&timeline->by_tid, scheduled.tid->word);
    ids->pid = scheduled.pid ? tk_id_of(scheduled.pid->integer) : pid ? *pid : tk_id_of(0);
    ids->tid = tk_id_of(scheduled.tid->integer);
    return true;
}

void tk_add_lane_name(tk_buffer *text, const tk_timeline *timeline, const tk_thread *thread,
                      unsigned lane)
{
    tk_id pid;
    tk_id tid;
    tk_timeline_ids(timeline, thread, &pid, &tid);
    if (thread->name.size)
        tk_buffer_add_str(text, tk_utf8_prefix(thread->name, LONGEST_NAME_IN_LANE));
    else
        tk_add_id(text, tid);
    tk_buffer_printf(text, " (lane %u)", lane);
}

/* A slice keeps its room when it is released, so that the next seldom needs any. */
bool tk_timeline_keep_labels(tk_timeline *timeline, tk_slice *slice, const tk_event *begin)
{
    size_t size = (size_t)begin->name.size + begin->category.size;
    if (!slice->labels || slice->labels->capacity < size) {
        size_t capacity = slice->labels ? 2 * size : size;
        if (!(slice->labels = tk_arena_take(&timeline->arena, sizeof(tk_labels) + capacity)))
            return false;
        slice->labels->capacity = capacity;
    }
    tk_labels *labels = slice->labels;
    char *category = tk_put_bytes(labels->bytes, begin->name.data, begin->name.size);
    tk_put_bytes(category, begin->category.data, begin->category.size);
    labels->name = tk_str_of(labels->bytes, begin->name.size);
    labels->category = tk_str_of(category, begin->category.size);
    return true;
}

void tk_timeline_take_waiting(tk_timeline *timeline, tk_step *step)
{
    for (tk_waiting_flow *flow; (flow = timeline->arrived);) {
        timeline->arrived = flow->next;
        tk_pool_release(&timeline->waiting, flow);
    }
    step->arrived = timeline->arrived = step->thread->waiting;
    step->thread->waiting = NULL;
}

/* A sort puts spans before the flows of their time, so the next slice may have started already. */
static void bind_flow(tk_timeline *timeline, const tk_event *flow, tk_step *step, unsigned features)
{
    tk_thread *thread = step->thread;
    step->point.waits =
        flow->phase == 'f' && !tk_flow_binds_enclosing(flow) && thread->last_start != flow->time;
    if (step->point.waits || !(features & TK_NESTING))
        return;
    step->slice = tk_timeline_around(timeline, thread, flow->time);
    tk_slice *open = thread->begins;
    if (open && open->is_nested && open->end == flow->time && thread->last_end == flow->time)
        step->slice = open; /* it was written before that one's end */
    else if (step->slice && step->slice->end == flow->time && thread->last_end == flow->time)
        step->oddities |= TK_FOLLOWS_END;
}

bool tk_timeline_add_flow(tk_timeline *timeline, const tk_event *event, tk_step *step,
                          unsigned features)
{
    tk_flow_point *point = &step->point;
    *point = (tk_flow_point){0};
    if (step->role != TK_ROLE_FLOW) {
        point->phase = tk_bound_flow(event, &point->link);
    } else {
        bind_flow(timeline, event, step, features);
        point->phase = tk_flow_link(event, &point->link) ? event->phase : 0;
    }
    if (!point->phase)
        return true;
    step->flow = point;
    timeline->needs_sort |= (event->flags & TK_IS_FLOW_USE) != 0;
    if (!tk_flows_add(&timeline->flows, point, tk_process_id(event)))
        return false;
    if (!point->waits)
        return true;
    tk_waiting_flow *waiting = tk_pool_take(&timeline->waiting);
    if (waiting) {
        *waiting = (tk_waiting_flow){step->thread->waiting, *point};
        step->thread->waiting = waiting;
    }
    return waiting;
}
