/* The value of an argument or a field as JSON text, and back. */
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

/* Sets the type and value for a valid number. One that no type holds whole stays JSON text. */
void tk_json_read_number(tk_str literal, tk_arg *value);

/* Likewise for any valid, compact text, which stays borrowed. False if there is no memory. */
bool tk_value_of_json(tk_str json, tk_arg *value, tk_arena *arena);

#endif
