/* The value of an argument or a field as JSON text. */
#ifndef TK_MODEL_VALUE_TEXT_H
#define TK_MODEL_VALUE_TEXT_H

#include "base/buffer.h"
#include "base/json_text.h"
#include "base/number_format.h"
#include "model/event.h"

/* The room that tk_put_value needs. */
static inline size_t tk_value_room(const tk_arg *value)
{
    return TK_NUMBER_MAX + 4 +
           (tk_type_has_text(value->type) ? tk_json_string_room(value->text) : 0);
}

/*
 * A pointer is "0x...", a blob is base64, a time is microseconds, and what is not finite is quoted.
 * Each byte that is not UTF-8 becomes U+FFFD, and adds one to `*replaced`.
 */
char *tk_put_value(char *at, const tk_arg *value, size_t *replaced);
void tk_add_value(tk_buffer *buffer, const tk_arg *value);

#endif
