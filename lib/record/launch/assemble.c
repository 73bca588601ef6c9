#include "record/launch/assemble.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/number_format.h"
#include "base/text_parts.h"
#include "model/wall_clock.h"
#include "record/core/loss_mark.h"
#include "record/launch/secrets.h"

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

static tracekit_status note_loss_mark(void *context, const char *path)
{
    tk_assembly *assembly = context;
    const tk_process_tree *tree = &assembly->tree;
    int64_t pid =
        tk_pid_map_find(&tree->pids, tk_pid_map_namespace_of(&tree->pids, path),
                        strtol(tk_base_name(tk_str_from(path)).data, NULL, 10), INT64_MAX);
    tk_launch_task *task = tk_process_tree_find(tree, pid, INT64_MAX);
    if (!task)
        assembly->misses_processes = true;
    else if (!task->program->loss.size)
        task->program->loss = TK_STR("it could not write to the recording, as after a change of "
                                     "user, root or mounts, or with no free descriptor or room");
    return TRACEKIT_OK;
}

/* A process can put anything in its first argument, which names it in spans and warnings too. */
static void mask_commands(tk_assembly *assembly)
{
    tk_process_tree *tree = &assembly->tree;
    for (size_t i = 0; i < tree->tasks.count; i++) {
        tk_launch_task *task = tree->tasks.items[i];
        tk_str arguments = task->command;
        tk_str path = tk_take_until(&arguments, '\0');
        if (!arguments.size)
            continue;
        assembly->text.size = 0;
        tk_buffer_add(&assembly->text, path.data, path.size + 1);
        tk_add_masked_arguments(&assembly->text, arguments);
        if (!tk_str_equal(task->command, tk_buffer_str(&assembly->text)))
            task->command = tk_arena_copy(&tree->arena, tk_buffer_str(&assembly->text));
    }
}

static tracekit_status write_all(tk_assembly *assembly, const tk_folder *folder)
{
    TK_TRY(tk_process_tree_read(&assembly->tree, folder->journal, assembly->error));
    if (!assembly->raw_commands)
        mask_commands(assembly);
    char base[TK_NUMBER_MAX];
    *tk_put_int(base, assembly->tree.wall_base) = '\0';
    tracekit_writer_member(assembly->writer, TK_BASE_MEMBER, base);
    TK_TRY(tk_folder_visit(folder, ".fxt", tk_assemble_part, assembly, assembly->error));
    TK_TRY(tk_folder_visit(folder, TK_LOSS_MARK_SUFFIX, note_loss_mark, assembly, assembly->error));
    tk_assemble_tasks(assembly);
    if (assembly->text.failed || assembly->symbols.arena.failed || assembly->tree.arena.failed)
        return tk_fail_memory(assembly->error);
    tk_assembly_warn(assembly);
    return TRACEKIT_OK;
}

tracekit_status tk_assemble(const tk_folder *folder, tracekit_writer *writer,
                            const tk_options *options, bool raw_commands,
                            uint64_t totals[TK_LAUNCH_TOTALS], tk_error *error)
{
    tk_assembly assembly = {.writer = writer, .options = options, .error = error};
    assembly.raw_commands = raw_commands;
    assembly.totals = totals;
    tracekit_status status = write_all(&assembly, folder);
    tk_process_tree_free(&assembly.tree);
    tk_symbols_free(&assembly.symbols);
    tk_batch_free(&assembly.batch);
    tk_buffer_free(&assembly.text);
    return status;
}
