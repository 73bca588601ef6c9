#include "formats/atrace/marks.h"

#include <math.h>

#include "base/number_format.h"
#include "base/number_parse.h"

enum {
    HAS_TRACK = 1,
    HAS_NAME = 2,
    HAS_VALUE = 4, /* without it, the name is the rest of the text */
    ID_ROOM = 16 + TK_NUMBER_MAX
};

typedef struct mark_form {
    char kind;
    char phase;
    unsigned char parts;
    tk_str scope; /* of an instant */
} mark_form;

static const mark_form forms[] = {
    {'B', 'B', HAS_NAME, {0}},
    {'E', 'E', 0, {0}},
    {'C', 'C', HAS_NAME | HAS_VALUE, {0}},
    {'I', 'i', HAS_NAME, TK_STR_INIT("t")},
    {'N', 'i', HAS_TRACK | HAS_NAME, TK_STR_INIT("p")},
    {'S', 'b', HAS_NAME | HAS_VALUE, {0}},
    {'F', 'e', HAS_NAME | HAS_VALUE, {0}},
    {'G', 'b', HAS_TRACK | HAS_NAME | HAS_VALUE, {0}},
    {'H', 'e', HAS_TRACK | HAS_VALUE, {0}},
};

static const mark_form *form_of(char kind)
{
    for (size_t index = 0; index < TK_COUNT(forms); index++) {
        if (forms[index].kind == kind)
            return &forms[index];
    }
    return NULL;
}

static bool is_async(const mark_form *form)
{
    return form->phase == 'b' || form->phase == 'e';
}

/* Takes the text up to the next bar. `rest` has no `data` once the last part has been taken. */
static tk_str take_part(tk_str *rest)
{
    const char *bar = rest->size ? memchr(rest->data, '|', rest->size) : NULL;
    tk_str part = bar ? tk_str_of(rest->data, (size_t)(bar - rest->data)) : *rest;
    *rest = bar ? tk_str_of(bar + 1, rest->size - part.size - 1) : (tk_str){0};
    return part;
}

static bool parse_value(tk_str text, const mark_form *form, tk_arg *value)
{
    *value = tk_arg_of_int(is_async(form) ? TK_STR("cookie") : TK_STR("value"), 0);
    if (!text.size)
        return false;
    if (tk_parse_int(text, &value->integer))
        return true;
    if (is_async(form))
        return tk_parse_scaled(text, 0, &value->integer, NULL);
    value->type = TRACEKIT_TYPE_DOUBLE;
    return tk_parse_double(text, &value->real) && isfinite(value->real);
}

