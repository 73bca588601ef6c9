/* atrace marks, such as "B|500|draw": the text that Android writes to ftrace, and its events. */
#ifndef TK_FORMATS_ATRACE_MARKS_H
#define TK_FORMATS_ATRACE_MARKS_H

#include "base/buffer.h"
#include "model/event.h"

typedef struct tk_atrace_mark {
    char kind;   /* its first letter */
    int64_t pid; /* 0 if it gives none */
    tk_str name;
    tk_str track;
    tk_arg value; /* a counter's, or the cookie of an async span */
    bool is_bare; /* an end that has not even the pid 0 */
} tk_atrace_mark;

/* False if the text is no mark. The mark borrows from it. */
bool tk_atrace_parse(tk_str text, tk_atrace_mark *mark);

/* Without a newline. */
void tk_atrace_add_text(tk_buffer *text, const tk_atrace_mark *mark);

/* Whether it is on its thread's track, so that its pid is that thread's. */
static inline bool tk_atrace_is_on_thread(const tk_atrace_mark *mark)
{
    return mark->kind == 'B' || mark->kind == 'E' || mark->kind == 'I';
}

/*
 * Sets all of a started event but its time and tid, and leaves room for `more_fields`. The mark's
 * strings stay borrowed. False if the arena has no memory.
 */
bool tk_atrace_make_event(const tk_atrace_mark *mark, uint32_t more_fields, tk_event *event,
                          tk_arena *arena);

/* The reverse. False unless a mark says all of the event but `more_fields` of its fields. */
bool tk_atrace_mark_of(const tk_event *event, uint32_t more_fields, tk_atrace_mark *mark);

/* Whether the first, parsed from a text, stands for the mark. It may lack the pid of its thread. */
bool tk_atrace_spells(const tk_atrace_mark *spelled, const tk_atrace_mark *mark);

#endif
