#include "base/json_parts.h"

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

/* Whether this byte, which is inside the container, ends an item. */
static bool ends_item(tk_json_items *items, char byte)
{
    if (items->in_string) {
        items->in_string = items->escaped || byte != '"';
        items->escaped = !items->escaped && byte == '\\';
        return false;
    }
    items->in_string = byte == '"';
    if (byte == '{' || byte == '[')
        items->depth++;
    else if (byte == '}' || byte == ']')
        return items->depth-- == 0;
    return byte == ',' && items->depth == 0;
}

bool tk_json_next_item(tk_str array, size_t *cursor, tk_str *item)
{
    size_t start = *cursor + 1;
    if (start + 1 >= array.size || array.data[0] != '[')
        return false;
    tk_json_items scan = {0};
    size_t end = start;
    while (end < array.size && !ends_item(&scan, array.data[end]))
        end++;
    *item = tk_str_of(array.data + start, end - start);
    *cursor = end;
    return true;
}

static tracekit_status give_item(tk_json_items *items)
{
    if (items->item.failed)
        return tk_fail_memory(items->error);
    tk_str item = tk_buffer_str(&items->item);
    items->item.size = 0;
    if (item.size == 0)
        return TRACEKIT_OK;
    if (items->opening == '{') {
        size_t colon = skip_string(item, 0);
        return items->visit(items->context, tk_unquoted(tk_str_of(item.data, colon)),
                            tk_text_after(item, tk_str_of(item.data, colon + 1)));
    }
    char digits[TK_NUMBER_MAX];
    tk_str key = tk_str_of(digits, (size_t)(tk_put_uint(digits, items->index++) - digits));
    return items->visit(items->context, key, item);
}

tracekit_status tk_json_items_add(tk_json_items *items, tk_str piece)
{
    size_t start = 0;
    if (!items->opening && piece.size)
        items->opening = piece.data[start++];
    if (items->opening != '{' && items->opening != '[')
        return TRACEKIT_OK;
    for (size_t at = start; at < piece.size; at++) {
        if (!ends_item(items, piece.data[at]))
            continue;
        tk_buffer_add(&items->item, piece.data + start, at - start);
        TK_TRY(give_item(items));
        start = at + 1;
    }
    tk_buffer_add(&items->item, piece.data + start, piece.size - start);
    return TRACEKIT_OK;
}
