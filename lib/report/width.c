#include "report/width.h"

#include <wchar.h>

#include "base/utf8.h"

/* The width of the character at `*at`, which moves past it. One that libc does not know takes 1. */
static size_t take_width(tk_str text, size_t *at)
{
    const char *bytes = text.data + *at;
    size_t length = tk_utf8_length(bytes, text.size - *at);
    *at += TK_MAX(length, 1);
    wchar_t character;
    if (length < 2 || mbrtowc(&character, bytes, length, &(mbstate_t){0}) != length)
        return 1;
    int width = wcwidth(character);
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
