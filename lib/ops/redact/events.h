/* Redacting every text of an event. A lack of memory shows in the arena or the redactor's error. */
#ifndef TK_OPS_REDACT_EVENTS_H
#define TK_OPS_REDACT_EVENTS_H

#include "model/event.h"
#include "ops/redact/json_strings.h"

typedef struct tk_event_redactor {
    tk_redactor *texts;
    tk_json_strings json; /* free it at the end */
    tk_arena *arena;      /* takes the new texts */
} tk_event_redactor;

/* Not for a piece of a member. */
void tk_redact_event(tk_event_redactor *redactor, tk_event *event);

/* Returns whether it changed `*text`. */
static inline bool tk_redact_string(tk_event_redactor *redactor, tk_str *text)
{
    if (!tk_redact_text(redactor->texts, text))
        return false;
    *text = tk_arena_copy(redactor->arena, *text);
    return true;
}

#endif
