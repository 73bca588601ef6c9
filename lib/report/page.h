/* A report on its way to the caller's callback. */
#ifndef TK_REPORT_PAGE_H
#define TK_REPORT_PAGE_H

#include <locale.h>

#include <tracekit/writer.h>

#include "base/buffer.h"
#include "base/error.h"
#include "report/layout.h"

/* Add to `text`, and end each line with tk_page_end_line. A failure waits for the close. */
typedef struct tk_page {
    tk_buffer text;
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

/*
 * Adds `words`, which are printable, as lines that fit the width, and empties the buffer. The first
 * line starts with `label`, and the others are indented as far.
 */
void tk_page_paragraph(tk_page *page, tk_style style, const char *label, tk_buffer *words);

#endif
