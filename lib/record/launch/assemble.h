/* Making one trace of a launch's folder. */
#ifndef TK_RECORD_LAUNCH_ASSEMBLE_H
#define TK_RECORD_LAUNCH_ASSEMBLE_H

#include <tracekit/launch.h>

#include "model/batch.h"
#include "record/launch/folder.h"
#include "record/launch/process_tree.h"
#include "record/symbols/symbols.h"

enum {
    TK_LAUNCH_TOTALS = TRACEKIT_TOTAL_NANOSECONDS + 1
};

typedef struct tk_assembly {
    tracekit_writer *writer;
    const tk_options *options;
    tk_error *error;
    uint64_t *totals;
    tk_process_tree tree;
    tk_symbols symbols;
    tk_batch batch;
    tk_buffer text;
    bool raw_commands;
    bool has_loss_notice;
    bool misses_processes; /* that the journal lacks */
} tk_assembly;

/* Writes all that the folder holds, without closing the writer. */
tracekit_status tk_assemble(const tk_folder *folder, tracekit_writer *writer,
                            const tk_options *options, bool raw_commands,
                            uint64_t totals[TK_LAUNCH_TOTALS], tk_error *error);

/* Its steps: each process's own events, with the assembly as context; then the tree's spans. */
tracekit_status tk_assemble_part(void *context, const char *path);
void tk_assemble_tasks(tk_assembly *assembly);
void tk_assembly_warn(const tk_assembly *assembly);

/*
 * The function at an address of a program. Without a symbol: "FILE+0xOFFSET" if `is_entry`, else
 * "[FILE]". The name lasts as long as the assembly.
 */
tk_str tk_assembly_function(tk_assembly *assembly, const tk_launch_task *program, uint64_t address,
                            int64_t time, bool is_entry);

#endif
