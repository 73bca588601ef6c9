/* Lists with commas between their members, such as categories. */
#ifndef TK_BASE_COMMA_LIST_H
#define TK_BASE_COMMA_LIST_H

#include "base/str.h"

/* Gives each member in turn; "" has one. `*cursor` starts at 0. */
static inline bool tk_next_in_list(tk_str list, size_t *cursor, tk_str *member)
{
    if (*cursor > list.size)
        return false;
    size_t end = *cursor;
    while (end < list.size && list.data[end] != ',')
        end++;
    *member = list.size ? tk_str_of(list.data + *cursor, end - *cursor) : TK_STR("");
    *cursor = end + 1;
    return true;
}

#endif
