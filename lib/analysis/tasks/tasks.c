#include "analysis/tasks/tasks.h"

#include <stdlib.h>

#include "base/word_map.h"
#include "ops/filter/queries.h"
#include "report/omissions.h"
#include "sort/sort.h"

typedef struct reading {
    tk_tasks *tasks;
    tk_word_map by_id;

    int64_t last_time;
} reading;

static int64_t id_in(const tk_arg *arg)
{
    return arg && arg->type == TRACEKIT_TYPE_INT ? arg->integer : 0;
}

static tk_task *find_task(const reading *in, int64_t id)
{
    tk_task **task = tk_word_map_find(&in->by_id, (uint64_t)id);
    return task ? *task : NULL;
}

/* Without a parent it is a source. NULL if there is no memory. */
static tk_task *add_task(reading *in, int64_t id, tk_task *parent, int64_t time)
{
    tk_task *task = tk_arena_take(&in->tasks->arena, sizeof *task);
    tk_task **slot = task ? tk_word_map_get(&in->by_id, (uint64_t)id, NULL) : NULL;
    if (!slot)
        return NULL;
    *task = (tk_task){.id = id, .parent = parent, .first_seen = time, .end = time};
    task->source = parent ? parent->source : task;
    task->depth = parent ? parent->depth + 1 : 0;
    *slot = task;
    bool is_listed = TK_PUSH(in->tasks->arrivals, task);
    return is_listed && (parent || TK_PUSH(in->tasks->sources, task)) ? task : NULL;
}

/* A filter or a flight recorder may have dropped the parent, or even the source. */
static tk_task *task_of(reading *in, const tk_event *event, int64_t id, int64_t source)
{
    tk_task *task = find_task(in, id);
    if (task)
        return task;
    if (id == source)
        return add_task(in, id, NULL, event->time);
    int64_t parent_id = id_in(TK_ARG(event, "parent"));
    tk_task *parent = find_task(in, parent_id);
    parent = parent ? parent : find_task(in, source);
    parent = parent ? parent : add_task(in, source, NULL, event->time);
    task = parent ? add_task(in, id, parent, event->time) : NULL;
    if (task)
        task->parent_id = parent_id;
    return task;
}

static void add_run(tk_tasks *tasks, tk_task *task, const tk_event *span)
{
    if (!task->has_run) {
        task->start = span->time;
        if (!tk_str_equal(task->name, span->name))
            task->name = tk_arena_copy(&tasks->arena, span->name);
    }
    task->has_run = true;
    if (tk_span_end(span) == TK_NEVER_ENDS || (span->flags & TK_PASSED_OVER)) {
        task->is_unfinished = true;
    } else {
        task->run = tk_add_clamped(task->run, TK_MAX(span->duration, 0));
        task->end = TK_MAX(task->end, tk_event_end(span));
    }
}

/* False if there is no memory. */
static bool add_event(reading *in, const tk_event *event)
{
    if (!tk_event_is_timed(event))
        return true;
    in->last_time = event->time;
    tk_str role = tk_arg_string_or_empty(TK_ARG(event, "task_role"));
    int64_t id = role.size ? id_in(TK_ARG(event, "task")) : 0;
    int64_t source = id ? id_in(TK_ARG(event, "source")) : 0;
    if (!source || event->phase == TRACEKIT_PHASE_END)
        return true;
    tk_task *task = task_of(in, event, id, source);
    tk_arena *arena = &in->tasks->arena;
    if (!task)
        return false;
    if (TK_STR_IS(role, "label")) {
        return tk_budget_take(arena->budget, 2 * sizeof(tk_str)) &&
               TK_PUSH(task->labels, tk_arena_copy(arena, event->name));
    }
    if (TK_STR_IS(role, "run") || TK_STR_IS(role, "source")) {
        add_run(in->tasks, task, event);
    } else if (TK_STR_IS(role, "dispatch") && !task->was_dispatched && !task->has_run) {
        task->was_dispatched = true;
        task->dispatched = event->time;
        task->name = tk_arena_copy(arena, event->name);
    }
    return true;
}

