/* Trees in the rows of a table. */
#ifndef TK_REPORT_INDENT_H
#define TK_REPORT_INDENT_H

#include "base/buffer.h"

/* Past a depth that fits a screen, it gives the depth as a number. */
static inline void tk_add_indent(tk_buffer *text, size_t depth)
{
    const size_t deepest = 24;
    tk_buffer_printf(text, "%*s", (int)TK_MIN(depth, deepest) * 2, "");
    if (depth > deepest)
        tk_buffer_printf(text, "(%zu) ", depth);
}

#endif
