#include "report/page.h"

#include <errno.h>

#include "base/number_parse.h"
#include "base/printable.h"
#include "report/width.h"

tk_page tk_page_open(const tk_layout *layout, tracekit_write_callback write, void *context,
                     tk_error *error)
{
    tk_page page = {.write = write, .context = context, .error = error};
    if (layout)
        page.layout = *layout;
    if (page.layout.format != TRACEKIT_LAYOUT_TEXT)
        page.layout = (tk_layout){.format = page.layout.format, .top = page.layout.top};
    if (!write)
        tk_fail(error, TRACEKIT_ERROR_USAGE, "a report needs a callback to write to");
    page.locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    page.callers_locale = uselocale(page.locale);
    return page;
}

static void flush(tk_page *page)
{
    tracekit_layout_format format = page->layout.format;
    bool is_json = format == TRACEKIT_LAYOUT_JSON || format == TRACEKIT_LAYOUT_SARIF;
    tk_buffer safe = {0};
    if (!page->is_safe)
        tk_add_safe_lines(&safe, tk_buffer_str(&page->text),
                          is_json                            ? TK_LINES_JSON
                          : format == TRACEKIT_LAYOUT_GITHUB ? TK_LINES_COMMANDS
                                                             : TK_LINES_TEXT);
    const tk_buffer *lines = page->is_safe ? &page->text : &safe;
    if (page->text.failed || safe.failed)
        tk_fail_memory(page->error);
    uselocale(page->callers_locale);
    errno = EIO; /* for a callback that fails without saying why */
    if (!page->error->status && lines->size &&
        !page->write(page->context, lines->data, lines->size))
        tk_fail_errno(page->error, "cannot write the report");
    tk_buffer_free(&safe);
    uselocale(page->locale);
    page->text.size = 0;
}

tracekit_status tk_page_close(tk_page *page)
{
    flush(page);
    uselocale(page->callers_locale);
    if (page->locale)
        freelocale(page->locale);
    tk_buffer_free(&page->text);
    tk_buffer_free(&page->words);
    return page->error->status;
}

void tk_page_refuse_format(tk_page *page, const char *report)
{
    static const char *const names[] = {"text",  "JSON",  "CSV",    "folded",     "Markdown",
                                        "SARIF", "JUnit", "GitHub", "JSON Lines", "SVG"};
    unsigned format = page->layout.format;
    if (format < TK_COUNT(names))
        tk_fail(page->error, TRACEKIT_ERROR_USAGE, "%s has no %s form", report, names[format]);
    else
        tk_fail(page->error, TRACEKIT_ERROR_USAGE, "there is no layout format %u", format);
}

void tk_page_end_line(tk_page *page)
{
    tk_buffer_add_byte(&page->text, '\n');
    if (page->text.size >= TK_KIB(64))
        flush(page);
}

void tk_page_style(tk_page *page, tk_style style)
{
    static const char *const codes[] = {
        [TK_STYLE_PLAIN] = "\x1b[0m",     [TK_STYLE_HEADING] = "\x1b[1m",
        [TK_STYLE_FAINT] = "\x1b[2m",     [TK_STYLE_BAR] = "\x1b[36m",
        [TK_STYLE_WORSE] = "\x1b[31m",    [TK_STYLE_BETTER] = "\x1b[32m",
        [TK_STYLE_FAILURE] = "\x1b[1;31m"};
    if (page->layout.color)
        tk_buffer_add_text(&page->text, codes[style]);
}

tk_str tk_first_line(tk_str words, size_t room)
{
    size_t end = tk_text_head(words, room).size;
    while (end > 0 && end < words.size &&
           (words.data[end] != ' ' || tk_is_digit(words.data[end - 1])))
        end--;
    if (end == 0) {
        const char *space = memchr(words.data, ' ', words.size);
        end = space ? (size_t)(space - words.data) : words.size;
    }
    return tk_str_of(words.data, end);
}

void tk_page_paragraph(tk_page *page, tk_style style, const char *label)
{
    tk_buffer *words = &page->words;
    size_t indent = strlen(label);
    size_t room = page->layout.width > indent ? page->layout.width - indent : SIZE_MAX;
    for (size_t at = 0; at < words->size;) {
        tk_str line = tk_first_line(tk_str_of(words->data + at, words->size - at), room);
        tk_buffer_printf(&page->text, "%-*s", (int)indent, at ? "" : label);
        if (style)
            tk_page_style(page, style);
        tk_buffer_add_str(&page->text, line);
        if (style)
            tk_page_style(page, TK_STYLE_PLAIN);
        tk_page_end_line(page);
        at += line.size + 1;
    }
    page->text.failed |= words->failed;
    words->size = 0;
}
