#include "formats/json/event_text.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/scan.h"
#include "formats/json/values.h"
#include "model/value_text.h"

/* For the keys, numbers and punctuation of an event without its strings and lists. */
enum {
    FIXED_ROOM = 256 + 4 * TK_NUMBER_MAX,
    MOST_RECORD_ARGS = 32 /* only FXT repeats a key among typed arguments */
};

static size_t list_room(const tk_arg *list, uint32_t count)
{
    size_t room = 0;
    /* The key may stand a second time, with the name of its type. */
    for (uint32_t index = 0; index < count; index++)
        room += 2 * tk_json_string_room(list[index].key) + tk_value_room(&list[index]) + 16;
    return room;
}

static size_t event_room(const tk_event *event)
{
    size_t text =
        (size_t)event->name.size + event->category.size + event->pid.size + event->tid.size;
    return FIXED_ROOM + 6 * text + list_room(event->args, event->arg_count) +
           list_room(event->fields, event->field_count);
}

/* Nearly every string is plain, and so needs only its quotes. */
TK_ALWAYS_INLINE char *put_string(char *at, tk_str text, size_t *replaced)
{
    if (TK_UNLIKELY(!tk_copy_if_plain(at + 1, text.data, text.size)))
        return tk_put_json_string(at, text, replaced);
    at[0] = '"';
    at[text.size + 1] = '"';
    return at + text.size + 2;
}

TK_ALWAYS_INLINE char *put_id(char *at, tk_id id, size_t *replaced)
{
    if (TK_LIKELY(id.kind == TK_ID_NUMBER))
        return tk_put_int(at, id.number);
    if (id.kind == TK_ID_TEXT)
        return put_string(at, tk_id_text(id), replaced);
    if (id.kind == TK_ID_UNQUOTED)
        return tk_put_bytes(at, id.text, id.size);
    return TK_PUT_LITERAL(tk_put_int(TK_PUT_LITERAL(at, "\""), id.number), "\"");
}

static char *put_new_ids(char *at, const tk_event *event, size_t *replaced)
{
    if (event->pid.kind) {
        at = put_id(TK_PUT_LITERAL(at, "\"pid\":"), event->pid, replaced);
        *at++ = ',';
    }
    if (event->tid.kind) {
        at = put_id(TK_PUT_LITERAL(at, "\"tid\":"), event->tid, replaced);
        *at++ = ',';
    }
    return at;
}

TK_ALWAYS_INLINE char *put_ids(char *at, const tk_event *event, tk_json_text_state *state)
{
    if (TK_UNLIKELY(tk_id_is_text(event->pid) || tk_id_is_text(event->tid)))
        return put_new_ids(at, event, &state->replaced);
    struct tk_spelled_ids *ids =
        &state->recent[(uint64_t)event->tid.number % TK_COUNT(state->recent)];
    if (TK_UNLIKELY(ids->pid.number != event->pid.number || ids->tid.number != event->tid.number ||
                    ids->pid.kind != event->pid.kind || ids->tid.kind != event->tid.kind)) {
        char *end = put_new_ids(at, event, &state->replaced);
        *ids = (struct tk_spelled_ids){event->pid, event->tid, .size = (size_t)(end - at)};
        memcpy(ids->text, at, sizeof ids->text);
        return end;
    }
    memcpy(at, ids->text, sizeof ids->text);
    return at + ids->size;
}

static char *put_quoted_time(char *at, const tk_arg *spelling, int64_t time)
{
    *at++ = '"';
    if (spelling && tk_json_spells_time(spelling, time))
        at = tk_put_bytes(at, spelling->text.data, spelling->text.size);
    else
        at = tk_put_microseconds(at, time);
    return TK_PUT_LITERAL(at, "\"");
}

TK_ALWAYS_INLINE char *put_member(char *at, const tk_arg *member, size_t *replaced)
{
    at = put_string(at, member->key, replaced);
    *at++ = ':';
    if (member->type == TRACEKIT_TYPE_TIME)
        at = tk_put_microseconds(at, member->integer);
    else if (member->type == TRACEKIT_TYPE_STRING)
        at = put_string(at, member->text, replaced);
    else
        at = tk_put_value(at, member, replaced);
    *at++ = ',';
    return at;
}

