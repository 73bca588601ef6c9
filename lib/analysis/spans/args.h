/* The arguments that spans keep: packing those of an event, and joining a begin's with an end's. */
#ifndef TK_ANALYSIS_SPANS_ARGS_H
#define TK_ANALYSIS_SPANS_ARGS_H

#include "analysis/stats/fold.h"
#include "model/event.h"

/* The key that stands for all arguments, as one object. */
#define TK_ALL_ARGS "*"

/* All zeros keeps none. */
typedef struct tk_span_args {
    TK_ARRAY(tk_str) keys;   /* borrowed */
    TK_ARRAY(tk_arg) values; /* of one span, for each key; one that it lacks has an empty key */
    tk_buffer packed;
    tk_buffer object;
    tk_arena arena;
    tk_map end_keys;
    bool failed; /* for lack of memory */
} tk_span_args;

/* False if there is no memory. */
bool tk_span_args_keep(tk_span_args *args, tk_str key);

/* The event's values as bytes, which last until the next call. Empty if it has none. */
tk_str tk_span_args_pack(tk_span_args *args, const tk_event *event, tk_folding *folding);

/* Sets `values`, which point into the bytes. Those of the end win. */
void tk_span_args_unpack(tk_span_args *args, tk_str begin, tk_str end);

/* NULL if the span lacks it. */
static inline const tk_arg *tk_span_args_at(const tk_span_args *args, size_t index)
{
    return index < args->values.count && args->values.items[index].key.size
               ? &args->values.items[index]
               : NULL;
}

/* These may point into `scratch`. */

/* What the column of a key is called: "arg:KEY", or "args" for all. */
tk_str tk_arg_title(tk_str key, tk_buffer *scratch);

/* As tk_arg_text, but a blob is base64. */
tk_str tk_shown_value(const tk_arg *value, tk_buffer *scratch);

void tk_span_args_free(tk_span_args *args);

#endif
