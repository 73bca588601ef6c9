/* Small changes to events that several stages need. A failed allocation shows in the arena. */
#ifndef TK_MODEL_EDIT_H
#define TK_MODEL_EDIT_H

#include "model/batch.h"
#include "model/threads.h"

/* An empty name leaves the event without one. */
void tk_set_name(tk_event *event, tk_str name);

void tk_set_category(tk_event *event, tk_str category);

/* Gives an end the name of its begin, and keeps the one that it had as the argument "end_name". */
void tk_rename_end(tk_event *end, tk_str name, tk_arena *arena);

/* An event of that phase that borrows only the model's time, thread, name and category. */
tk_event tk_bare_copy(const tk_event *model, char phase);

/* Moves "bind_id", "flow_in" and "flow_out" to another event, or drops them if `to` is NULL. */
void tk_move_bound_flow(tk_event *from, tk_event *to, tk_arena *arena);

/* Drops the fields that are times, such as "tts", and so leaves those that link events. */
static inline void tk_strip_times(tk_event *event)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->field_count; index++) {
        if (event->fields[index].type != TRACEKIT_TYPE_TIME)
            event->fields[kept++] = event->fields[index];
    }
    event->field_count = kept;
}

/* The id's number or text after a prefix, in the arena. */
tk_str tk_id_label(const char *prefix, tk_id id, tk_arena *arena);

/* Adds a "thread_name" or "process_name". The strings are copied. False if there is no memory. */
bool tk_add_naming(tk_batch *batch, tk_str kind, tk_id pid, tk_id tid, tk_str name);

/* Makes a measured begin a complete event, which says so if it is unfinished. */
static inline void tk_complete_begin(tk_event *begin, bool is_unfinished, tk_arena *arena)
{
    if (is_unfinished)
        tk_event_set_arg(begin, tk_arg_of_word(TK_STR("unfinished"), TRACEKIT_TYPE_BOOL, 1), arena);
    begin->phase = TRACEKIT_PHASE_COMPLETE;
    begin->flags = (uint16_t)((begin->flags | TK_HAS_DURATION) & ~TK_SORT_FLAGS);
    tk_event_remove_field(begin, TK_STR("dur"));
}

#endif