/* Whether the event has this key as more than a field. */
static bool is_shadowed(const tk_event *event, tk_str key)
{
    switch (key.size) {
    case 2:
        return ((event->flags & TK_HAS_TIME) && TK_STR_IS(key, "ts")) ||
               (event->phase && TK_STR_IS(key, "ph"));
    case 3:
        return ((event->flags & TK_HAS_DURATION) && TK_STR_IS(key, "dur")) ||
               (event->pid.kind && TK_STR_IS(key, "pid")) ||
               (event->tid.kind && TK_STR_IS(key, "tid")) ||
               ((event->flags & TK_HAS_CATEGORY) && TK_STR_IS(key, "cat"));
    case 4:
        return ((event->flags & TK_HAS_NAME) && TK_STR_IS(key, "name")) ||
               ((event->flags & TK_HAS_ARGS) && TK_STR_IS(key, "args"));
    default:
        return false;
    }
}

/* Whether a reader would give this argument the type of a later one. */
static bool hides_typed_arg(const tk_event *event, uint32_t index)
{
    const tk_arg *args = event->args;
    for (uint32_t later = index + 1; later < TK_MIN(event->arg_count, index + MOST_RECORD_ARGS);
         later++) {
        if (tk_json_type_name(args[later].type) && tk_str_equal(args[later].key, args[index].key))
            return true;
    }
    return false;
}

static char *put_types(char *at, const tk_event *event, size_t *replaced)
{
    at = TK_PUT_LITERAL(at, "\"" TK_JSON_TYPES_FIELD "\":{");
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const char *name = tk_json_type_name(event->args[index].type);
        tk_str key = event->args[index].key;
        tk_arg type = name ? tk_arg_of_string(key, tk_str_from(name))
                           : tk_arg_of_word(key, TRACEKIT_TYPE_NULL, 0);
        if (name || hides_typed_arg(event, index))
            at = put_member(at, &type, replaced);
    }
    return TK_PUT_LITERAL(at - 1, "},");
}

static char *put_args(char *at, const tk_event *event, size_t *replaced)
{
    const unsigned types_that_json_lacks =
        1U << TRACEKIT_TYPE_POINTER | 1U << TRACEKIT_TYPE_KOID | 1U << TRACEKIT_TYPE_BLOB;
    unsigned types = 0;
    at = TK_PUT_LITERAL(at, "\"args\":{");
    for (uint32_t index = 0; index < event->arg_count; index++) {
        at = put_member(at, &event->args[index], replaced);
        types |= 1U << event->args[index].type;
    }
    at = TK_PUT_LITERAL(at - (event->arg_count > 0), "},");
    return types & types_that_json_lacks ? put_types(at, event, replaced) : at;
}

/* Every member is written with a comma after it, and the last comma is then taken back. */
void tk_json_add_event(tk_buffer *out, const tk_event *event, tk_json_text_state *state)
{
    size_t *replaced = &state->replaced;
    char *start = tk_buffer_room(out, event_room(event));
    if (TK_UNLIKELY(!start))
        return;
    char *at = TK_PUT_LITERAL(start, "{");
    if (TK_LIKELY(event->phase)) {
        at = TK_PUT_LITERAL(at, "\"ph\":\"?\",");
        at[-3] = event->phase;
    }
    if (event->flags & TK_HAS_NAME) {
        at = put_string(TK_PUT_LITERAL(at, "\"name\":"), event->name, replaced);
        *at++ = ',';
    }
    if (event->flags & TK_HAS_CATEGORY) {
        at = put_string(TK_PUT_LITERAL(at, "\"cat\":"), event->category, replaced);
        *at++ = ',';
    }
    at = put_ids(at, event, state);
    if (event->flags & TK_HAS_TIME) {
        at = TK_PUT_LITERAL(at, "\"ts\":");
        at = event->flags & TK_QUOTED_TIME ? put_quoted_time(at, TK_FIELD(event, "ts"), event->time)
                                           : tk_put_microseconds(at, event->time);
        *at++ = ',';
    }
    if (event->flags & TK_HAS_DURATION) {
        at = TK_PUT_LITERAL(at, "\"dur\":");
        at = event->flags & TK_QUOTED_DURATION
                 ? put_quoted_time(at, TK_FIELD(event, "dur"), event->duration)
                 : tk_put_microseconds(at, event->duration);
        *at++ = ',';
    }
    for (uint32_t index = 0; index < event->field_count; index++) {
        if (!is_shadowed(event, event->fields[index].key))
            at = put_member(at, &event->fields[index], replaced);
    }
    if (event->flags & TK_HAS_ARGS)
        at = put_args(at, event, replaced);
    tk_buffer_commit(out, TK_PUT_LITERAL(at - (at > start + 1), "}"));
}
