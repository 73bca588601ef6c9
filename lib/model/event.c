#include "model/event.h"

#include "base/number_parse.h"

tk_id tk_id_of_string(tk_str text)
{
    int64_t number;
    if (tk_parse_int(text, &number))
        return (tk_id){.number = number, .kind = TK_ID_QUOTED};
    return (tk_id){.text = text.data, .size = text.size, .kind = TK_ID_TEXT};
}

/* As printf's "%5d" writes it. */
static tk_str without_padding(tk_str text)
{
    while (text.size && text.data[0] == ' ')
        text = tk_str_of(text.data + 1, text.size - 1);
    return text;
}

bool tk_arg_number(const tk_arg *arg, double *value)
{
    switch (arg->type) {
    case TRACEKIT_TYPE_BOOL:
    case TRACEKIT_TYPE_INT:
        *value = (double)arg->integer;
        return true;
    case TRACEKIT_TYPE_UINT:
        *value = (double)arg->word;
        return true;
    case TRACEKIT_TYPE_DOUBLE:
        *value = arg->real;
        return true;
    case TRACEKIT_TYPE_STRING:
    case TRACEKIT_TYPE_JSON:
        return tk_parse_double(without_padding(arg->text), value);
    default:
        return false;
    }
}

static void detach_id(tk_id *id, tk_arena *arena)
{
    if (tk_id_is_text(*id))
        id->text = tk_arena_copy(arena, tk_id_text(*id)).data;
}

static tk_arg *copy_list(const tk_arg *list, uint32_t count, uint32_t spare, tk_arena *arena)
{
    tk_arg *copy = tk_arena_take(arena, ((size_t)count + spare) * sizeof *copy);
    if (copy && count)
        memcpy(copy, list, count * sizeof *copy);
    return copy;
}

static tk_arg *detach_list(const tk_arg *list, uint32_t count, tk_arena *arena)
{
    tk_arg *copy = count ? copy_list(list, count, 0, arena) : NULL;
    for (uint32_t index = 0; copy && index < count; index++) {
        copy[index].key = tk_arena_copy(arena, copy[index].key);
        if (tk_type_has_text(copy[index].type))
            copy[index].text = tk_arena_copy(arena, copy[index].text);
    }
    return copy;
}

bool tk_arg_is_replaced(const tk_event *event, uint32_t index)
{
    /* The bound keeps the time linear for an event with a million arguments. */
    uint32_t following = TK_MIN(event->arg_count - index - 1, 256);
    return tk_find(event->args + index + 1, following, event->args[index].key);
}

bool tk_event_detach(tk_event *event, tk_arena *arena)
{
    tk_event copy = *event;
    detach_id(&copy.pid, arena);
    detach_id(&copy.tid, arena);
    copy.name = tk_arena_copy(arena, copy.name);
    copy.category = tk_arena_copy(arena, copy.category);
    copy.args = detach_list(copy.args, copy.arg_count, arena);
    copy.fields = detach_list(copy.fields, copy.field_count, arena);
    if (arena->failed)
        return false;
    *event = copy;
    return true;
}

static bool set_in_list(tk_arg **list, uint32_t *count, tk_arg arg, tk_arena *arena)
{
    tk_arg *place = tk_find(*list, *count, arg.key);
    if (!place) {
        tk_arg *longer = copy_list(*list, *count, 1, arena);
        if (!longer)
            return false;
        *list = longer;
        place = &longer[(*count)++];
    }
    *place = arg;
    return true;
}

bool tk_event_set_arg(tk_event *event, tk_arg arg, tk_arena *arena)
{
    if (!(event->flags & TK_HAS_ARGS))
        tk_event_remove_field(event, TK_STR("args"));
    event->flags |= TK_HAS_ARGS;
    return set_in_list(&event->args, &event->arg_count, arg, arena);
}

bool tk_event_set_field(tk_event *event, tk_arg field, tk_arena *arena)
{
    return set_in_list(&event->fields, &event->field_count, field, arena);
}

void tk_event_remove_field(tk_event *event, tk_str key)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->field_count; index++) {
        if (!tk_str_equal(event->fields[index].key, key))
            event->fields[kept++] = event->fields[index];
    }
    event->field_count = kept;
}

static bool same_list(const tk_arg *a, const tk_arg *b, uint32_t count)
{
    for (; count--; a++, b++) {
        if (a->type != b->type || !tk_str_equal(a->key, b->key))
            return false;
        if (tk_type_has_text(a->type) ? !tk_str_equal(a->text, b->text) : a->word != b->word)
            return false;
    }
    return true;
}

bool tk_event_equal(const tk_event *a, const tk_event *b)
{
    return a->phase == b->phase &&
           ((a->flags ^ b->flags) & ~(TK_SORT_FLAGS | TK_FLOW_FLAGS)) == 0 && a->time == b->time &&
           (!(a->flags & TK_HAS_DURATION) || a->duration == b->duration) &&
           tk_same_spelling(a->pid, b->pid) && tk_same_spelling(a->tid, b->tid) &&
           tk_str_equal(a->name, b->name) && tk_str_equal(a->category, b->category) &&
           a->arg_count == b->arg_count && same_list(a->args, b->args, a->arg_count) &&
           a->field_count == b->field_count && same_list(a->fields, b->fields, a->field_count);
}
