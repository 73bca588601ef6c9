/*
 * The inputs that operands name: files, "-", folders and @lists, as tracekit(1) describes them.
 * Each call returns an exit status, and has then said what was skipped or is wrong.
 */
#ifndef CLI_FRAME_INPUTS_H
#define CLI_FRAME_INPUTS_H

#include <stdbool.h>
#include <stddef.h>

#include <tracekit/merge.h>
#include <tracekit/source.h>

typedef struct cli_input {
    char *path;    /* for cli_read */
    bool is_found; /* in a folder, rather than named */
} cli_input;

typedef struct cli_inputs {
    cli_input *items;
    size_t count;
    size_t lost; /* traces in folders that are empty or damaged, and were left out */
} cli_inputs;

/*
 * For a command that reads each trace by itself: sets `*inputs` to at least one, in order. A lost
 * trace makes the command's status 1 at the exit. Free the inputs after an error too.
 */
int cli_list_traces(size_t count, const char *const *operands, cli_inputs *inputs);

/* Likewise, but missing files and lost traces are listed, for a report that names them. */
int cli_list_traces_to_check(size_t count, const char *const *operands, cli_inputs *inputs);

void cli_free_inputs(cli_inputs *inputs);

/*
 * For a command that needs one trace: a reader if the operands hold only one, else their merge.
 * `*source` is NULL after an error. selection.h has the same with the selection applied.
 */
int cli_read_as_one(size_t count, const char *const *operands, tracekit_source **source);

/* Likewise, and lists the files, of which those from folders need not be traces. Free the list. */
int cli_read_and_list(size_t count, const char *const *operands, tracekit_source **source,
                      cli_inputs *inputs);

/* Whether the operands are one file, pipe or "-", and no folder or list. */
bool cli_names_one_file(size_t count, const char *const *operands);

/* For merge itself, which alone passes over an earlier output in a folder. */
int cli_add_to_merger(tracekit_merger *merger, size_t count, const char *const *operands);

/* The last paragraph of the help of a command that calls cli_read_as_one. */
#define CLI_MERGED_INPUTS_HELP                                                                     \
    "IN is a file, '-', a folder to search for traces, or @LIST for a file that names inputs. "    \
    "Several traces are merged, as by 'tracekit merge'."

/* Gives a command's own operands to these calls. */
#define CLI_OPERANDS(count, operands) (size_t)(count), (const char *const *)(operands)

#endif
