/* The ftrace events that show the scheduler's and the CPUs' lines of "systemTraceEvents". */
#ifndef TK_FORMATS_PERFETTO_WRITE_TEXT_LINES_H
#define TK_FORMATS_PERFETTO_WRITE_TEXT_LINES_H

#include "formats/perfetto/system.h"

/* It must not move, and borrows from the event. */
typedef struct tk_pb_text_line {
    uint32_t type;
    uint32_t cpu;
    tk_pb_ftrace_values values;
    tk_arg parsed[TK_PB_MOST_FTRACE_FIELDS + 1]; /* what those point to */
} tk_pb_text_line;

/* False if the event is not such a line, or its text lacks a field. */
bool tk_pb_parse_text_line(const tk_event *event, tk_pb_text_line *line);

#endif
