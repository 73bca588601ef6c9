#include <tracekit/text.h>

#include "base/utf8.h"

enum {
    LONGEST_ESCAPE = 4 * 4
};

size_t tracekit_escape(const char *text, size_t text_size, char *escaped, size_t size)
{
    size_t length = 0;
    size_t written = 0;
    for (size_t at = 0, step; at < text_size; at += step) {
        /* A buffer with room for any one character never allocates. */
        char storage[LONGEST_ESCAPE + 1 + TK_BUFFER_SLACK];
        tk_buffer character = {.data = storage, .capacity = LONGEST_ESCAPE + 1};
        step = TK_MAX(tk_utf8_length(text + at, text_size - at), 1);
        tk_add_printable(&character, tk_str_of(text + at, step));
        length += character.size;
        if (length < size) {
            memcpy(escaped + written, storage, character.size);
            written = length;
        }
    }
    if (size > 0)
        escaped[written] = '\0';
    return length;
}
