#include "report/width.h"

#include "base/utf8.h"

/* The common blocks of combining marks, and of East Asian scripts and emoji, in order. */
static const struct {
    uint32_t first;
    uint32_t last;
    size_t width;
} unusual[] = {
    {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x1ab0, 0x1aff, 0},   {0x1dc0, 0x1dff, 0},
    {0x200b, 0x200f, 0}, {0x20d0, 0x20ff, 0},   {0x2e80, 0xa4cf, 2},   {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2}, {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},   {0xff00, 0xff60, 2},
    {0xffe0, 0xffe6, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
};

/* The width of the character at `*at`, which moves past it. */
static size_t take_width(tk_str text, size_t *at)
{
    const char *bytes = text.data + *at;
    size_t length = tk_utf8_length(bytes, text.size - *at);
    *at += TK_MAX(length, 1);
    if (length < 2)
        return 1;
    uint32_t code_point = (unsigned char)bytes[0] & (0x7fU >> length);
    for (size_t index = 1; index < length; index++)
        code_point = code_point << 6 | ((unsigned char)bytes[index] & 0x3fU);
    for (size_t range = 0; range < TK_COUNT(unusual) && unusual[range].first <= code_point;
         range++) {
        if (code_point <= unusual[range].last)
            return unusual[range].width;
    }
    return 1;
}

size_t tk_text_width(tk_str text)
{
    size_t width = 0;
    for (size_t at = 0; at < text.size;)
        width += take_width(text, &at);
    return width;
}

tk_str tk_text_head(tk_str text, size_t columns)
{
    size_t end = 0;
    for (size_t at = 0, width = 0; at < text.size; end = at) {
        width += take_width(text, &at);
        if (width > columns)
            break;
    }
    return tk_str_of(text.data, end);
}

tk_str tk_text_tail(tk_str text, size_t columns)
{
    size_t at = 0;
    for (size_t width = tk_text_width(text); width > columns;)
        width -= take_width(text, &at);
    return at ? tk_str_of(text.data + at, text.size - at) : text;
}
