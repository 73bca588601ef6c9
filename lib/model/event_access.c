/* The public view of an event. */
#include "model/event.h"

static tracekit_string public_string(tk_str text)
{
    return (tracekit_string){text.size ? text.data : "", text.size};
}

static tracekit_id_type public_id(tk_id id, int64_t *number, tracekit_string *text)
{
    bool is_text = tk_id_is_text(id);
    if (number)
        *number = is_text ? 0 : id.number;
    if (text)
        *text = public_string(is_text ? tk_id_text(id) : TK_STR(""));
    if (id.kind == TK_ID_ABSENT)
        return TRACEKIT_ID_ABSENT;
    return is_text ? TRACEKIT_ID_TEXT : TRACEKIT_ID_NUMBER;
}

int tracekit_event_phase(const tracekit_event *event)
{
    return (unsigned char)event->phase;
}

tracekit_string tracekit_event_name(const tracekit_event *event)
{
    return public_string(event->name);
}

tracekit_string tracekit_event_category(const tracekit_event *event)
{
    return public_string(event->category);
}

bool tracekit_event_has_time(const tracekit_event *event)
{
    return event->flags & TK_HAS_TIME;
}

int64_t tracekit_event_time(const tracekit_event *event)
{
    return event->time;
}

bool tracekit_event_has_duration(const tracekit_event *event)
{
    return event->flags & TK_HAS_DURATION;
}

int64_t tracekit_event_duration(const tracekit_event *event)
{
    return tracekit_event_has_duration(event) ? event->duration : 0;
}

tracekit_id_type tracekit_event_pid(const tracekit_event *event, int64_t *number,
                                    tracekit_string *text)
{
    return public_id(event->pid, number, text);
}

tracekit_id_type tracekit_event_tid(const tracekit_event *event, int64_t *number,
                                    tracekit_string *text)
{
    return public_id(event->tid, number, text);
}

size_t tracekit_event_arg_count(const tracekit_event *event)
{
    return event->phase == TRACEKIT_PHASE_MEMBER ? 0 : event->arg_count;
}

const tracekit_arg *tracekit_event_arg(const tracekit_event *event, size_t index)
{
    return index < tracekit_event_arg_count(event) ? &event->args[index] : NULL;
}

const tracekit_arg *tracekit_event_find_arg(const tracekit_event *event, const char *key)
{
    return tk_find(event->args, (uint32_t)tracekit_event_arg_count(event), tk_str_from(key));
}

size_t tracekit_event_field_count(const tracekit_event *event)
{
    return event->field_count;
}

const tracekit_arg *tracekit_event_field(const tracekit_event *event, size_t index)
{
    return index < event->field_count ? &event->fields[index] : NULL;
}

const tracekit_arg *tracekit_event_find_field(const tracekit_event *event, const char *key)
{
    return tk_find(event->fields, event->field_count, tk_str_from(key));
}

tracekit_string tracekit_event_member_text(const tracekit_event *event, bool *last)
{
    if (last)
        *last = !(event->flags & TK_MEMBER_CONTINUES);
    bool is_member = event->phase == TRACEKIT_PHASE_MEMBER;
    return public_string(is_member ? tk_member_text(event) : TK_STR(""));
}

tracekit_string tracekit_arg_key(const tracekit_arg *arg)
{
    return public_string(arg ? arg->key : TK_STR(""));
}

tracekit_type tracekit_arg_type(const tracekit_arg *arg)
{
    return arg ? arg->type : TRACEKIT_TYPE_NULL;
}

int64_t tracekit_arg_int(const tracekit_arg *arg)
{
    tracekit_type type = tracekit_arg_type(arg);
    bool fits =
        type == TRACEKIT_TYPE_BOOL || type == TRACEKIT_TYPE_INT || type == TRACEKIT_TYPE_TIME;
    return fits ? arg->integer : 0;
}

uint64_t tracekit_arg_uint(const tracekit_arg *arg)
{
    tracekit_type type = tracekit_arg_type(arg);
    bool fits = type == TRACEKIT_TYPE_INT || type == TRACEKIT_TYPE_UINT ||
                type == TRACEKIT_TYPE_POINTER || type == TRACEKIT_TYPE_KOID;
    return fits ? arg->word : 0;
}

double tracekit_arg_double(const tracekit_arg *arg)
{
    tracekit_type type = tracekit_arg_type(arg);
    double value = 0;
    if (type == TRACEKIT_TYPE_INT || type == TRACEKIT_TYPE_UINT || type == TRACEKIT_TYPE_DOUBLE)
        tk_arg_number(arg, &value);
    return value;
}

tracekit_string tracekit_arg_string(const tracekit_arg *arg)
{
    return public_string(tk_type_has_text(tracekit_arg_type(arg)) ? arg->text : TK_STR(""));
}

bool tracekit_string_equals(tracekit_string string, const char *text)
{
    return string.size == strlen(text) && memcmp(string.data, text, string.size) == 0;
}
