/* Adds one process's own trace to the launch's. */
#include "formats/fxt/span_copy.h"
#include "formats/writer.h"
#include "model/recorded.h"
#include "model/source.h"
#include "model/threads.h"
#include "record/launch/assemble.h"
#include "record/launch/settings.h"

typedef struct part_thread {
    bool has_events;
    tk_launch_task *task; /* NULL for a virtual thread */
    tk_str name;
    tk_launch_task *named; /* the last task of its tid, which takes the name if it has no events */
    int64_t last;
    size_t open_spans;
} part_thread;

typedef struct part_state {
    tk_assembly *assembly;
    uint32_t pid_namespace; /* 0 for the launch's own */
    tk_threads threads;
    tk_launch_task *program;
    bool is_of_program; /* and not of the copy of its parent that it began as */
    tk_map names[2];    /* from an address as text to its tk_str, for samples and for spans */
    tk_str process_name;
} part_state;

static bool resolve(part_state *part, tk_event *event, bool is_entry)
{
    tk_map *names = &part->names[is_entry];
    bool is_stable = !part->program || !part->program->is_remapped;
    uint32_t known = tk_map_index(names, event->name, tk_str_hash(event->name));
    if (TK_LIKELY(known != TK_MAP_ABSENT)) {
        event->name = *(tk_str *)names->entries.items[known].value;
        return true;
    }
    uint64_t address = tk_address_in(event->name);
    if (!address)
        return true;
    tk_str name =
        tk_assembly_function(part->assembly, part->program, address, event->time, is_entry);
    name.hash = tk_str_hash(name);
    tk_str *kept = is_stable ? tk_map_get(names, event->name, NULL) : &name;
    if (kept)
        event->name = *kept = name;
    return kept != NULL;
}

/*
 * Of several programs and recorders in one process, each gives names. They are held back, so that
 * the trace has one. Returns whether the event was such a name.
 */
static bool hold_name(part_state *part, part_thread *on, const tk_event *event)
{
    bool of_thread = tk_event_is_metadata(event, TK_STR("thread_name"));
    if (!of_thread && !tk_event_is_metadata(event, TK_STR("process_name")))
        return false;
    tk_process_tree *tree = &part->assembly->tree;
    tk_id id = of_thread ? tk_thread_id(event) : tk_process_id(event);
    on->named = id.kind == TK_ID_NUMBER ? tk_process_tree_find(tree, id.number, INT64_MAX) : NULL;
    if (!on->named)
        return false;
    tk_str name = tk_arena_copy(&tree->arena, tk_arg_string_or_empty(TK_ARG(event, "name")));
    *(of_thread ? &on->name : &part->process_name) = name;
    return true;
}

static TK_NEVER_INLINE void find_task(part_state *part, part_thread *on, tk_id pid, tk_id tid,
                                      int64_t time)
{
    if (on->task)
        tk_launch_task_extend(on->task, on->last);
    on->has_events = true;
    on->last = time;
    on->task =
        tk_id_is_text(tid) ? NULL : tk_process_tree_find(&part->assembly->tree, tid.number, time);
    if (on->task && (tk_id_is_text(pid) || on->task->pid != pid.number))
        on->task = NULL;
    if (!part->program && !tk_id_is_text(pid)) {
        tk_launch_task *main = tk_process_tree_find(&part->assembly->tree, pid.number, time);
        part->program = main ? main->program : NULL;
        part->is_of_program = main && time >= part->program->exec_time;
    }
}

/* Notes an event of the thread. A tid that the system has given out again brings a new task. */
static inline void note_event(part_state *part, part_thread *on, tk_id pid, tk_id tid, int64_t time,
                              int64_t end)
{
    if (TK_UNLIKELY(!on->has_events || (on->task && time > on->task->limit)))
        find_task(part, on, pid, tid, time);
    on->last = TK_MAX(on->last, end);
}

/* False if there is no memory. */
static bool follow(part_state *part, part_thread *on, tk_event *event)
{
    note_event(part, on, tk_process_id(event), tk_thread_id(event), event->time,
               tk_event_end(event));
    if (event->phase == TRACEKIT_PHASE_BEGIN)
        on->open_spans++;
    else if (event->phase == TRACEKIT_PHASE_END && on->open_spans)
        on->open_spans--;

    if (TK_STR_IS(event->category, TK_FUNCTION_CATEGORY))
        return resolve(part, event, true);
    if (TK_STR_IS(event->category, TK_LOSS_CATEGORY) && TK_STR_IS(event->name, TK_LOSS_NAME)) {
        part->assembly->has_loss_notice = true;
        if (part->program && !part->program->loss.size)
            part->program->loss = TK_STR("events were lost, and the trace has their count");
    }
    if (!TK_STR_IS(event->category, TK_SAMPLE_CATEGORY))
        return true;
    part->assembly->totals[TRACEKIT_TOTAL_SAMPLES]++;
    return resolve(part, event, false);
}

/* Names come before the first event that has a time, and are for the same process. */
static void rewrite_ids(const part_state *part, tk_batch *batch)
{
    const tk_pid_map *pids = &part->assembly->tree.pids;
    int64_t time = INT64_MAX;
    for (size_t i = batch->events.count; i-- > 0;) {
        tk_event *event = &batch->events.items[i];
        time = tk_event_is_timed(event) ? event->time : time;
        tk_id *ids[] = {&event->pid, &event->tid};
        for (size_t which = 0; which < TK_COUNT(ids); which++) {
            if (ids[which]->kind == TK_ID_NUMBER)
                ids[which]->number =
                    tk_pid_map_find(pids, part->pid_namespace, ids[which]->number, time);
        }
    }
}

