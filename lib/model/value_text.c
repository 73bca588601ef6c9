#include "model/value_text.h"

#include <math.h>

#include "base/base64.h"
#include "base/number_parse.h"

char *tk_put_value(char *at, const tk_arg *value, size_t *replaced)
{
    switch (value->type) {
    case TRACEKIT_TYPE_NULL:
        break;
    case TRACEKIT_TYPE_BOOL:
        return value->integer ? TK_PUT_LITERAL(at, "true") : TK_PUT_LITERAL(at, "false");
    case TRACEKIT_TYPE_INT:
        return tk_put_int(at, value->integer);
    case TRACEKIT_TYPE_UINT:
    case TRACEKIT_TYPE_KOID:
        return tk_put_uint(at, value->word);
    case TRACEKIT_TYPE_DOUBLE:
        if (isfinite(value->real))
            return tk_put_double(at, value->real);
        return TK_PUT_LITERAL(tk_put_double(TK_PUT_LITERAL(at, "\""), value->real), "\"");
    case TRACEKIT_TYPE_STRING:
        return tk_put_json_string(at, value->text, replaced);
    case TRACEKIT_TYPE_JSON:
        return tk_put_bytes(at, value->text.data, value->text.size);
    case TRACEKIT_TYPE_POINTER:
        return TK_PUT_LITERAL(tk_put_hex(TK_PUT_LITERAL(at, "\"0x"), value->word), "\"");
    case TRACEKIT_TYPE_BLOB:
        return TK_PUT_LITERAL(tk_put_base64(TK_PUT_LITERAL(at, "\""), value->text), "\"");
    case TRACEKIT_TYPE_TIME:
        return tk_put_microseconds(at, value->integer);
    }
    return TK_PUT_LITERAL(at, "null");
}

void tk_add_value(tk_buffer *buffer, const tk_arg *value)
{
    size_t replaced = 0;
    char *at = tk_buffer_room(buffer, tk_value_room(value));
    if (at)
        tk_buffer_commit(buffer, tk_put_value(at, value, &replaced));
}

static bool is_integer_literal(tk_str literal)
{
    for (size_t at = 1; at < literal.size; at++) {
        if (!tk_is_digit(literal.data[at]))
            return false;
    }
    return true;
}

void tk_json_read_number(tk_str literal, tk_arg *value)
{
    if (tk_parse_int(literal, &value->integer)) {
        value->type = TRACEKIT_TYPE_INT;
    } else if (tk_parse_uint(literal, &value->word)) {
        value->type = TRACEKIT_TYPE_UINT;
    } else {
        tk_parse_double(literal, &value->real);
        double magnitude = fabs(value->real);
        /* Between these a literal may be an exact integer that the double is not. */
        bool may_round =
            magnitude >= 0x1p53 && (magnitude <= 0x1p64 || is_integer_literal(literal));
        value->type = may_round || isinf(magnitude) ? TRACEKIT_TYPE_JSON : TRACEKIT_TYPE_DOUBLE;
        if (value->type == TRACEKIT_TYPE_JSON)
            value->text = literal;
    }
}

bool tk_value_of_json(tk_str json, tk_arg *value, tk_arena *arena)
{
    *value = tk_arg_of_text(value->key, TRACEKIT_TYPE_JSON, json);
    char first = json.data[0];
    if (first == '"') {
        char *plain = tk_arena_take(arena, json.size);
        if (!plain)
            return false;
        char *end = tk_put_json_unescaped(plain, tk_str_of(json.data + 1, json.size - 2));
        *value = tk_arg_of_string(value->key, tk_str_of(plain, (size_t)(end - plain)));
    } else if (first == 't' || first == 'f' || first == 'n') {
        tracekit_type type = first == 'n' ? TRACEKIT_TYPE_NULL : TRACEKIT_TYPE_BOOL;
        *value = tk_arg_of_word(value->key, type, first == 't');
    } else if (first != '{' && first != '[') {
        tk_json_read_number(json, value);
    }
    return true;
}
