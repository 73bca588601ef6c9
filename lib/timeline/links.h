/*
 * Which async events, flow events and objects belong together.
 *
 * A link is an id as a number, and a hash of all that scopes it. Their sum is the key that the
 * events of one operation or arrow share, in tables and in FXT.
 */
#ifndef TK_TIMELINE_LINKS_H
#define TK_TIMELINE_LINKS_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"
#include "model/phase.h"

typedef struct tk_link {
    uint64_t number; /* a hash, for an id that is no number */
    uint64_t scope;
} tk_link;

static inline uint64_t tk_link_key(tk_link link)
{
    return link.number + link.scope;
}

/* "id" or "id2" within "scope", and within the process for a local id or none at all. */
typedef struct tk_async_link {
    uint64_t id;   /* all that an end must repeat */
    tk_link track; /* also within the category and, for S, T, p and F, the name */
} tk_async_link;

/* False if the event has no id. */
bool tk_async_link_of(const tk_event *event, tk_async_link *link);

/* These three are for async events, whose ids some viewers compare as text. */

/* A hash of the id's text, which is the same for 10 and "10". */
uint64_t tk_id_text_hash(const tk_event *event);

/* Whether the id is a number, but not a signed 64-bit integer. */
bool tk_id_is_odd_number(const tk_event *event);

/* Gives the id the one spelling that all its equals get, which is never an odd number. */
void tk_respell_id(tk_event *event, tk_arena *arena);

/* For s, t and f: the id within the category and name. A string is read as hex, as viewers do. */
bool tk_flow_link(const tk_event *event, tk_link *link);

/* Whether a flow end belongs to the slice around it ("bp":"e"), and not to its thread's next. */
static inline bool tk_flow_binds_enclosing(const tk_event *event)
{
    return tk_arg_is_string(TK_FIELD(event, "bp"), TK_STR("e"));
}

/* Ties a flow end to the slice around it. False if the arena has no memory. */
static inline bool tk_bind_to_enclosing(tk_event *flow, tk_arena *arena)
{
    return tk_event_set_field(flow, tk_arg_of_string(TK_STR("bp"), TK_STR("e")), arena);
}

/* The field that holds a flow's id: "id" or "bind_id". */
static inline tk_str tk_flow_id_key(const tk_event *event)
{
    return tk_is_flow(event->phase) ? TK_STR("id") : TK_STR("bind_id");
}

/* An id that no producer is likely to have used, and that a double holds. */
static inline uint64_t tk_made_up_id(uint64_t key, uint64_t salt)
{
    return tk_hash_pair(key, salt) >> 12 | UINT64_C(1) << 52;
}

/* Sets "id" or "bind_id". An "id" replaces any "id2". A lack of memory shows in the arena. */
void tk_set_id(tk_event *event, tk_str key, uint64_t id, tk_arena *arena);

static inline bool tk_may_carry_flow(char phase)
{
    phase = tk_modern_phase(phase);
    return phase == 'X' || phase == 'B' || phase == 'i' || phase == 'b' || phase == 'n';
}

/* The flow phase that "bind_id" with "flow_in" and "flow_out" amounts to, or 0 if there is none. */
char tk_bound_flow(const tk_event *event, tk_link *link);

/* Whether the event is a slice that carries a flow in that way. */
static inline bool tk_carries_flow(const tk_event *event)
{
    tk_link link;
    return event->field_count > 1 && TK_FIELD(event, "bind_id") && tk_bound_flow(event, &link);
}

/* What the events of one object share. As "id" is an address, it counts within its process. */
uint64_t tk_object_key(const tk_event *event);

/* What tells counters of one name apart: 0 without an id. */
uint64_t tk_counter_id(const tk_event *event);

/* An id as tracekit spells it: a number where a double holds it, else "0x..." in the arena. */
tk_arg tk_id_field(uint64_t id, tk_arena *arena);

/* "0x..." in the arena. */
tk_str tk_hex_text(uint64_t value, tk_arena *arena);

#endif
