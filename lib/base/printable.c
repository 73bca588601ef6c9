#include "base/printable.h"

#include <tracekit/text.h>

#include "base/utf8.h"

enum {
    LONGEST_ESCAPE = 4 * 4
};

static bool is_space(uint32_t point)
{
    return point == ' ' || point == 0xa0 || point == 0x1680 ||
           (point >= 0x2000 && point <= 0x200a) || point == 0x202f || point == 0x205f ||
           point == 0x3000;
}

/* DEL, the C1 controls, the bidirectional controls, and the line and paragraph separators. */
static bool is_high_control(uint32_t point)
{
    return (point >= 0x7f && point < 0xa0) || point == 0x61c || point == 0x200e ||
           point == 0x200f || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069);
}

/*
 * Whether the character completes the start of a CI command. GitHub Actions obeys "::NAME" at the
 * start of a line and "##[NAME" anywhere; Azure has "##vso[", and TeamCity "##teamcity[".
 */
static bool opens_command(tk_text_state *state, uint32_t point)
{
    tk_text_state before = *state;
    bool after_hashes = before == TK_TEXT_HASHES || before == TK_TEXT_TAG;
    if (point == '#')
        *state = before == TK_TEXT_HASH || before == TK_TEXT_HASHES ? TK_TEXT_HASHES : TK_TEXT_HASH;
    else if (after_hashes && (point | 0x20) >= 'a' && (point | 0x20) <= 'z')
        *state = TK_TEXT_TAG;
    else if (before == TK_TEXT_BLANK && (point == ':' || is_space(point)))
        *state = point == ':' ? TK_TEXT_COLON : TK_TEXT_BLANK;
    else
        *state = TK_TEXT_PLAIN;
    return (after_hashes && point == '[') || (before == TK_TEXT_COLON && point == ':');
}

/* Most bytes, which need no decoding. */
static bool is_plain(char byte, tk_text_state state)
{
    return state == TK_TEXT_PLAIN && byte >= ' ' && byte <= '~' && byte != '#';
}

static char *put_hex(char *out, uint32_t value, int digits)
{
    while (digits--)
        *out++ = "0123456789abcdef"[value >> 4 * digits & 15];
    return out;
}

static char *put_escapes(char *out, const char *bytes, size_t length)
{
    for (const char *at = bytes; at < bytes + length; at++) {
        *out++ = '\\';
        if (*at == '\t' || *at == '\n' || *at == '\r')
            *out++ = "tn..r"[*at - '\t'];
        else
            out = put_hex(TK_PUT_LITERAL(out, "x"), (unsigned char)*at, 2);
    }
    return out;
}

char *tk_put_printable(char *out, tk_str piece, tk_text_state *state)
{
    for (size_t at = 0, length; at < piece.size; at += length) {
        length = 1;
        if (TK_LIKELY(is_plain(piece.data[at], *state))) {
            *out++ = piece.data[at];
            continue;
        }
        uint32_t point = tk_utf8_decode(piece.data + at, piece.size - at, &length);
        if (opens_command(state, point) || point < ' ' || is_high_control(point))
            out = put_escapes(out, piece.data + at, length);
        else
            out = tk_put_bytes(out, piece.data + at, length);
    }
    return out;
}

void tk_add_printable(tk_buffer *buffer, tk_str text)
{
    char *out = tk_buffer_room(buffer, (size_t)text.size * 4);
    if (out)
        tk_buffer_commit(buffer, tk_put_printable(out, text, &(tk_text_state){0}));
}

void tk_add_safe_lines(tk_buffer *buffer, tk_str lines, tk_line_syntax syntax)
{
    tk_text_state line_start = syntax == TK_LINES_COMMANDS ? TK_TEXT_PLAIN : TK_TEXT_BLANK;
    tk_text_state state = line_start;
    size_t copied = 0;
    for (size_t at = 0, length; at < lines.size; at += length) {
        length = 1;
        if (TK_LIKELY(is_plain(lines.data[at], state)))
            continue;
        uint32_t point = tk_utf8_decode(lines.data + at, lines.size - at, &length);
        if (opens_command(&state, point) || is_high_control(point)) {
            char escape[LONGEST_ESCAPE];
            char *end = syntax == TK_LINES_JSON ? put_hex(TK_PUT_LITERAL(escape, "\\u"), point, 4)
                                                : put_escapes(escape, lines.data + at, length);
            tk_buffer_add(buffer, lines.data + copied, at - copied);
            tk_buffer_add(buffer, escape, (size_t)(end - escape));
            copied = at + length;
        }
        state = point == '\n' ? line_start : state;
    }
    tk_buffer_add(buffer, lines.data + copied, lines.size - copied);
}

size_t tracekit_escape(const char *text, size_t text_size, char *escaped, size_t size)
{
    tk_text_state state = TK_TEXT_PLAIN;
    size_t length = 0;
    size_t written = 0;
    for (size_t at = 0, step; at < text_size; at += step) {
        char character[LONGEST_ESCAPE];
        tk_utf8_decode(text + at, text_size - at, &step);
        char *end = tk_put_printable(character, tk_str_of(text + at, step), &state);
        length += (size_t)(end - character);
        if (length < size) {
            memcpy(escaped + written, character, length - written);
            written = length;
        }
    }
    if (size > 0)
        escaped[written] = '\0';
    return length;
}
