#include "timeline/links.h"

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "model/arg_text.h"
#include "model/phase.h"
#include "model/threads.h"

/* Seeds that keep the kinds of id apart. */
enum {
    HEX_SPELLING = 1,
    LEGACY_ASYNC,
    BOUND_FLOW,
    NO_ID,
    LOCAL_ID
};

/* An empty scope stays 0, so that FXT's unscoped ids keep their values. */
static uint64_t add_to_scope(uint64_t scope, tk_str text)
{
    return text.size ? tk_hash_bytes(text.data, text.size, scope) : scope;
}

static uint64_t value_as_word(const tk_arg *id)
{
    if (tk_type_has_text(id->type))
        return tk_hash_bytes(id->text.data, id->text.size, 0);
    bool is_whole = id->type == TRACEKIT_TYPE_DOUBLE && id->real > -0x1p63 && id->real < 0x1p63 &&
                    tk_double_bits((double)(int64_t)id->real) == tk_double_bits(id->real);
    return is_whole ? (uint64_t)(int64_t)id->real : id->word;
}

static bool has_hex_prefix(tk_str text)
{
    return tk_str_starts_with(text, TK_STR("0x"));
}

/* Viewers compare async ids as text, so 10 and "10" are one id and "0xa" is another. */
static tk_link async_id(const tk_arg *id)
{
    uint64_t number;
    if (id->type == TRACEKIT_TYPE_STRING) {
        if (has_hex_prefix(id->text) && tk_parse_hex(id->text, &number))
            return (tk_link){number, number >> 53 ? 0 : HEX_SPELLING};
        if (tk_parse_uint(id->text, &number))
            return (tk_link){number, 0};
    }
    return (tk_link){value_as_word(id), 0};
}

static uint64_t flow_id(const tk_arg *id)
{
    uint64_t number;
    if (id->type == TRACEKIT_TYPE_STRING && tk_parse_hex(id->text, &number))
        return number;
    return value_as_word(id);
}

/* Finds "id", else what "id2" holds. `*scope` is the process for a local id, else 0. */
TK_ALWAYS_INLINE bool find_id(const tk_event *event, tk_arg *id, uint64_t *scope)
{
    *scope = 0;
    const tk_arg *field = TK_FIELD(event, "id");
    if (field && field->type != TRACEKIT_TYPE_NULL) {
        *id = *field;
        return true;
    }
    field = TK_FIELD(event, "id2");
    if (!field || field->type != TRACEKIT_TYPE_JSON)
        return false;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(field->text, &cursor, &key, &value);) {
        if (TK_STR_IS(key, "local"))
            *scope = tk_id_hash(tk_process_id(event), LOCAL_ID);
        else if (!TK_STR_IS(key, "global"))
            continue;
        uint64_t number;
        if (value.data[0] == '"')
            *id = tk_arg_of_string(key, tk_unquoted(value));
        else
            *id = tk_parse_uint(value, &number) ? tk_arg_of_uint(key, number)
                                                : tk_arg_of_text(key, TRACEKIT_TYPE_JSON, value);
        return true;
    }
    return false;
}

bool tk_async_link_of(const tk_event *event, tk_async_link *link)
{
    tk_arg id;
    uint64_t scope;
    bool has_id = find_id(event, &id, &scope);
    tk_link own = has_id ? async_id(&id) : (tk_link){0, tk_id_hash(tk_process_id(event), NO_ID)};
    bool is_legacy = tk_is_legacy_async(event->phase);
    scope = add_to_scope(scope, tk_arg_string_or_empty(TK_FIELD(event, "scope")));
    if (own.scope || is_legacy)
        scope = tk_hash_pair(own.scope + (is_legacy ? LEGACY_ASYNC : 0), scope);
    link->id = own.number + scope;
    scope = add_to_scope(scope, event->category);
    link->track = (tk_link){own.number, is_legacy ? add_to_scope(scope, event->name) : scope};
    return has_id;
}

uint64_t tk_id_text_hash(const tk_event *event)
{
    tk_arg id;
    uint64_t word;
    if (!find_id(event, &id, &word))
        return 0;
    if (id.type == TRACEKIT_TYPE_STRING && tk_parse_uint(id.text, &word))
        return word;
    return id.type == TRACEKIT_TYPE_DOUBLE ? id.word : value_as_word(&id);
}

