#include "record/launch/assemble.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number_format.h"
#include "base/number_parse.h"
#include "base/text_parts.h"
#include "model/notice.h"
#include "model/wall_clock.h"
#include "record/core/loss_mark.h"
#include "record/launch/program.h"

tk_str tk_assembly_function(tk_assembly *assembly, const tk_launch_task *program, uint64_t address,
                            int64_t time, bool is_entry)
{
    tk_symbols *symbols = &assembly->symbols;
    const tk_entry *mapped = program ? tk_launch_task_mapping(program, address, time) : NULL;
    tk_str path = mapped ? mapped->text : TK_STR("");
    if (mapped) {
        const tk_mapping *mapping = &mapped->fact.mapping;
        tk_str name = tk_symbols_function(symbols, mapping, path, address);
        if (name.size)
            return name;
        address += mapping->offset - mapping->start;
    }
    if (!is_entry)
        return tk_symbols_module(symbols, path);
    tk_buffer *text = &assembly->text;
    text->size = 0;
    tk_buffer_printf(text, "%.*s%s0x%" PRIx64, TK_STR_ARGS(tk_base_name(path)), mapped ? "+" : "",
                     address);
    return tk_arena_copy(&symbols->arena, tk_buffer_str(text));
}

/* The programs of which something has to be said, and the first as an example. */
typedef struct trouble {
    const tk_launch_task *first;
    size_t count;
} trouble;

static void note(trouble *kind, const tk_launch_task *task)
{
    if (!kind->count++ || task->start < kind->first->start)
        kind->first = task;
}

static void tell(const tk_assembly *assembly, trouble kind, const char *rule, const char *what)
{
    if (!kind.count)
        return;
    char others[48] = "";
    if (kind.count > 1)
        (void)snprintf(others, sizeof others, " (and %zu more)", kind.count - 1);
    tk_notify(assembly->options, TRACEKIT_NOTICE_WARNING, rule, NULL, "%.*s%s: %s",
              TK_STR_ARGS(tk_command_name(kind.first->command)), others, what);
}

static void tell_unentered(tk_assembly *assembly, trouble kind)
{
    char what[256];
    if (kind.count) {
        (void)snprintf(what, sizeof what,
                       "%s, so the trace has its span but not its threads, calls or samples",
                       tk_launch_task_obstacle(kind.first));
        tell(assembly, kind, "record-not-entered", what);
    }
}

static void tell_troubles(tk_assembly *assembly)
{
    enum {
        CLEARED,
        OTHER
    };
    trouble unentered[2] = {{0}, {0}};
    trouble running = {0};
    trouble lossy = {0};
    for (size_t i = 0; i < assembly->tree.tasks.count; i++) {
        const tk_launch_task *task = assembly->tree.tasks.items[i];
        if (task != task->program)
            continue;
        if (tk_launch_task_obstacle(task))
            note(&unentered[task->is_followed ? OTHER : CLEARED], task);
        if (task->exit_state == TK_EXIT_RUNNING)
            note(&running, task);
        if (task->loss.size)
            note(&lossy, task);
    }
    tell_unentered(assembly, unentered[OTHER]);
    tell_unentered(assembly, unentered[CLEARED]);
    tell(assembly, running, "record-still-running",
         "still running; what it does from now on is not in the trace");
    if (lossy.count) {
        char what[256];
        (void)snprintf(what, sizeof what, "the recording is incomplete: %.*s",
                       TK_STR_ARGS(lossy.first->loss));
        tell(assembly, lossy, "record-events-lost", what);
    }
    if (assembly->tree.facts.torn || assembly->misses_processes)
        tk_notify(assembly->options, TRACEKIT_NOTICE_WARNING, "record-events-lost", NULL,
                  "some processes are missing or incomplete, as they could not write to %s",
                  tk_temp_dir(assembly->options));
}

static tracekit_status note_loss_mark(void *context, const char *path)
{
    tk_assembly *assembly = context;
    tk_str name = tk_base_name(tk_str_from(path));
    uint64_t pid = 0;
    tk_launch_task *task = tk_parse_uint(tk_take_until(&name, '.'), &pid)
                               ? tk_process_tree_find(&assembly->tree, (int64_t)pid, INT64_MAX)
                               : NULL;
    if (!task)
        assembly->misses_processes = true;
    else if (!task->program->loss.size)
        task->program->loss = TK_STR("it could not write to the recording, as after a change of "
                                     "user or root, or with no free descriptor");
    return TRACEKIT_OK;
}

static tracekit_status write_all(tk_assembly *assembly, const tk_folder *folder)
{
    TK_TRY(tk_process_tree_read(&assembly->tree, folder->journal, assembly->error));
    char base[TK_NUMBER_MAX];
    *tk_put_int(base, assembly->tree.wall_base) = '\0';
    tracekit_writer_member(assembly->writer, TK_BASE_MEMBER, base);
    TK_TRY(tk_folder_visit(folder, ".fxt", tk_assemble_part, assembly, assembly->error));
    TK_TRY(tk_folder_visit(folder, TK_LOSS_MARK_SUFFIX, note_loss_mark, assembly, assembly->error));
    tk_assemble_tasks(assembly);
    if (assembly->text.failed || assembly->symbols.arena.failed || assembly->tree.arena.failed)
        return tk_fail_memory(assembly->error);
    tell_troubles(assembly);
    return TRACEKIT_OK;
}

tracekit_status tk_assemble(const tk_folder *folder, tracekit_writer *writer,
                            const tk_options *options, uint64_t totals[TK_LAUNCH_TOTALS],
                            tk_error *error)
{
    tk_assembly assembly = {.writer = writer, .options = options, .error = error};
    assembly.totals = totals;
    tracekit_status status = write_all(&assembly, folder);
    tk_process_tree_free(&assembly.tree);
    tk_symbols_free(&assembly.symbols);
    tk_batch_free(&assembly.batch);
    tk_buffer_free(&assembly.text);
    return status;
}
