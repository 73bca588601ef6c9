#include "base/utf8.h"

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t tk_utf8_length(const char *at, size_t available)
{
    unsigned char lead = (unsigned char)at[0];
    if (lead < 0x80)
        return 1;
    size_t length = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc2 || lead > 0xf4 || length > available)
        return 0;
    for (size_t index = 1; index < length; index++) {
        if (!is_continuation(at[index]))
            return 0;
    }
    unsigned char second = (unsigned char)at[1];
    bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
    bool no_character = (lead == 0xed && second >= 0xa0) || (lead == 0xf4 && second >= 0x90);
    return overlong || no_character ? 0 : length;
}

uint32_t tk_utf8_decode(const char *at, size_t available, size_t *length)
{
    size_t valid = tk_utf8_length(at, available);
    *length = TK_MAX(valid, 1);
    if (valid < 2)
        return valid ? (unsigned char)at[0] : 0;
    uint32_t code_point = (unsigned char)at[0] & (0x7fU >> valid);
    for (size_t index = 1; index < valid; index++)
        code_point = code_point << 6 | ((unsigned char)at[index] & 0x3fU);
    return code_point;
}

char *tk_put_utf8(char *at, uint32_t code_point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *at++ = (char)(leads[more] | code_point >> 6 * more);
    while (more--)
        *at++ = (char)(0x80 | (code_point >> 6 * more & 0x3f));
    return at;
}

static bool is_long_ascii(tk_str text)
{
    if (text.size < 8)
        return false;
    uint64_t bytes = tk_load64(text.data + text.size - 8);
    for (size_t at = 0; at + 8 < text.size; at += 8)
        bytes |= tk_load64(text.data + at);
    return !(bytes & 0x8080808080808080U);
}

bool tk_utf8_is_valid(tk_str text)
{
    for (size_t at = is_long_ascii(text) ? text.size : 0, length; at < text.size; at += length) {
        length = tk_utf8_length(text.data + at, text.size - at);
        if (length == 0)
            return false;
    }
    return true;
}

tk_str tk_utf8_prefix(tk_str text, size_t size)
{
    if (text.size <= size)
        return text;
    for (int back = 0; back < 3 && size > 0 && is_continuation(text.data[size]); back++)
        size--;
    return tk_str_of(text.data, size);
}
