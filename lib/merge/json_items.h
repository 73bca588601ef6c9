/* Taking valid, compact JSON text apart, also where it is too large to hold. */
#ifndef TK_MERGE_JSON_ITEMS_H
#define TK_MERGE_JSON_ITEMS_H

#include "base/buffer.h"
#include "base/error.h"
#include "io/spool.h"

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

/* Like tk_json_next_member, for the members at any depth that hold no object or array. */
bool tk_json_next_scalar(tk_str text, size_t *cursor, tk_str *key, tk_str *value);

/* An array or object in a spool. */
typedef struct tk_spooled_json {
    const tk_spool *spool;
    uint64_t offset;
    uint64_t size;
} tk_spooled_json;

/* The key is still escaped; in an array it is the index. Both strings last until the call returns.
 */
typedef tracekit_status (*tk_item_visitor)(void *context, tk_str key, tk_str value);

/* Gives TRACEKIT_ERROR_LIMIT, without recording it, at an item of over `max_size` bytes. */
tracekit_status tk_visit_items(tk_spooled_json json, size_t max_size, tk_item_visitor visit,
                               void *context, tk_error *error);

#endif
