/* One process's own trace: naming its functions, and ending what it left open. */
#include <stdlib.h>

#include "base/number_parse.h"
#include "launch/assemble.h"
#include "launch/settings.h"
#include "model/source.h"
#include "model/threads.h"
#include "profile/profile.h"
#include "stream/writer.h"

typedef struct thread {
    bool is_met;
    tk_life *life; /* NULL for a virtual thread */
    tk_str name;
    int64_t last;
    size_t open_spans;
} thread;

typedef struct part {
    tk_assembly *assembly;
    tk_threads threads;
    tk_life *program;
    bool is_of_program; /* and not of the copy of its parent that it began as */
    tk_map names[2];    /* from an address as text to its tk_str, for samples and for spans */
    tk_str process_name;
} part;

static bool resolve(part *from, tk_event *event, bool is_entry)
{
    tk_map *names = &from->names[is_entry];
    bool is_stable = !from->program || !from->program->is_remapped;
    uint32_t known = tk_map_index(names, event->name, tk_str_hash(event->name));
    if (TK_LIKELY(known != TK_MAP_ABSENT)) {
        event->name = *(tk_str *)names->entries.items[known].value;
        return true;
    }
    uint64_t address = 0;
    if (!tk_str_starts_with(event->name, TK_STR("0x")) || !tk_parse_hex(event->name, &address))
        return true;
    tk_str name =
        tk_assembly_function(from->assembly, from->program, address, event->time, is_entry);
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
static bool hold_name(part *from, thread *on, const tk_event *event)
{
    bool of_thread = tk_event_is_metadata(event, TK_STR("thread_name"));
    if (!of_thread && !tk_event_is_metadata(event, TK_STR("process_name")))
        return false;
    tk_family *family = &from->assembly->family;
    tk_id id = of_thread ? tk_thread_id(event) : tk_process_id(event);
    if (id.kind != TK_ID_NUMBER || !tk_family_find(family, id.number, INT64_MAX))
        return false;
    tk_str name = tk_arena_copy(&family->arena, tk_arg_string_or_empty(TK_ARG(event, "name")));
    *(of_thread ? &on->name : &from->process_name) = name;
    return true;
}

/* A tid that the system has given out again brings a new life to the same thread. */
static void meet(part *from, thread *on, const tk_event *event)
{
    tk_id pid = tk_process_id(event);
    tk_id tid = tk_thread_id(event);
    if (on->life)
        tk_life_extend(on->life, on->last);
    on->is_met = true;
    on->last = event->time;
    on->life = tk_id_is_text(tid)
                   ? NULL
                   : tk_family_find(&from->assembly->family, tid.number, event->time);
    if (on->life && (tk_id_is_text(pid) || on->life->pid != pid.number))
        on->life = NULL;
    if (!from->program && !tk_id_is_text(pid)) {
        tk_life *main = tk_family_find(&from->assembly->family, pid.number, event->time);
        from->program = main ? main->program : NULL;
        from->is_of_program = main && event->time >= from->program->exec_time;
    }
}

/* False if there is no memory. */
static bool follow(part *from, thread *on, tk_event *event)
{
    if (TK_UNLIKELY(!on->is_met || (on->life && event->time > on->life->limit)))
        meet(from, on, event);
    on->last = TK_MAX(on->last, tk_event_end(event));
    if (event->phase == TRACEKIT_PHASE_BEGIN)
        on->open_spans++;
    else if (event->phase == TRACEKIT_PHASE_END && on->open_spans)
        on->open_spans--;

    if (TK_STR_IS(event->category, TK_FUNCTION_CATEGORY))
        return resolve(from, event, true);
    if (!TK_STR_IS(event->category, TK_SAMPLE_CATEGORY))
        return true;
    from->assembly->totals[TRACEKIT_LAUNCH_SAMPLES]++;
    return resolve(from, event, false);
}

static tracekit_status pass_on(part *from, tk_batch *batch)
{
    tk_assembly *assembly = from->assembly;
    size_t kept = 0;
    for (size_t i = 0; i < batch->events.count; i++) {
        tk_event *event = &batch->events.items[i];
        thread *on = tk_thread_of(&from->threads, event);
        if (TK_UNLIKELY(!on || (tk_event_is_timed(event) && !follow(from, on, event))))
            return tk_fail_memory(assembly->error);
        /* The one member is the clock's base, which the launch has declared for all. */
        if (TK_UNLIKELY(!tk_event_is_timed(event)) &&
            (event->phase == TRACEKIT_PHASE_MEMBER || hold_name(from, on, event)))
            continue;
        if (kept++ != i)
            batch->events.items[kept - 1] = *event;
    }
    batch->events.count = kept;
    assembly->totals[TRACEKIT_LAUNCH_EVENTS] += kept;
    if (tk_writer_write(assembly->writer, batch) != TRACEKIT_OK)
        tk_fail_like(assembly->error, tk_writer_error(assembly->writer));
    return assembly->error->status;
}

static void end_open_spans(tk_assembly *assembly, const thread *on)
{
    int64_t end = TK_MAX(on->last, tk_life_end(on->life) - 1);
    tracekit_writer_set_thread(assembly->writer, on->life->pid, on->life->tid);
    for (size_t i = 0; i < on->open_spans; i++) {
        tracekit_draft_add_bool(
            tracekit_writer_event(assembly->writer, TRACEKIT_PHASE_END, NULL, NULL, end),
            "unfinished", true);
    }
    assembly->totals[TRACEKIT_LAUNCH_EVENTS] += on->open_spans;
}

/* Spans that exit, exec or a signal left open end just inside the span of their thread. */
static void finish_threads(part *from)
{
    size_t count = tk_threads_count(&from->threads);
    for (size_t i = 0; i < count; i++) {
        const thread *on = tk_threads_at(&from->threads, i);
        if (on->life && on->name.size && from->is_of_program)
            on->life->thread_name = on->name;
        if (on->life)
            tk_life_extend(on->life, on->last);
    }
    for (size_t i = 0; i < count; i++) {
        const thread *on = tk_threads_at(&from->threads, i);
        if (on->life)
            end_open_spans(from->assembly, on);
    }
}

tracekit_status tk_assemble_part(void *context, const char *path)
{
    tk_assembly *assembly = context;
    tk_options options = *assembly->options;
    options.progress_handler = NULL;
    tk_source *source = tracekit_read_path(path, &options);
    if (!source)
        return tk_fail_memory(assembly->error);

    part from = {.assembly = assembly, .threads = TK_THREADS_OF(thread)};
    from.names[0] = from.names[1] = TK_MAP_OF(tk_str);
    while (tk_pull(source, &assembly->batch) == TRACEKIT_OK &&
           pass_on(&from, &assembly->batch) == TRACEKIT_OK) {
    }
    /* A process that dies as it starts to record leaves an empty file. */
    if (source->error.status != TRACEKIT_ERROR_NOT_A_TRACE)
        tk_fail_like(assembly->error, &source->error);
    finish_threads(&from);
    if (from.is_of_program && from.process_name.size &&
        !TK_STR_IS(from.process_name, TK_PRELOAD_NAME))
        from.program->process_name = from.process_name;

    tk_threads_free(&from.threads);
    tk_map_free(&from.names[0]);
    tk_map_free(&from.names[1]);
    tracekit_source_free(source);
    return assembly->error->status;
}
