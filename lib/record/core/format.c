/* TRACEKIT_FORMAT. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include <tracekit/record.h>

#include "base/utf8.h"

/* Ends a text of `size` bytes, which was cut there, after its last whole character. */
static void drop_cut_character(char *text, size_t size)
{
    size_t start = size;
    while (start > 0 && size - start < 3 && (text[start - 1] & 0xc0) == 0x80)
        start--;
    if (start > 0 && (text[start - 1] & 0xc0) == 0xc0 &&
        !tk_utf8_length(text + start - 1, size - start + 1))
        size = start - 1;
    text[size] = '\0';
}

const char *tracekit_record_format(char *text, size_t size, const char *format, ...)
{
    if (size == 0)
        return "";
    int saved_errno = errno;
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, size, format, values);
    va_end(values);
    if (length < 0)
        text[0] = '\0';
    else if ((size_t)length >= size)
        drop_cut_character(text, size - 1);
    errno = saved_errno;
    return text;
}
