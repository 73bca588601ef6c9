#include "base/json_text.h"

#include <math.h>

#include "base/number_format.h"
#include "base/number_parse.h"
#include "base/scan.h"
#include "base/utf8.h"

static char *put_escape(char *at, unsigned char byte)
{
    static const char short_forms['\\' + 1] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
        ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    *at++ = '\\';
    if (short_forms[byte]) {
        *at++ = short_forms[byte];
        return at;
    }
    at = TK_PUT_LITERAL(at, "u00");
    *at++ = (char)('0' + (byte >> 4));
    *at++ = "0123456789abcdef"[byte & 15];
    return at;
}

char *tk_put_json_string(char *at, tk_str text, size_t *replaced)
{
    *at++ = '"';
    for (size_t done = 0; done < text.size;) {
        size_t plain = tk_count_plain(text.data + done, text.size - done);
        at = tk_put_bytes(at, text.data + done, plain);
        done += plain;
        if (TK_LIKELY(done == text.size))
            break;
        size_t length = tk_utf8_length(text.data + done, text.size - done);
        if (length == 1) {
            at = put_escape(at, (unsigned char)text.data[done]);
        } else if (length > 1) {
            at = tk_put_bytes(at, text.data + done, length);
        } else {
            at = TK_PUT_LITERAL(at, TK_UTF8_REPLACEMENT);
            ++*replaced;
        }
        done += TK_MAX(length, (size_t)1);
    }
    *at++ = '"';
    return at;
}

void tk_add_json_string(tk_buffer *buffer, tk_str text)
{
    size_t replaced = 0;
    char *at = tk_buffer_room(buffer, tk_json_string_room(text));
    if (at)
        tk_buffer_commit(buffer, tk_put_json_string(at, text, &replaced));
}

