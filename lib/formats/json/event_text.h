/* One event as strictly valid JSON on one line. */
#ifndef TK_FORMATS_JSON_EVENT_TEXT_H
#define TK_FORMATS_JSON_EVENT_TEXT_H

#include <stddef.h>

#include "base/buffer.h"
#include "model/event.h"

/* All zeros at first. */
typedef struct tk_json_text_state {
    size_t replaced; /* bytes that were not UTF-8, and became U+FFFD */
    struct tk_spelled_ids {
        tk_id pid;
        tk_id tid;
        size_t size;
        char text[64];
    } recent[16];
} tk_json_text_state;

void tk_json_add_event(tk_buffer *out, const tk_event *event, tk_json_text_state *state);

#endif
