/* Finding and replacing parts of valid, compact JSON text. */
#ifndef TK_BASE_JSON_PARTS_H
#define TK_BASE_JSON_PARTS_H

#include "base/buffer.h"
#include "base/error.h"

/* A string without its quotes, still escaped; any other value as it is. */
static inline tk_str tk_unquoted(tk_str value)
{
    return value.size >= 2 && value.data[0] == '"' ? tk_str_of(value.data + 1, value.size - 2)
                                                   : value;
}

/* `part` lies within `whole`. */
static inline tk_str tk_text_before(tk_str whole, tk_str part)
{
    return tk_str_of(whole.data, (size_t)(part.data - whole.data));
}

static inline tk_str tk_text_after(tk_str whole, tk_str part)
{
    const char *start = part.data + part.size;
    return tk_str_of(start, (size_t)(whole.data + whole.size - start));
}

/* The first member of that key, if the text is an object and has one. */
bool tk_json_find(tk_str object, const char *key, tk_str *value);

/* Steps through the items of an array. `*cursor` starts at 0. Any other text has none. */
bool tk_json_next_item(tk_str array, size_t *cursor, tk_str *item);

/* Like tk_json_next_member, for the members at any depth that hold no object or array. */
bool tk_json_next_scalar(tk_str text, size_t *cursor, tk_str *key, tk_str *value);

/* The key is still escaped; in an array it is the index. Both last until the call returns. */
typedef tracekit_status (*tk_item_visitor)(void *context, tk_str key, tk_str value);

/* Finds the items of a value that arrives in pieces. Set the first three members, zero the rest. */
typedef struct tk_json_items {
    tk_item_visitor visit;
    void *context;
    tk_error *error;
    tk_buffer item; /* the unfinished one, whose size the caller may limit; free it at the end */
    uint64_t index;
    size_t depth;
    char opening; /* the value's first byte */
    bool in_string;
    bool escaped;
} tk_json_items;

/* Visits each item that ends in this piece. A scalar has no items. */
tracekit_status tk_json_items_add(tk_json_items *items, tk_str piece);

#endif
