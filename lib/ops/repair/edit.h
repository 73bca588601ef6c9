/* Small changes to events that several fixes need. A failed allocation shows in the arena. */
#ifndef TK_OPS_REPAIR_EDIT_H
#define TK_OPS_REPAIR_EDIT_H

#include "model/batch.h"
#include "model/threads.h"

/* An id that no producer is likely to have used, and that a double holds. */
static inline uint64_t tk_made_up_id(uint64_t key, uint64_t salt)
{
    return tk_hash_pair(key, salt) >> 12 | UINT64_C(1) << 52;
}

/* Stands for the event's thread in a table of words. */
static inline uint64_t tk_thread_hash(const tk_event *event, uint64_t seed)
{
    return tk_id_hash(tk_thread_id(event), tk_id_hash(tk_process_id(event), seed));
}

/* Sets "id" or "bind_id". An "id" replaces any "id2". */
void tk_set_id(tk_event *event, tk_str key, uint64_t id, tk_arena *arena);

/* An empty name leaves the event without one. */
void tk_set_name(tk_event *event, tk_str name);

/* Gives an end the name of its begin, and keeps the one that it had as the argument "end_name". */
void tk_rename_end(tk_event *end, tk_str name, tk_arena *arena);

/* An event of that phase with only the time, thread, name and category of the model, into which it
 * points. */
tk_event tk_bare_copy(const tk_event *model, char phase);

/* Moves "bind_id", "flow_in" and "flow_out" to another event, or drops them if `to` is NULL. */
void tk_move_bound_flow(tk_event *from, tk_event *to, tk_arena *arena);

/* The id's number or text after a prefix, in the arena. */
tk_str tk_id_label(const char *prefix, tk_id id, tk_arena *arena);

/* Adds a "thread_name" or "process_name". The strings are copied. False if there is no memory. */
bool tk_add_naming(tk_batch *batch, tk_str kind, tk_id pid, tk_id tid, tk_str name);

/* A copy of an event in one allocation, whose size it adds to `*bytes`. NULL if there is no memory.
 */
tk_event *tk_hold(const tk_event *event, size_t *bytes);

/* Frees such a copy, which may be NULL, and takes its size off `*bytes`. */
void tk_let_go(tk_event *held, size_t *bytes);

#endif