static bool is_odd_number(const tk_arg *id)
{
    int64_t integer;
    double real;
    if (id->type == TRACEKIT_TYPE_JSON)
        return !tk_parse_int(id->text, &integer) && tk_parse_double(id->text, &real);
    return id->type == TRACEKIT_TYPE_UINT || id->type == TRACEKIT_TYPE_DOUBLE;
}

bool tk_id_is_odd_number(const tk_event *event)
{
    tk_arg id;
    uint64_t scope;
    return find_id(event, &id, &scope) && is_odd_number(&id);
}

/* False if the id is text that has no other spelling. */
static bool respell(tk_arg *id, tk_buffer *scratch, tk_arena *arena)
{
    tk_link link = async_id(id);
    bool is_hashed = tk_type_has_text(id->type) ? link.number == value_as_word(id)
                                                : id->type == TRACEKIT_TYPE_DOUBLE && link.number &&
                                                      link.number == id->word;
    if (is_hashed && !is_odd_number(id))
        return false;
    if (is_hashed)
        *id = tk_arg_of_string(id->key, tk_arena_copy(arena, tk_arg_text(id, scratch)));
    else if (link.scope || link.number >> 53)
        *id = tk_arg_of_string(id->key, tk_hex_text(link.number, arena));
    else
        *id = tk_arg_of_uint(id->key, link.number);
    return true;
}

void tk_respell_id(tk_event *event, tk_arena *arena)
{
    tk_arg id;
    uint64_t scope;
    tk_buffer scratch = {0};
    if (!find_id(event, &id, &scope) || !respell(&id, &scratch, arena))
        return;
    if (!TK_STR_IS(id.key, "id")) {
        const char *quote = id.type == TRACEKIT_TYPE_STRING ? "\"" : "";
        tk_str value = tk_arena_copy(arena, tk_arg_text(&id, &scratch));
        scratch.size = 0;
        tk_buffer_printf(&scratch, "{\"%.*s\":%s%.*s%s}", TK_STR_ARGS(id.key), quote,
                         TK_STR_ARGS(value), quote);
        id = tk_arg_of_text(TK_STR("id2"), TRACEKIT_TYPE_JSON,
                            tk_arena_copy(arena, tk_buffer_str(&scratch)));
    }
    arena->failed |= scratch.failed;
    tk_buffer_free(&scratch);
    tk_event_set_field(event, id, arena);
}

bool tk_flow_link(const tk_event *event, tk_link *link)
{
    tk_arg id;
    uint64_t scope;
    if (!find_id(event, &id, &scope))
        return false;
    link->number = flow_id(&id);
    link->scope = add_to_scope(add_to_scope(scope, event->category) * 3, event->name);
    return true;
}

static bool is_true(const tk_arg *flag)
{
    return flag && !tk_type_has_text(flag->type) && flag->word != 0;
}

char tk_bound_flow(const tk_event *event, tk_link *link)
{
    const tk_arg *id = TK_FIELD(event, "bind_id");
    if (TK_LIKELY(!id) || !tk_may_carry_flow(event->phase))
        return 0;
    *link = (tk_link){flow_id(id), tk_hash_pair(BOUND_FLOW, 0)};
    bool arrives = is_true(TK_FIELD(event, "flow_in"));
    if (is_true(TK_FIELD(event, "flow_out")))
        return arrives ? 't' : 's';
    return arrives ? 'f' : 0;
}

void tk_set_id(tk_event *event, tk_str key, uint64_t id, tk_arena *arena)
{
    if (TK_STR_IS(key, "id"))
        tk_event_remove_field(event, TK_STR("id2"));
    tk_event_set_field(event, tk_arg_of_uint(key, id), arena);
}

uint64_t tk_object_key(const tk_event *event)
{
    tk_async_link link;
    tk_async_link_of(event, &link);
    return TK_FIELD(event, "id") ? tk_id_hash(tk_process_id(event), link.id) : link.id;
}

uint64_t tk_counter_id(const tk_event *event)
{
    const tk_arg *id = TK_FIELD(event, "id");
    return id ? async_id(id).number : 0;
}

tk_str tk_hex_text(uint64_t value, tk_arena *arena)
{
    char *text = tk_arena_take(arena, 18);
    if (!text)
        return TK_STR("");
    return tk_str_of(text, (size_t)(tk_put_hex(TK_PUT_LITERAL(text, "0x"), value) - text));
}

tk_arg tk_id_field(uint64_t id, tk_arena *arena)
{
    if (id >> 53)
        return tk_arg_of_string(TK_STR("id"), tk_hex_text(id, arena));
    return tk_arg_of_uint(TK_STR("id"), id);
}
