/* Arguments as text, for grouping and matching them whatever their type. */
#ifndef TK_MODEL_ARG_TEXT_H
#define TK_MODEL_ARG_TEXT_H

#include "base/buffer.h"
#include "model/event.h"

/* A result may replace the content of `scratch`, and point into it. Check its `failed`. */

/* A string or blob as it is, a pointer as "0x...", and all else as JSON spells it. */
tk_str tk_arg_text(const tk_arg *arg, tk_buffer *scratch);

/*
 * The same for the argument whose key is `path`; else for the member that its dots lead to, as
 * "data.url" does in {"data":{"url":...}}. False if there is neither.
 */
bool tk_arg_text_at(const tk_event *event, tk_str path, tk_buffer *scratch, tk_str *text);

/* Only the member that the dots lead to, as JSON text. */
bool tk_nested_arg(const tk_event *event, tk_str path, tk_str *json);

#endif
