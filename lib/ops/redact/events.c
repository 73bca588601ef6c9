#include "ops/redact/events.h"

#include "ops/redact/system_text.h"

static void redact_arg(tk_event_redactor *redactor, tk_arg *arg)
{
    tk_redact_string(redactor, &arg->key);
    if (arg->type == TRACEKIT_TYPE_STRING)
        tk_redact_string(redactor, &arg->text);
    if (arg->type != TRACEKIT_TYPE_JSON)
        return;
    redactor->json.out.size = 0;
    tk_redact_json(&redactor->json, redactor->texts, arg->text);
    tk_str result = tk_buffer_str(&redactor->json.out);
    if (!tk_str_equal(result, arg->text))
        arg->text = tk_arena_copy(redactor->arena, result);
}

static void redact_id(tk_event_redactor *redactor, tk_id *id)
{
    tk_str text = id->kind == TK_ID_TEXT ? tk_id_text(*id) : TK_STR("");
    if (tk_redact_string(redactor, &text))
        *id = tk_id_of_string(text);
}

void tk_redact_event(tk_event_redactor *redactor, tk_event *event)
{
    if (event->field_count)
        tk_redact_mark_id(redactor, event);
    tk_redact_string(redactor, &event->name);
    tk_redact_string(redactor, &event->category);
    redact_id(redactor, &event->pid);
    redact_id(redactor, &event->tid);
    for (uint32_t index = 0; index < event->arg_count; index++)
        redact_arg(redactor, &event->args[index]);
    for (uint32_t index = 0; index < event->field_count; index++) {
        tk_arg *field = &event->fields[index];
        /* A key that starts with NUL is a note of another stage. */
        if ((field->key.size && !field->key.data[0]) || tk_redact_system_text(redactor, field))
            continue;
        redactor->texts->spares_numbers = true;
        redact_arg(redactor, field);
        redactor->texts->spares_numbers = false;
    }
}
