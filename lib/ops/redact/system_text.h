/* The events of a system trace repeat their texts in their fields, which must still agree. */
#ifndef TK_OPS_REDACT_SYSTEM_TEXT_H
#define TK_OPS_REDACT_SYSTEM_TEXT_H

#include "ops/redact/events.h"

/* Before the event's texts change: an async mark's id is a hash of one, and would give it away. */
void tk_redact_mark_id(tk_event_redactor *redactor, tk_event *event);

/* Redacts a line of ftrace or the spelling of a mark, part by part. False for any other field. */
bool tk_redact_system_text(tk_event_redactor *redactor, tk_arg *field);

#endif