static bool is_padding(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

bool tk_atrace_parse(tk_str text, tk_atrace_mark *mark)
{
    while (text.size && is_padding(text.data[text.size - 1]))
        text.size--;
    const mark_form *form = take_part(&(tk_str){text.data, TK_MIN(text.size, 2U), 0}).size == 1
                                ? form_of(text.data[0])
                                : NULL;
    if (!form)
        return false;
    *mark = (tk_atrace_mark){.kind = form->kind};
    take_part(&text);
    tk_str pid = take_part(&text);
    if (!pid.size || !tk_parse_int(pid, &mark->pid) || mark->pid < 0 || mark->pid > INT32_MAX) {
        mark->pid = 0;
        return mark->is_bare = form->kind == 'E' && !pid.size;
    }
    if (form->parts & HAS_TRACK)
        mark->track = take_part(&text);
    if (form->parts && !text.data)
        return false;
    if (form->parts & HAS_NAME)
        mark->name = form->parts & HAS_VALUE ? take_part(&text) : text;
    if (!(form->parts & HAS_VALUE))
        return true;
    tk_str value = take_part(&text);
    /* Android 13 repeats the name before the cookie of an H. */
    return parse_value(form->kind == 'H' && text.data ? text : value, form, &mark->value);
}

static void add_part(tk_buffer *text, tk_str part)
{
    tk_buffer_add_byte(text, '|');
    tk_buffer_add_str(text, part);
}

static void add_number(tk_buffer *text, const tk_arg *number)
{
    char digits[TK_NUMBER_MAX];
    const char *end = number->type == TRACEKIT_TYPE_INT ? tk_put_int(digits, number->integer)
                                                        : tk_put_double(digits, number->real);
    add_part(text, tk_str_of(digits, (size_t)(end - digits)));
}

void tk_atrace_add_text(tk_buffer *text, const tk_atrace_mark *mark)
{
    unsigned parts = form_of(mark->kind)->parts;
    tk_buffer_add_byte(text, mark->kind);
    add_number(text, &(tk_arg){.integer = mark->pid, .type = TRACEKIT_TYPE_INT});
    if (parts & HAS_TRACK)
        add_part(text, mark->track);
    if (parts & HAS_NAME)
        add_part(text, mark->name);
    if (parts & HAS_VALUE)
        add_number(text, &mark->value);
}

/* A cookie counts within its track or else its name, and viewers ignore "scope". */
static tk_str put_id(char *room, const mark_form *form, const tk_atrace_mark *mark)
{
    tk_str scope = form->parts & HAS_TRACK ? mark->track : mark->name;
    uint64_t id = UINT64_C(0xcbf29ce484222325); /* FNV-1a: files keep it, so it must not change */
    for (uint32_t index = 0; index < scope.size; index++)
        id = (id ^ (unsigned char)scope.data[index]) * UINT64_C(0x100000001b3);
    char *at = tk_put_hex(tk_put_bytes(room, "{\"local\":\"0x", 12), id + mark->value.word);
    return tk_str_of(room, (size_t)(tk_put_bytes(at, "\"}", 2) - room));
}

bool tk_atrace_make_event(const tk_atrace_mark *mark, uint32_t more_fields, tk_event *event,
                          tk_arena *arena)
{
    const mark_form *form = form_of(mark->kind);
    bool has_field = is_async(form) || form->scope.size;
    size_t count = (form->parts & HAS_TRACK ? 1U : 0) + (form->parts & HAS_VALUE ? 1U : 0);
    tk_arg *args = tk_arena_take(arena, (count + has_field + more_fields) * sizeof *args +
                                            (is_async(form) ? ID_ROOM : 0));
    if (!args)
        return false;
    event->phase = form->phase;
    event->flags =
        TK_HAS_TIME | (form->parts & HAS_NAME ? TK_HAS_NAME : 0) | (count ? TK_HAS_ARGS : 0);
    event->name = mark->name;
    event->pid = tk_id_of(mark->pid);
    event->args = count ? args : NULL;
    event->arg_count = (uint32_t)count;
    event->fields = args + count;
    event->field_count = has_field;
    if (form->parts & HAS_TRACK)
        *args++ = tk_arg_of_string(TK_STR("track"), mark->track);
    if (form->parts & HAS_VALUE)
        *args++ = mark->value;
    if (is_async(form))
        *args = tk_arg_of_text(TK_STR("id2"), TRACEKIT_TYPE_JSON,
                               put_id((char *)(args + 1 + more_fields), form, mark));
    else if (has_field)
        *args = tk_arg_of_string(TK_STR("s"), form->scope);
    return true;
}

static bool is_plain_id(tk_id id)
{
    return id.kind == TK_ID_NUMBER && id.number >= 0 && id.number <= INT32_MAX;
}

static bool fits_part(tk_str text, bool is_last)
{
    return !text.size ||
           (!memchr(text.data, '\n', text.size) &&
            (is_last ? !is_padding(text.data[text.size - 1]) : !memchr(text.data, '|', text.size)));
}

static bool take_value(const tk_event *event, const mark_form *form, tk_arg *value)
{
    *value = event->args[event->arg_count - 1];
    if (is_async(form))
        return TK_STR_IS(value->key, "cookie") && value->type == TRACEKIT_TYPE_INT;
    return TK_STR_IS(value->key, "value") &&
           (value->type == TRACEKIT_TYPE_INT ||
            (value->type == TRACEKIT_TYPE_DOUBLE && isfinite(value->real)));
}

bool tk_atrace_mark_of(const tk_event *event, uint32_t more_fields, tk_atrace_mark *mark)
{
    const tk_arg *track = TK_ARG(event, "track");
    const mark_form *form = forms;
    while (form->phase != event->phase || !(form->parts & HAS_TRACK) != !track) {
        if (++form == forms + TK_COUNT(forms))
            return false;
    }
    bool has_value = form->parts & HAS_VALUE;
    unsigned flags = TK_HAS_TIME | (form->parts & HAS_NAME ? TK_HAS_NAME : 0) |
                     (track || has_value ? TK_HAS_ARGS : 0);
    *mark = (tk_atrace_mark){form->kind, event->pid.number, event->name,
                             tk_arg_string_or_empty(track), .value.integer = 0};
    if ((event->flags & ~(TK_SORT_FLAGS | TK_FLOW_FLAGS)) != flags || event->time < 0 ||
        !is_plain_id(event->pid) || !is_plain_id(event->tid) ||
        event->arg_count != (uint32_t)(track != NULL) + has_value ||
        event->field_count != more_fields + (is_async(form) || form->scope.size) ||
        (track && (track->type != TRACEKIT_TYPE_STRING || !fits_part(track->text, false))) ||
        !fits_part(event->name, !has_value) ||
        (has_value && !take_value(event, form, &mark->value)))
        return false;
    if (!is_async(form))
        return !form->scope.size || tk_arg_is_string(TK_FIELD(event, "s"), form->scope);
    char room[ID_ROOM];
    const tk_arg *id = TK_FIELD(event, "id2");
    return id && id->type == TRACEKIT_TYPE_JSON && tk_str_equal(id->text, put_id(room, form, mark));
}

bool tk_atrace_spells(const tk_atrace_mark *spelled, const tk_atrace_mark *mark)
{
    return spelled->kind == mark->kind &&
           (spelled->pid == mark->pid || (!spelled->pid && tk_atrace_is_on_thread(mark))) &&
           tk_str_equal(spelled->name, mark->name) && tk_str_equal(spelled->track, mark->track) &&
           spelled->value.word == mark->value.word;
}
