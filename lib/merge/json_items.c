#include "merge/json_items.h"

#include "base/json_text.h"
#include "base/number_format.h"

bool tk_json_find(tk_str object, const char *key, tk_str *value)
{
    tk_str found;
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &found, value);) {
        if (tk_str_equal(found, tk_str_from(key)))
            return true;
    }
    return false;
}

/* Where the string that starts at `at` has ended. */
static size_t skip_string(tk_str text, size_t at)
{
    for (at++; at < text.size && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return TK_MIN(at + 1, text.size);
}

static size_t skip_scalar(tk_str text, size_t at)
{
    if (text.data[at] == '"')
        return skip_string(text, at);
    while (at < text.size && text.data[at] != ',' && text.data[at] != '}')
        at++;
    return at;
}

bool tk_json_next_scalar(tk_str text, size_t *cursor, tk_str *key, tk_str *value)
{
    for (size_t at = *cursor; at < text.size;) {
        if (text.data[at] != '"') {
            at++;
            continue;
        }
        size_t start = at;
        at = skip_string(text, at);
        if (at + 1 >= text.size || text.data[at] != ':' || text.data[at + 1] == '{' ||
            text.data[at + 1] == '[')
            continue;
        *cursor = skip_scalar(text, at + 1);
        *key = tk_unquoted(tk_str_of(text.data + start, at - start));
        *value = tk_str_of(text.data + at + 1, *cursor - at - 1);
        return true;
    }
    return false;
}

typedef struct splitter {
    tk_item_visitor visit;
    void *context;
    tk_error *error;
    tk_buffer item;
    uint64_t index;
    size_t depth;
    bool in_object;
    bool in_string;
    bool escaped;
} splitter;

/* Whether this byte, which is inside the container, ends an item. */
static bool ends_item(splitter *split, char byte)
{
    if (split->in_string) {
        split->in_string = split->escaped || byte != '"';
        split->escaped = !split->escaped && byte == '\\';
        return false;
    }
    split->in_string = byte == '"';
    if (byte == '{' || byte == '[')
        split->depth++;
    else if (byte == '}' || byte == ']')
        return split->depth-- == 0;
    return byte == ',' && split->depth == 0;
}

static tracekit_status give_item(splitter *split)
{
    if (split->item.failed)
        return tk_fail_memory(split->error);
    tk_str item = tk_buffer_str(&split->item);
    split->item.size = 0;
    if (!item.data || item.size == 0)
        return TRACEKIT_OK;
    if (split->in_object) {
        size_t colon = skip_string(item, 0);
        return split->visit(split->context, tk_unquoted(tk_str_of(item.data, colon)),
                            tk_text_after(item, tk_str_of(item.data, colon + 1)));
    }
    char digits[TK_NUMBER_MAX];
    tk_str key = tk_str_of(digits, (size_t)(tk_put_uint(digits, split->index++) - digits));
    return split->visit(split->context, key, item);
}

static tracekit_status split_chunk(splitter *split, const char *chunk, size_t size)
{
    size_t start = 0;
    for (size_t at = 0; at < size; at++) {
        if (!ends_item(split, chunk[at]))
            continue;
        tk_buffer_add(&split->item, chunk + start, at - start);
        TK_TRY(give_item(split));
        start = at + 1;
    }
    tk_buffer_add(&split->item, chunk + start, size - start);
    return TRACEKIT_OK;
}

static tracekit_status split_all(splitter *split, tk_spooled_json json, size_t max_size)
{
    char chunk[TK_KIB(16)];
    TK_TRY(tk_spool_read(json.spool, json.offset, chunk, 1, split->error));
    split->in_object = chunk[0] == '{';
    for (uint64_t done = 1; done < json.size; done += sizeof chunk) {
        size_t size = (size_t)TK_MIN(json.size - done, sizeof chunk);
        TK_TRY(tk_spool_read(json.spool, json.offset + done, chunk, size, split->error));
        TK_TRY(split_chunk(split, chunk, size));
        if (split->item.size > max_size)
            return TRACEKIT_ERROR_LIMIT;
    }
    return TRACEKIT_OK;
}

tracekit_status tk_visit_items(tk_spooled_json json, size_t max_size, tk_item_visitor visit,
                               void *context, tk_error *error)
{
    splitter split = {.visit = visit, .context = context, .error = error};
    tracekit_status status = split_all(&split, json, max_size);
    tk_buffer_free(&split.item);
    return status;
}
