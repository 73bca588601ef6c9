/* A command's report: its options, its layout, and its way to standard output or to a file. */
#ifndef CLI_REPORT_PAGE_H
#define CLI_REPORT_PAGE_H

#include <tracekit/layout.h>

#include "frame/command.h"
#include "frame/values.h"

extern const cli_group cli_report_output_group; /* -o */
extern const cli_group cli_table_group;         /* --top, --width */

/* The option --format of a report that has these formats, such as "text|json". */
#define CLI_REPORT_FORMAT(formats)                                                                 \
    {                                                                                              \
        .name = "format", .letter = 'f', .value = "FORMAT", .choices = (formats),                  \
        .help = "the form of the report", .take = cli_take_report_format                           \
    }

const char *cli_take_report_format(const cli_option *option, const char *text);

/*
 * Opens the output, and runs `report`, which may use the calls below. Both return an exit status.
 * Without --format, the output's name chooses among `choices`.
 */
int cli_run_report(const char *choices, int (*report)(int count, char **operands), int count,
                   char **operands);

tracekit_layout_format cli_layout_format(void);
bool cli_layout_shows_stacks(void);
bool cli_report_is_on_terminal(void);

/*
 * The layout that the options and the output ask for. Without --top, tables for people have
 * `default_rows`, where 0 stands for all.
 */
const tracekit_layout *cli_layout(size_t default_rows);

/* A tracekit_write_callback, which needs no context. */
bool cli_write_report(void *context, const void *data, size_t size);

/* Takes the result of writing, and makes a whole report's file appear. Returns the exit status. */
int cli_finish_report(tracekit_status written, const char *message);

#endif