static tracekit_status add_batch(reading *in, tk_batch *batch, bool is_counted)
{
    tk_tasks *tasks = in->tasks;
    tk_take_omissions(is_counted ? NULL : &tasks->omissions, batch);
    for (size_t i = 0; i < batch->events.count; i++) {
        if (!add_event(in, &batch->events.items[i]) || tasks->arena.failed)
            return tk_fail_memory(&tasks->error);
    }

    return TRACEKIT_OK;
}

/* The critical path leads from a source to the task of its chain that ends last. */
static void mark_critical_paths(tk_tasks *tasks, int64_t last_time)
{
    for (size_t i = 0; i < tasks->arrivals.count; i++) {
        tk_task *task = tasks->arrivals.items[i];
        if (task->is_unfinished)
            task->end = TK_MAX(task->end, last_time);
        if (!task->source->last || task->end >= task->source->last->end)
            task->source->last = task;
    }
    for (size_t i = 0; i < tasks->sources.count; i++) {
        tk_task *source = tasks->sources.items[i];
        for (tk_task *task = source->last; task; task = task->parent) {
            int64_t queued = 0;
            tk_task_figure(task, TRACEKIT_TASK_QUEUED, &queued);
            source->path_queued = tk_add_clamped(source->path_queued, queued);
            task->is_critical = true;
        }
    }
}

