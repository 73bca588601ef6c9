/*
 * Which async events, flow events and objects belong together.
 *
 * A link is an id as a number, and a hash of all that scopes it. Their sum is the key that the
 * events of one operation or arrow share, in tables and in FXT.
 */
#ifndef TK_MODEL_LINKS_H
#define TK_MODEL_LINKS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"

typedef struct tk_link {
    uint64_t number; /* a hash, for an id that is no number */
    uint64_t scope;
} tk_link;

static inline uint64_t tk_link_key(tk_link link)
{
    return link.number + link.scope;
}

/*
 * For async events and objects: "id" or "id2" within the category and "scope", and within the
 * process for a local id. S, T, p and F also pair by name. False if the event has no id.
 */
bool tk_async_link(const tk_event *event, tk_link *link);

/* For s, t and f: the id within the category and name. A string is read as hex, as viewers do. */
bool tk_flow_link(const tk_event *event, tk_link *link);

/* Whether a flow end belongs to the slice around it ("bp":"e"), and not to its thread's next. */
static inline bool tk_flow_binds_enclosing(const tk_event *event)
{
    return tk_arg_is_string(TK_FIELD(event, "bp"), TK_STR("e"));
}

/* The flow phase that "bind_id" with "flow_in" and "flow_out" amounts to, or 0 if there is none. */
char tk_bound_flow(const tk_event *event, tk_link *link);

/* What tells counters of one name apart: 0 without an id. */
uint64_t tk_counter_id(const tk_event *event);

/* An id as tracekit spells it: a number where a double holds it, else "0x..." in the arena. */
tk_arg tk_id_field(uint64_t id, tk_arena *arena);

/* "0x..." in the arena. */
tk_str tk_hex_text(uint64_t value, tk_arena *arena);

#endif
