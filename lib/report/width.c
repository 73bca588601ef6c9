#include "report/width.h"

#include <wchar.h>

#include "base/utf8.h"

/* The width of the character at `*at`, which moves past it. One that libc does not know takes 1. */
static size_t take_width(tk_str text, size_t *at)
{
    size_t length;
    uint32_t code_point = tk_utf8_decode(text.data + *at, text.size - *at, &length);
    *at += length;
    int width = length == 1 ? 1 : wcwidth((wchar_t)code_point);
    return width < 0 ? 1 : (size_t)width;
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
