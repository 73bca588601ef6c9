/*
 * A line of ftrace text, in which the process and the flags are optional:
 *
 *     app-501   (  500) [002] ...1 10.004000: tracing_mark_write: E|500
 */
#ifndef TK_FORMATS_ATRACE_LINES_H
#define TK_FORMATS_ATRACE_LINES_H

#include "formats/atrace/tasks.h"

/* Its numbers, in the order of the text. The last two are the threads that the scheduler names. */
typedef enum tk_line_slot {
    TK_LINE_TID,
    TK_LINE_PID,
    TK_LINE_CPU,
    TK_LINE_TIME,
    TK_LINE_PREVIOUS,
    TK_LINE_NEXT,
    TK_LINE_SLOTS
} tk_line_slot;

/* All point into the line. What it lacks has no `data`. */
typedef struct tk_ftrace_line {
    tk_str task;
    tk_str kind;
    tk_str body; /* without the end of the line */
    tk_str digits[TK_LINE_SLOTS];
    int64_t values[TK_LINE_SLOTS];
} tk_ftrace_line;

/* False for a line that is no event, or whose time is not its own. */
bool tk_parse_ftrace_line(tk_str text, tk_ftrace_line *line);

/* Whether the body is what a program wrote, and so may be a mark. */
static inline bool tk_line_is_print(const tk_ftrace_line *line)
{
    return TK_STR_IS(line->kind, "tracing_mark_write") || TK_STR_IS(line->kind, "0") ||
           TK_STR_IS(line->kind, "print");
}

/*
 * False if the line is no mark. `task` is its thread, which gives the pid that a mark lacks, and
 * learns from each line.
 */
bool tk_line_mark(const tk_ftrace_line *line, tk_ftrace_task *task, tk_atrace_mark *mark);

/* The argument that holds a slot in the event of a line that is no mark; or the empty string. */
tk_str tk_line_slot_key(const tk_ftrace_line *line, tk_line_slot slot);

/* The name that a switch gives the thread in one of the last two slots, or nothing. */
tk_str tk_line_slot_name(const tk_ftrace_line *line, tk_line_slot slot);

#endif
