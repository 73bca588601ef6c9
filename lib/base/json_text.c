#include "base/json_text.h"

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

/* The length of the valid string that starts at the quote, or 0. */
static size_t string_length(const char *at, size_t available)
{
    for (size_t done = 1, length; done < available; done += length) {
        done += tk_count_plain(at + done, available - done);
        if (done == available || (unsigned char)at[done] < 0x20)
            return 0;
        if (at[done] == '"')
            return done + 1;
        if (at[done] == '\\') {
            int32_t code_point = tk_json_escape(at + done, available - done, &length);
            if (code_point < 0 || (code_point >= 0xd800 && code_point < 0xe000))
                return 0;
        } else if ((length = tk_utf8_length(at + done, available - done)) == 0) {
            return 0;
        }
    }
    return 0;
}

typedef struct checker {
    const char *at;
    const char *end;
    bool allows_space;
} checker;

/* Skips white space, then the byte if it is next. */
static bool take(checker *text, char byte)
{
    while (text->allows_space && text->at < text->end && tk_json_is_space(*text->at))
        text->at++;
    bool found = text->at < text->end && *text->at == byte;
    text->at += found;
    return found;
}

static bool take_string(checker *text)
{
    if (!take(text, '"'))
        return false;
    size_t length = string_length(text->at - 1, (size_t)(text->end - text->at) + 1);
    text->at += length ? length - 1 : 0;
    return length > 0;
}

static bool take_word_or_number(checker *text)
{
    static const tk_str words[] = {TK_STR_INIT("true"), TK_STR_INIT("false"), TK_STR_INIT("null")};
    tk_str rest = tk_str_of(text->at, (size_t)(text->end - text->at));
    size_t length = tk_json_number_length(rest.data, rest.size);
    for (size_t index = 0; !length && index < TK_COUNT(words); index++)
        length = tk_str_starts_with(rest, words[index]) ? words[index].size : 0;
    text->at += length;
    return length > 0;
}

static bool take_value(checker *text, unsigned depth)
{
    bool is_object = take(text, '{');
    if (!is_object && !take(text, '['))
        return text->at < text->end && *text->at == '"' ? take_string(text)
                                                        : take_word_or_number(text);
    char closer = is_object ? '}' : ']';
    if (depth == 0)
        return false;
    if (take(text, closer))
        return true;
    do {
        if (is_object && !(take_string(text) && take(text, ':')))
            return false;
        if (!take_value(text, depth - 1))
            return false;
    } while (take(text, ','));
    return take(text, closer);
}

static bool is_one_value(tk_str text, unsigned depth, bool allows_space)
{
    if (text.size == 0)
        return false;
    checker rest = {text.data, text.data + text.size, allows_space};
    return take_value(&rest, depth) && !take(&rest, ',') && rest.at == rest.end;
}

bool tk_json_is_valid(tk_str text, unsigned depth)
{
    return is_one_value(text, depth, true);
}

bool tk_json_is_compact(tk_str text, unsigned depth)
{
    return is_one_value(text, depth, false);
}

bool tk_json_next_member(tk_str object, size_t *cursor, tk_str *key, tk_str *value)
{
    if (*cursor >= object.size || object.data[0] != '{')
        return false;
    const char *start = object.data + *cursor + 1;
    checker rest = {start, object.data + object.size, false};
    if (!take_string(&rest) || !take(&rest, ':'))
        return false;
    *key = tk_str_of(start + 1, (size_t)(rest.at - start) - 3);
    start = rest.at;
    if (!take_value(&rest, TK_JSON_MAX_DEPTH))
        return false;
    *value = tk_str_of(start, (size_t)(rest.at - start));
    *cursor = (size_t)(rest.at - object.data);
    return true;
}
