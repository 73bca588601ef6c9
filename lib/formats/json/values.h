/* The rarer ways in which JSON spells the parts of an event, which need no speed. */
#ifndef TK_FORMATS_JSON_VALUES_H
#define TK_FORMATS_JSON_VALUES_H

#include <stdbool.h>

#include <tracekit/options.h>

#include "model/phase.h"
#include "model/value_text.h"

/* The field that names the arguments whose type JSON lacks. */
#define TK_JSON_TYPES_FIELD "fxt_types"

/* The metadata event whose arguments are top-level members, where there is no object for them. */
#define TK_JSON_MEMBERS_EVENT "tracekit_members"
#define TK_JSON_MEMBERS_START "{\"ph\":\"M\",\"name\":\"" TK_JSON_MEMBERS_EVENT "\",\"args\":"

/* Whether the key means something to the model. */
bool tk_json_is_known_key(tk_str key);

static inline bool tk_json_is_event_key(tk_str key)
{
    return tk_json_is_known_key(key) || TK_STR_IS(key, "id");
}

/*
 * Puts the value of a known key, spelled `literal`, where it belongs. Returns false if it must stay
 * among the fields, maybe changed.
 */
bool tk_json_take_known_key(tk_event *event, tk_arg *member, tk_str literal,
                            tracekit_time_unit unit);

/* Whether a member that was not taken is a time that 64 bits of nanoseconds cannot hold. */
bool tk_json_is_time_out_of_range(const tk_arg *member, tk_str literal, tracekit_time_unit unit);

/* Turns a time into the string that spells it. */
void tk_json_quote_time(tk_arg *field, tk_arena *arena);

/* After tk_json_take_known_key: drops what a repeated key replaced, and applies argument types. */
void tk_json_settle_event(tk_event *event, tk_arena *arena);

/* Whether a field is a string that spells this time. */
bool tk_json_spells_time(const tk_arg *field, int64_t time);

/* The name in TK_JSON_TYPES_FIELD of a type that JSON lacks, or NULL. */
const char *tk_json_type_name(tracekit_type type);

/* A number of that unit, in nanoseconds. */
bool tk_json_parse_time(tk_str text, tracekit_time_unit unit, int64_t *time);

#endif
