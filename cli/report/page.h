/* Reports on standard output, laid out for what it is. */
#ifndef CLI_REPORT_PAGE_H
#define CLI_REPORT_PAGE_H

#include <tracekit/layout.h>

#include "frame/command.h"

/* --top and --width. Each command adds a --format of its own, which cli_take_layout_format takes.
 */
extern const cli_group cli_page_group;

const char *cli_take_layout_format(const cli_option *option, const char *text);
tracekit_layout_format cli_layout_format(void);

/*
 * The layout that the options and standard output ask for, or NULL if there is no memory. Without
 * --top, tables for people have `usual_rows`, where 0 stands for all.
 */
tracekit_layout *cli_new_layout(size_t usual_rows);

/* A tracekit_write_callback, which needs no context. */
bool cli_write_report(void *context, const void *data, size_t size);

#endif
