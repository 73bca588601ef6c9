/* JSON text as a value of the model: quoting it, checking it, and looking into it. */
#ifndef TK_BASE_JSON_TEXT_H
#define TK_BASE_JSON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/str.h"

enum {
    TK_JSON_MAX_DEPTH = 1000
};

static inline bool tk_json_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static inline size_t tk_json_count_blanks(tk_str text)
{
    size_t count = 0;
    while (count < text.size && tk_json_is_space(text.data[count]))
        count++;
    return count;
}

/* The room that tk_put_json_string needs. */
static inline size_t tk_json_string_room(tk_str text)
{
    return (size_t)text.size * 6 + 2;
}

/* Quotes and escapes. An invalid byte becomes U+FFFD, and adds one to `*replaced`. */
char *tk_put_json_string(char *at, tk_str text, size_t *replaced);
void tk_add_json_string(tk_buffer *buffer, tk_str text);

/*
 * The code point that the escape at `at` (a backslash) stands for, and its length in `*length`:
 * 2, 6, or 12 for a surrogate pair. A lone surrogate is returned as it is; a bad escape gives -1.
 */
int32_t tk_json_escape(const char *at, size_t available, size_t *length);

/* Decodes what stands between the quotes of a valid string, which never makes it longer. */
char *tk_put_json_unescaped(char *at, tk_str content);

/* Copies a valid value without white space or long fractions, and with surrogate pairs as UTF-8. */
char *tk_put_json_compact(char *at, tk_str value);

/* The length of the valid number at the start of the text, or 0. */
size_t tk_json_number_length(const char *at, size_t available);

/* Whether the text is one strictly valid value, nested at most `depth` deep. */
bool tk_json_is_valid(tk_str text, unsigned depth);

/* Likewise, and without white space. */
bool tk_json_is_compact(tk_str text, unsigned depth);

/*
 * Steps through the members of a valid, compact object. `*cursor` starts at 0. The key comes
 * without its quotes but still escaped, and the value as JSON text. False at the end.
 */
bool tk_json_next_member(tk_str object, size_t *cursor, tk_str *key, tk_str *value);

#endif
