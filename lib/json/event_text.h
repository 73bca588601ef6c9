/* One event as strictly valid JSON on one line. */
#ifndef TK_JSON_EVENT_TEXT_H
#define TK_JSON_EVENT_TEXT_H

#include <stddef.h>

#include "base/buffer.h"
#include "model/event.h"

/* Each byte that is not UTF-8 becomes U+FFFD, and adds one to `*replaced`. */
void tk_json_add_event(tk_buffer *out, const tk_event *event, size_t *replaced);

#endif
