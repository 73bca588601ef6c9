/* How many columns of a terminal printable UTF-8 takes. These need the locale of an open page. */
#ifndef TK_REPORT_WIDTH_H
#define TK_REPORT_WIDTH_H

#include <stddef.h>

#include "base/str.h"

size_t tk_text_width(tk_str text);

/* The longest start, and the longest end, that fit in `columns`. */
tk_str tk_text_head(tk_str text, size_t columns);
tk_str tk_text_tail(tk_str text, size_t columns);

#endif
