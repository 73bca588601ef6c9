#include "ops/redact/system_text.h"

#include <inttypes.h>

#include "base/json_parts.h"
#include "formats/atrace/lines.h"
#include "formats/atrace/marks.h"
#include "model/system_trace.h"

static bool redact_mark(tk_event_redactor *redactor, tk_atrace_mark *mark)
{
    bool has_changed = tk_redact_string(redactor, &mark->track);
    return tk_redact_string(redactor, &mark->name) || has_changed;
}

static void redact_id(tk_event_redactor *redactor, const tk_event *event, tk_arg *id)
{
    tk_atrace_mark mark;
    tk_event remade = {0};
    if (tk_atrace_mark_of(event, event->field_count - 1, &mark)) {
        if (redact_mark(redactor, &mark) &&
            tk_atrace_make_event(&mark, 0, &remade, redactor->arena))
            *id = remade.fields[0];
        return;
    }
    /* An operation has taken some of it, so its text is not known. */
    uint64_t number;
    if (!tk_stand_in_number(&redactor->texts->stand_ins, id->text, &number))
        tk_fail_memory(redactor->texts->error);
    tk_buffer text = {.arena = redactor->arena};
    tk_buffer_printf(&text, "{\"local\":\"0x%" PRIx64 "\"}", number);
    id->text = tk_buffer_str(&text);
}

void tk_redact_mark_id(tk_event_redactor *redactor, tk_event *event)
{
    tk_arg *id = TK_FIELD(event, "id2");
    if (id && id->type == TRACEKIT_TYPE_JSON && tk_mark_origin(event))
        redact_id(redactor, event, id);
}

/* Copies a text, and replaces parts of it from the left. */
typedef struct rewrite {
    tk_event_redactor *redactor;
    tk_buffer out;
    tk_str rest;
} rewrite;

static void skip_part(rewrite *self, tk_str part)
{
    tk_buffer_add_str(&self->out, tk_text_before(self->rest, part));
    self->rest = tk_text_after(self->rest, part);
}

static void redact_part(rewrite *self, tk_str part)
{
    tk_str text = part;
    if (part.size && part.data >= self->rest.data && tk_redact_text(self->redactor->texts, &text)) {
        skip_part(self, part);
        tk_buffer_add_str(&self->out, text);
    }
}

/* A mark's usual spelling leaves out whatever else the text holds. False if it is no mark. */
static bool respell_mark(rewrite *self, tk_str text)
{
    tk_atrace_mark mark;
    if (!tk_atrace_parse(text, &mark))
        return false;
    if (redact_mark(self->redactor, &mark) ||
        tk_redact_text(self->redactor->texts, &(tk_str){text.data, text.size, 0})) {
        skip_part(self, text);
        tk_atrace_add_text(&self->out, &mark);
    }
    return true;
}

/* The numbers before the body are the event's time and ids. */
static void redact_line(rewrite *self, const tk_ftrace_line *line)
{
    redact_part(self, line->task);
    redact_part(self, line->kind);
    if (tk_line_is_print(line) && respell_mark(self, line->body))
        return;
    tk_str previous = tk_line_slot_name(line, TK_LINE_PREVIOUS);
    tk_str next = tk_line_slot_name(line, TK_LINE_NEXT);
    if (previous.size && next.size) {
        redact_part(self, previous);
        redact_part(self, next);
    } else {
        redact_part(self, line->body);
    }
}

bool tk_redact_system_text(tk_event_redactor *redactor, tk_arg *field)
{
    if (field->type != TRACEKIT_TYPE_STRING)
        return false;
    rewrite self = {redactor, {.arena = redactor->arena}, field->text};
    tk_ftrace_line line;
    if (TK_STR_IS(field->key, TK_LINE_FIELD) && tk_parse_ftrace_line(field->text, &line))
        redact_line(&self, &line);
    else if (!TK_STR_IS(field->key, TK_MARK_FIELD "_text") || !respell_mark(&self, field->text))
        return false;
    if (self.out.size) {
        tk_buffer_add_str(&self.out, self.rest);
        field->text = tk_buffer_str(&self.out);
    }
    return true;
}
