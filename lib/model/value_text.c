#include "model/value_text.h"

#include <math.h>

#include "base/base64.h"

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