static int compare_sources(const void *left, const void *right)
{
    const tk_task *a = *(tk_task *const *)left;
    const tk_task *b = *(tk_task *const *)right;
    if (tk_chain_latency(a) != tk_chain_latency(b))
        return tk_chain_latency(a) > tk_chain_latency(b) ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void take_row(tk_tasks *tasks, tk_task *task, uint32_t *next_row)
{
    tasks->rows[*next_row] = task;
    task->next_row = *next_row + 1;
    *next_row += task->rows;
}

static tracekit_status lay_out(tk_tasks *tasks)
{
    tk_task **all = tasks->arrivals.items;
    tasks->rows = calloc(tasks->arrivals.count, sizeof(tk_task *));
    if (!tasks->rows)
        return tk_fail_memory(&tasks->error);
    for (size_t i = tasks->arrivals.count; i-- > 0;) {
        all[i]->rows++;
        if (all[i]->parent)
            all[i]->parent->rows += all[i]->rows;
    }
    qsort(tasks->sources.items, tasks->sources.count, sizeof(tk_task *), compare_sources);
    uint32_t next_row = 0;
    for (size_t i = 0; i < tasks->sources.count; i++)
        take_row(tasks, tasks->sources.items[i], &next_row);
    for (size_t i = 0; i < tasks->arrivals.count; i++) {
        if (all[i]->parent)
            take_row(tasks, all[i], &all[i]->parent->next_row);
    }
    return TRACEKIT_OK;
}

static tracekit_status read_source(tk_tasks *tasks, tk_source *source, bool is_counted)
{
    tk_budget budget = tk_table_budget(&source->options, &tasks->error, source->name);
    reading in = {.tasks = tasks, .by_id = TK_WORD_MAP_WITHIN(&budget, tk_task *)};
    tasks->arena.budget = &budget;
    tk_batch batch = {0};
    while (!tasks->error.status && tk_pull(source, &batch) == TRACEKIT_OK)
        add_batch(&in, &batch, is_counted);
    tasks->arena.budget = NULL;
    tk_batch_free(&batch);
    tk_word_map_free(&in.by_id);
    tk_fail_like(&tasks->error, &source->error);
    TK_TRY(tk_notify_omissions(&tasks->omissions, source, &tasks->error));
    if (!tasks->arrivals.count)
        return tk_fail(
            &tasks->error, TRACEKIT_ERROR_MISSING,
            "%s: the trace has no tasks; tracekit_record_task(3) tells how to record them",
            source->name);
    mark_critical_paths(tasks, in.last_time);
    return lay_out(tasks);
}

tracekit_tasks *tracekit_tasks_read(tracekit_source *source)
{
    tk_tasks *tasks = source ? calloc(1, sizeof *tasks) : NULL;
    if (tasks) {
        bool is_counted = tk_filter_count_omissions(source, &tasks->omissions);
        if ((source = tk_sort_with(source, TK_SORT_MEASURE)))
            read_source(tasks, source, is_counted);
        else
            tk_fail_memory(&tasks->error);
    }
    tracekit_source_free(source);
    return tasks;
}

static bool give(int64_t *value, bool is_known, int64_t figure)
{
    *value = is_known ? figure : 0;
    return is_known;
}

bool tk_task_figure(const tk_task *task, tracekit_task_figure figure, int64_t *value)
{
    switch (figure) {
    case TRACEKIT_TASK_ID:
        return give(value, true, task->id);
    case TRACEKIT_TASK_PARENT:
        return give(value, task->parent_id != 0, task->parent_id);
    case TRACEKIT_TASK_SOURCE:
        return give(value, true, task->source->id);
    case TRACEKIT_TASK_DEPTH:
        return give(value, true, task->depth);
    case TRACEKIT_TASK_CRITICAL:
        return give(value, true, task->is_critical);
    case TRACEKIT_TASK_START:
        return give(value, task->has_run, task->start);
    case TRACEKIT_TASK_QUEUED:
        return give(value, task->has_run && task->was_dispatched,
                    tk_subtract_clamped(task->start, task->dispatched));
    case TRACEKIT_TASK_RUN:
        return give(value, task->has_run && !task->is_unfinished, task->run);
    case TRACEKIT_TASK_LATENCY:
        return give(value, !task->parent, tk_chain_latency(task->source));
    }
    return give(value, false, 0);
}

size_t tracekit_tasks_count(const tracekit_tasks *tasks)
{
    return tasks && tasks->rows ? tasks->arrivals.count : 0;
}

bool tracekit_tasks_figure(const tracekit_tasks *tasks, size_t index, tracekit_task_figure figure,
                           int64_t *value)
{
    int64_t unused = 0;
    value = value ? value : &unused;
    *value = 0;
    return index < tracekit_tasks_count(tasks) && tk_task_figure(tasks->rows[index], figure, value);
}

static tracekit_string public_string(tk_str text)
{
    return (tracekit_string){text.size ? text.data : "", text.size};
}

tracekit_string tracekit_tasks_name(const tracekit_tasks *tasks, size_t index)
{
    return public_string(index < tracekit_tasks_count(tasks) ? tasks->rows[index]->name
                                                             : TK_STR(""));
}

size_t tracekit_tasks_label_count(const tracekit_tasks *tasks, size_t index)
{
    return index < tracekit_tasks_count(tasks) ? tasks->rows[index]->labels.count : 0;
}

tracekit_string tracekit_tasks_label(const tracekit_tasks *tasks, size_t index, size_t label)
{
    bool exists = label < tracekit_tasks_label_count(tasks, index);
    return public_string(exists ? tasks->rows[index]->labels.items[label] : TK_STR(""));
}

tracekit_status tracekit_tasks_status(const tracekit_tasks *tasks)
{
    return tasks ? tasks->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_tasks_message(const tracekit_tasks *tasks)
{
    return tasks ? tasks->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_tasks_free(tracekit_tasks *tasks)
{
    if (!tasks)
        return;
    for (size_t i = 0; i < tasks->arrivals.count; i++)
        free(tasks->arrivals.items[i]->labels.items);
    free(tasks->arrivals.items);
    free(tasks->sources.items);
    free(tasks->rows);
    tk_arena_free(&tasks->arena);
    free(tasks);
}
