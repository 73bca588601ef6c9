/* A report that is being written to the caller's callback. */
#ifndef TK_REPORT_PAGE_H
#define TK_REPORT_PAGE_H

#include <locale.h>

#include <tracekit/layout.h>
#include <tracekit/writer.h>

#include "base/buffer.h"
#include "base/error.h"

/* All zeros is the default. */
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

/* Add to `text`, and end each line with tk_page_end_line. tk_page_close reports any failure. */
typedef struct tk_page {
    tk_buffer text;
    tk_buffer words; /* of the next paragraph; printable */
    bool is_safe;    /* the writer has done the work of tk_add_safe_lines, which is then skipped */
    tk_layout layout;
    tracekit_write_callback write;
    void *context;
    tk_error *error;
    locale_t locale;
    locale_t callers_locale;
} tk_page;

typedef enum tk_style {
    TK_STYLE_PLAIN,
    TK_STYLE_HEADING,
    TK_STYLE_FAINT,
    TK_STYLE_BAR,
    TK_STYLE_WORSE,
    TK_STYLE_BETTER,
    TK_STYLE_FAILURE
} tk_style;

/*
 * `layout` may be NULL. Until the close the thread's locale is C.UTF-8, for wcwidth and jansson,
 * except while the callback runs.
 */
tk_page tk_page_open(const tk_layout *layout, tracekit_write_callback write, void *context,
                     tk_error *error);
tracekit_status tk_page_close(tk_page *page);

/* Fails, since the report, such as "a diff", does not have the layout's format. */
void tk_page_refuse_format(tk_page *page, const char *report);

void tk_page_end_line(tk_page *page);

/* Where the layout has colour, sets the style of what follows. */
void tk_page_style(tk_page *page, tk_style style);

/* The most whole words that fit, or the first one if none does. A number stays with its noun. */
tk_str tk_first_line(tk_str words, size_t room);

/*
 * Moves the page's `words` to its text, wrapped to the width. The first
 * line starts with `label`, and the others are indented as far.
 */
void tk_page_paragraph(tk_page *page, tk_style style, const char *label);

#endif
