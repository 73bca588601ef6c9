/* The events that stand for the lines of ftrace text in a JSON trace: see tracekit-json(5). */
#ifndef TK_MODEL_SYSTEM_TEXT_H
#define TK_MODEL_SYSTEM_TEXT_H

#define TK_SYSTEM_MEMBER "systemTraceEvents"

/* The line with its newline; or null for a thread's name, which the text only implies. */
#define TK_LINE_FIELD "systrace"
#define TK_LINE_NUMBER_FIELD "systrace_line"

#endif