static int32_t unicode_escape(const char *at, size_t available)
{
    if (available < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int index = 2; index < 6; index++) {
        int digit = tk_hex_digit(at[index]);
        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

int32_t tk_json_escape(const char *at, size_t available, size_t *length)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = available >= 2 ? memchr(letters, at[1], sizeof letters - 1) : NULL;
    *length = letter ? 2 : 6;
    if (letter)
        return "\"\\/\b\f\n\r\t"[letter - letters];
    int32_t unit = unicode_escape(at, available);
    if (!tk_is_high_surrogate((uint32_t)unit))
        return unit;
    int32_t low = unicode_escape(at + 6, available - 6);
    if (!tk_is_low_surrogate((uint32_t)low))
        return unit;
    *length = 12;
    return (int32_t)tk_join_surrogates((uint32_t)unit, (uint32_t)low);
}

char *tk_put_json_unescaped(char *at, tk_str content)
{
    for (size_t done = 0, length; done < content.size; done += length) {
        const char *next = content.data + done;
        size_t left = content.size - done;
        if (*next == '\\') {
            at = tk_put_utf8(at, (uint32_t)tk_json_escape(next, left, &length));
        } else {
            const char *escape = memchr(next, '\\', left);
            length = escape ? (size_t)(escape - next) : left;
            at = tk_put_bytes(at, next, length);
        }
    }
    return at;
}

/* A double's digits are never more than those of a long fraction. */
static char *put_number(char *at, tk_str number)
{
    char digits[TK_NUMBER_MAX];
    double value;
    if (tk_has_long_fraction(number) && tk_parse_double(number, &value) && fabs(value) < 0x1p53)
        number = tk_str_of(digits, (size_t)(tk_put_double(digits, value) - digits));
    return tk_put_bytes(at, number.data, number.size);
}

char *tk_put_json_compact(char *at, tk_str value)
{
    bool in_string = false;
    for (size_t done = 0, length; done < value.size; done += length) {
        const char *next = value.data + done;
        length = 1;
        if (*next == '\\') {
            int32_t code_point = tk_json_escape(next, value.size - done, &length);
            at = length == 12 ? tk_put_utf8(at, (uint32_t)code_point)
                              : tk_put_bytes(at, next, length);
        } else if (!in_string && tk_is_digit(*next)) {
            length = TK_MAX(tk_json_number_length(next, value.size - done), (size_t)1);
            at = put_number(at, tk_str_of(next, length));
        } else if (in_string || !tk_json_is_space(*next)) {
            in_string ^= *next == '"';
            *at++ = *next;
        }
    }
    return at;
}

static size_t skip_digits(const char *text, size_t at, size_t size)
{
    while (at < size && tk_is_digit(text[at]))
        at++;
    return at;
}

size_t tk_json_number_length(const char *at, size_t available)
{
    size_t start = available > 0 && at[0] == '-';
    size_t end = skip_digits(at, start, available);
    if (end == start || (at[start] == '0' && end > start + 1))
        return 0;
    if (end < available && at[end] == '.') {
        start = end + 1;
        end = skip_digits(at, start, available);
    }
    if (end > start && end < available && (at[end] | 0x20) == 'e') {
        start = end + 1;
        start += start < available && (at[start] == '+' || at[start] == '-');
        end = skip_digits(at, start, available);
    }
    return end > start ? end : 0;
}

/* The checks below return the end of what they take, or NULL if it is not valid. */

static const char *check_special(const char *at, const char *end)
{
    size_t length = 0;
    if (*at == '\\') {
        int32_t code_point = tk_json_escape(at, (size_t)(end - at), &length);
        return code_point < 0 || (code_point >= 0xd800 && code_point < 0xe000) ? NULL : at + length;
    }
    length = tk_utf8_length(at, (size_t)(end - at));
    return length > 1 ? at + length : NULL;
}

TK_ALWAYS_INLINE const char *check_string(const char *at, const char *end)
{
    if (at == end || *at++ != '"')
        return NULL;
    while (at && (at += tk_count_plain(at, (size_t)(end - at))) < end) {
        if (TK_LIKELY(*at == '"'))
            return at + 1;
        at = check_special(at, end);
    }
    return NULL;
}

static inline const char *check_word_or_number(const char *at, const char *end)
{
    tk_str rest = tk_str_of(at, (size_t)(end - at));
    if (tk_str_starts_with(rest, TK_STR("true")) || tk_str_starts_with(rest, TK_STR("null")))
        return at + 4;
    if (tk_str_starts_with(rest, TK_STR("false")))
        return at + 5;
    size_t length = tk_json_number_length(at, rest.size);
    return length ? at + length : NULL;
}

TK_ALWAYS_INLINE const char *skip_space(const char *at, const char *end, bool allows_space)
{
    while (allows_space && at < end && tk_json_is_space(*at))
        at++;
    return at;
}

/* Each round takes an item, or the start of one that is a container, and the brackets after it. */
TK_ALWAYS_INLINE const char *check_value(const char *at, const char *end, unsigned deepest,
                                         bool allows_space)
{
    char closers[TK_JSON_MAX_DEPTH + 1];
    unsigned depth = 0;
    closers[0] = '\0';
    for (;;) {
        at = skip_space(at, end, allows_space);
        if (closers[depth] == '}') {
            if (!(at = check_string(at, end)) || (at = skip_space(at, end, allows_space)) == end ||
                *at != ':')
                return NULL;
            at = skip_space(at + 1, end, allows_space);
        }
        if (at < end && (*at == '{' || *at == '[')) {
            if (depth == deepest)
                return NULL;
            closers[++depth] = *at == '{' ? '}' : ']';
            at = skip_space(at + 1, end, allows_space);
            if (at == end || *at != closers[depth])
                continue;
        } else if (!(at = at < end && *at == '"' ? check_string(at, end)
                                                 : check_word_or_number(at, end))) {
            return NULL;
        }
        for (; (at = skip_space(at, end, allows_space)) < end && depth && *at == closers[depth];
             at++)
            depth--;
        if (depth == 0)
            return at;
        if (at == end || *at++ != ',')
            return NULL;
    }
}

static const char *check_compact(const char *at, const char *end, unsigned depth)
{
    return check_value(at, end, TK_MIN(depth, (unsigned)TK_JSON_MAX_DEPTH), false);
}

bool tk_json_is_valid(tk_str text, unsigned depth)
{
    depth = TK_MIN(depth, (unsigned)TK_JSON_MAX_DEPTH);
    return text.size &&
           check_value(text.data, text.data + text.size, depth, true) == text.data + text.size;
}

bool tk_json_is_compact(tk_str text, unsigned depth)
{
    return text.size &&
           check_compact(text.data, text.data + text.size, depth) == text.data + text.size;
}

bool tk_json_next_member(tk_str object, size_t *cursor, tk_str *key, tk_str *value)
{
    if (*cursor + 1 >= object.size || object.data[0] != '{')
        return false;
    const char *start = object.data + *cursor + 1;
    const char *end = object.data + object.size;
    const char *colon = check_string(start, end);
    const char *after =
        colon && colon < end ? check_compact(colon + 1, end, TK_JSON_MAX_DEPTH) : NULL;
    if (!after)
        return false;
    *key = tk_str_of(start + 1, (size_t)(colon - start) - 2);
    *value = tk_str_of(colon + 1, (size_t)(after - colon) - 1);
    *cursor = (size_t)(after - object.data);
    return true;
}
