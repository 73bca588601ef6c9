/* Writing protobuf's wire format into room that the caller has made. Each call returns the end. */
#ifndef TK_FORMATS_PERFETTO_WRITE_WIRE_H
#define TK_FORMATS_PERFETTO_WRITE_WIRE_H

#include "base/str.h"
#include "formats/perfetto/fields.h"

/* The room that a field needs, besides its text or its own fields. */
#define TK_PB_FIELD_ROOM ((size_t)16)

/* A negative number goes as its two's complement. */
TK_ALWAYS_INLINE char *tk_pb_put_number(char *at, unsigned field, uint64_t value)
{
    return tk_put_varint(tk_put_varint(at, TK_PB_VARINT(field)), value);
}

TK_ALWAYS_INLINE char *tk_pb_put_fixed64(char *at, unsigned field, uint64_t bits)
{
    return tk_put64(tk_put_varint(at, TK_PB_FIXED64(field)), bits);
}

TK_ALWAYS_INLINE char *tk_pb_put_text(char *at, unsigned field, tk_str text)
{
    at = tk_put_varint(tk_put_varint(at, TK_PB_BYTES(field)), text.size);
    return tk_put_bytes(at, text.data, text.size);
}

/* Starts a message, whose fields go where this returns. */
TK_ALWAYS_INLINE char *tk_pb_put_open(char *at, unsigned field)
{
    return tk_put_varint(at, TK_PB_BYTES(field)) + 1;
}

/* Ends the message whose fields lie from `start` to `end`. A long one moves, to fit its length. */
TK_ALWAYS_INLINE char *tk_pb_put_close(char *start, char *end)
{
    size_t size = (size_t)(end - start);
    if (TK_LIKELY(size < 0x80)) {
        start[-1] = (char)size;
        return end;
    }
    size_t more = (size_t)(63 - __builtin_clzll(size)) / 7;
    memmove(start + more, start, size);
    tk_put_varint(start - 1, size);
    return end + more;
}

#endif
