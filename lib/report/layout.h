/* The layout as reports hold it: by value. All zeros is the default. */
#ifndef TK_REPORT_LAYOUT_H
#define TK_REPORT_LAYOUT_H

#include <tracekit/layout.h>

typedef struct tracekit_layout {
    tracekit_layout_format format;
    size_t top;
    size_t width;
    bool bars;
    bool color;
    bool unicode;
} tk_layout;

/* How many of a table's rows are shown. */
static inline size_t tk_rows_shown(const tk_layout *layout, size_t rows)
{
    return layout->top && layout->top < rows ? layout->top : rows;
}

#endif
