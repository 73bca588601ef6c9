/* Taking lists and paths apart. */
#ifndef TK_BASE_TEXT_PARTS_H
#define TK_BASE_TEXT_PARTS_H

#include "base/str.h"

/* Takes what comes before the separator off the text, and the separator with it. */
static inline tk_str tk_take_until(tk_str *text, char separator)
{
    const char *end = text->size ? memchr(text->data, separator, text->size) : NULL;
    tk_str word = end ? tk_str_of(text->data, (size_t)(end - text->data)) : *text;
    *text = end ? tk_str_of(end + 1, text->size - word.size - 1) : TK_STR("");
    return word;
}

/* Gives each member of a list with commas in turn; "" and "a," end with an empty one. */
static inline bool tk_next_in_list(tk_str list, size_t *cursor, tk_str *member)
{
    if (*cursor > list.size)
        return false;
    tk_str rest = list.size ? tk_str_of(list.data + *cursor, list.size - *cursor) : TK_STR("");
    *member = tk_take_until(&rest, ',');
    *cursor += member->size + 1;
    return true;
}

/* What follows the last slash. */
static inline tk_str tk_base_name(tk_str path)
{
    size_t start = path.size;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    return start ? tk_str_of(path.data + start, path.size - start) : path;
}

#endif