static tracekit_status pass_on(part_state *part, tk_batch *batch)
{
    tk_assembly *assembly = part->assembly;
    size_t kept = 0;
    if (part->pid_namespace)
        rewrite_ids(part, batch);
    for (size_t i = 0; i < batch->events.count; i++) {
        tk_event *event = &batch->events.items[i];
        part_thread *on = tk_thread_of(&part->threads, event);
        if (TK_UNLIKELY(!on || (tk_event_is_timed(event) && !follow(part, on, event))))
            return tk_fail_memory(assembly->error);
        /* The one member is the clock's base, which the launch has declared for all. */
        if (TK_UNLIKELY(!tk_event_is_timed(event)) &&
            (event->phase == TRACEKIT_PHASE_MEMBER || hold_name(part, on, event)))
            continue;
        if (kept++ != i)
            batch->events.items[kept - 1] = *event;
    }
    batch->events.count = kept;
    assembly->totals[TRACEKIT_TOTAL_EVENTS] += kept;
    if (tk_writer_write(assembly->writer, batch) != TRACEKIT_OK)
        tk_fail_like(assembly->error, tk_writer_error(assembly->writer));
    return assembly->error->status;
}

static void end_open_spans(tk_assembly *assembly, const part_thread *on)
{
    int64_t end = TK_MAX(on->last, tk_launch_task_end(on->task) - 1);
    tracekit_writer_set_thread(assembly->writer, on->task->pid, on->task->tid);
    for (size_t i = 0; i < on->open_spans; i++) {
        tracekit_draft_add_bool(
            tracekit_writer_event(assembly->writer, TRACEKIT_PHASE_END, NULL, NULL, end),
            "unfinished", true);
    }
    assembly->totals[TRACEKIT_TOTAL_EVENTS] += on->open_spans;
}

/* Spans that exit, exec or a signal left open end just inside the span of their thread. */
static void finish_threads(part_state *part)
{
    size_t count = tk_threads_count(&part->threads);
    for (size_t i = 0; i < count; i++) {
        const part_thread *on = tk_threads_at(&part->threads, i);
        if (on->named && on->name.size && part->is_of_program)
            (on->task ? on->task : on->named)->thread_name = on->name;
        if (on->task)
            tk_launch_task_extend(on->task, on->last);
    }
    for (size_t i = 0; i < count; i++) {
        const part_thread *on = tk_threads_at(&part->threads, i);
        if (on->task)
            end_open_spans(part->assembly, on);
    }
}

static void *find_thread(void *context, int64_t pid, int64_t tid)
{
    return tk_threads_get(&((part_state *)context)->threads, tk_id_of(pid), tk_id_of(tid));
}

static bool accept_span(void *context, void *thread, int64_t pid, int64_t tid, int64_t start,
                        int64_t end)
{
    part_state *part = context;
    note_event(part, thread, tk_id_of(pid), tk_id_of(tid), start, end);
    bool has_stable_names = part->program && !part->program->is_remapped;
    part->assembly->totals[TRACEKIT_TOTAL_EVENTS] += has_stable_names;
    return has_stable_names;
}

static tk_str function_name(void *context, uint64_t address, int64_t time)
{
    part_state *part = context;
    return tk_assembly_function(part->assembly, part->program, address, time, true);
}

static void read_events(part_state *part, const char *path)
{
    tk_assembly *assembly = part->assembly;
    tk_span_copy_hooks hooks = {part, find_thread, accept_span, function_name};
    tk_span_copy *copy =
        part->pid_namespace ? NULL : tk_span_copy_open(path, assembly->writer, hooks);
    tk_options options = *assembly->options;
    options.progress_handler = NULL;
    options.jobs = copy ? 1 : options.jobs;
    tk_source *source = copy ? tracekit_read_with(tk_span_copy_read, copy, path, &options)
                             : tracekit_read_path(path, &options);
    while (source && tk_pull(source, &assembly->batch) == TRACEKIT_OK &&
           pass_on(part, &assembly->batch) == TRACEKIT_OK) {
    }
    /* A process that dies as it starts to record leaves an empty file, which is not a trace. */
    if (!source)
        tk_fail_memory(assembly->error);
    else if (source->error.status != TRACEKIT_ERROR_NOT_A_TRACE)
        tk_fail_like(assembly->error, &source->error);
    tracekit_source_free(source);
    tk_span_copy_close(copy);
}

tracekit_status tk_assemble_part(void *context, const char *path)
{
    part_state part = {.assembly = context, .threads = TK_THREADS_OF(part_thread)};
    part.names[0] = part.names[1] = TK_MAP_OF(tk_str);
    part.pid_namespace = tk_pid_map_namespace_of(&part.assembly->tree.pids, path);
    read_events(&part, path);
    finish_threads(&part);
    if (part.is_of_program && part.process_name.size &&
        !TK_STR_IS(part.process_name, TK_PRELOAD_NAME))
        part.program->process_name = part.process_name;
    tk_threads_free(&part.threads);
    tk_map_free(&part.names[0]);
    tk_map_free(&part.names[1]);
    return part.assembly->error->status;
}
