#include "io/utf16.h"

#include "base/utf8.h"

enum {
    BYTE_ORDER_MARK = 0xfeff
};

static uint32_t unit_at(const char *at, bool big_endian)
{
    uint32_t first = (unsigned char)at[0];
    uint32_t second = (unsigned char)at[1];
    return big_endian ? first << 8 | second : second << 8 | first;
}

static char *put_character(char *at, uint32_t code_point)
{
    if (!tk_is_high_surrogate(code_point) && !tk_is_low_surrogate(code_point))
        return tk_put_utf8(at, code_point);
    at = TK_PUT_LITERAL(at, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4)
        *at++ = "0123456789abcdef"[code_point >> shift & 0xf];
    return at;
}

/* The bytes of the character that starts `bytes`, or 0 if more are needed. */
static size_t take_character(const tk_utf16 *utf16, tk_str bytes, uint32_t *code_point)
{
    if (bytes.size < 2)
        return 0;
    *code_point = unit_at(bytes.data, utf16->big_endian);
    if (!tk_is_high_surrogate(*code_point))
        return 2;
    if (bytes.size < 4)
        return 0;
    uint32_t low = unit_at(bytes.data + 2, utf16->big_endian);
    if (!tk_is_low_surrogate(low))
        return 2;
    *code_point = tk_join_surrogates(*code_point, low);
    return 4;
}

static void send_spare(tk_utf16 *utf16, tk_room *room)
{
    size_t size = TK_MIN(utf16->unsent.size, room->size - room->used);
    memcpy(room->data + room->used, utf16->unsent.data, size);
    room->used += size;
    utf16->unsent = tk_str_of(utf16->unsent.data + size, utf16->unsent.size - size);
}

static void convert(tk_utf16 *utf16, tk_str bytes, tk_room *room)
{
    uint32_t code_point;
    size_t size;
    while (room->used < room->size && (size = take_character(utf16, bytes, &code_point)) > 0) {
        bytes = tk_str_of(bytes.data + size, bytes.size - size);
        tk_layer_skip(utf16->below, size);
        if (code_point < 0x80) {
            room->data[room->used++] = (char)code_point;
        } else {
            char *end = put_character(utf16->spare, code_point);
            utf16->unsent = tk_str_of(utf16->spare, (size_t)(end - utf16->spare));
            send_spare(utf16, room);
        }
    }
}

static tracekit_status produce(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    tk_utf16 *utf16 = (tk_utf16 *)layer;
    if (utf16->unsent.size) {
        send_spare(utf16, room);
        return TRACEKIT_OK;
    }
    size_t start = room->used;
    for (size_t needed = 2; needed <= 4 && room->used == start; needed += 2) {
        tk_str bytes;
        TK_TRY(tk_layer_peek(utf16->below, needed, may_wait, &bytes, error));
        convert(utf16, bytes, room);
    }
    /* What may be left is part of a character, in a file that was cut there. */
    layer->ended = room->used == start && utf16->below->ended;
    return TRACEKIT_OK;
}

static bool is_one_of(uint32_t unit, const char *characters)
{
    return unit > 0 && unit < 0x80 && strchr(characters, (int)unit);
}

static bool starts_json(tk_str start, bool big_endian)
{
    return start.size >= TK_UTF16_SNIFF_SIZE &&
           is_one_of(unit_at(start.data, big_endian), "[{ \t\r\n") &&
           is_one_of(unit_at(start.data + 2, big_endian), "[]{}\", \t\r\n");
}

bool tk_utf16_open(tk_utf16 *utf16, tk_layer *below, tk_str start)
{
    for (int big_endian = 0; big_endian <= 1 && start.size >= 2; big_endian++) {
        bool marked = unit_at(start.data, big_endian) == BYTE_ORDER_MARK;
        if (marked || starts_json(start, big_endian)) {
            tk_layer_skip(below, marked ? 2 : 0);
            *utf16 = (tk_utf16){.layer.produce = produce, .below = below, .big_endian = big_endian};
            return true;
        }
    }
    return false;
}
