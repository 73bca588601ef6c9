#include "report/table.h"

#include <math.h>

#include "base/utf8.h"
#include "report/figures.h"
#include "report/width.h"

enum {
    GAP = 2,
    NARROWEST_BAR = 8,
    WIDEST_BAR = 30,
    NARROWEST_NAME = 8,
    /* Figures give way before a name is cut shorter than this. */
    READABLE_NAME = 24,
    /* Without a width, names are never cut, and longer ones push their row out of line. */
    WIDEST_PADDED_NAME = 60
};

typedef struct table_sheet {
    const tk_table *table;
    tk_page *page;
    size_t widths[TK_MAX_COLUMNS]; /* 0 for a column that is left out */
    tk_cell cell;
} table_sheet;

static tk_str fill(table_sheet *sheet, size_t row, const tk_column *column)
{
    sheet->cell = (tk_cell){.text = sheet->cell.text};
    sheet->cell.text.size = 0;
    sheet->table->fill(sheet->table->context, row, column->id, &sheet->cell);
    return tk_buffer_str(&sheet->cell.text);
}

static size_t natural_width(table_sheet *sheet, const tk_column *column)
{
    if (column->kind == TK_COLUMN_BAR)
        return sheet->page->layout.bars ? NARROWEST_BAR : 0;
    size_t width = 0;
    for (size_t row = 0; row < sheet->table->row_count; row++) {
        size_t cell_width = tk_text_width(fill(sheet, row, column));
        width = TK_MAX(width, cell_width);
    }
    return width ? TK_MAX(width, strlen(column->title)) : 0;
}

/* The width of a row if no name were longer than `name_limit`. */
static size_t row_width(const table_sheet *sheet, size_t name_limit)
{
    size_t total = 0;
    for (size_t at = 0; at < sheet->table->column_count; at++) {
        bool is_name = sheet->table->columns[at].kind == TK_COLUMN_NAME;
        if (sheet->widths[at])
            total += (total ? GAP : 0) + TK_MIN(sheet->widths[at], is_name ? name_limit : SIZE_MAX);
    }
    return total;
}

static bool drop_columns(table_sheet *sheet)
{
    const tk_table *table = sheet->table;
    unsigned highest = 0;
    for (size_t at = 0; at < table->column_count; at++) {
        if (sheet->widths[at])
            highest = TK_MAX(highest, table->columns[at].spare);
    }
    for (size_t at = 0; highest && at < table->column_count; at++) {
        if (table->columns[at].spare == highest)
            sheet->widths[at] = 0;
    }
    return highest != 0;
}

static void limit_names(table_sheet *sheet, size_t limit)
{
    for (size_t at = 0; at < sheet->table->column_count; at++) {
        if (sheet->table->columns[at].kind == TK_COLUMN_NAME)
            sheet->widths[at] = TK_MIN(sheet->widths[at], limit);
    }
}

static void widen_bars(table_sheet *sheet, size_t room)
{
    for (size_t at = 0; at < sheet->table->column_count; at++) {
        size_t used = row_width(sheet, SIZE_MAX);
        if (sheet->table->columns[at].kind == TK_COLUMN_BAR && sheet->widths[at] && used < room)
            sheet->widths[at] += TK_MIN(room - used, (size_t)WIDEST_BAR - NARROWEST_BAR);
    }
}

/* Returns whether every column stays. */
static bool fit(table_sheet *sheet)
{
    size_t room = sheet->page->layout.width;
    if (room == 0) {
        limit_names(sheet, WIDEST_PADDED_NAME);
        widen_bars(sheet, SIZE_MAX);
        return true;
    }
    bool whole = true;
    while (row_width(sheet, READABLE_NAME) > room && drop_columns(sheet))
        whole = false;
    size_t limit = NARROWEST_NAME;
    for (size_t step = room; step; step /= 2) {
        while (limit < room && row_width(sheet, limit + step) <= room)
            limit += step;
    }
    limit_names(sheet, limit);
    widen_bars(sheet, room);
    return whole;
}

/* Returns the columns that it took. Anything above zero leaves a mark. */
static size_t add_bar(tk_page *page, double share, size_t width)
{
    enum {
        FULL_BLOCK = 0x2588 /* and the seven after it are one eighth narrower each */
    };
    size_t eighths = (size_t)ceil(fmin(fmax(share, 0), 1) * (double)width * 8);
    size_t cells = (eighths + 7) / 8;
    for (size_t cell = 0; cell < cells; cell++) {
        uint32_t missing = cell + 1 == cells ? (uint32_t)(cells * 8 - eighths) : 0;
        uint32_t symbol = page->layout.unicode ? FULL_BLOCK + missing : missing < 5 ? '#' : '.';
        char *at = tk_buffer_room(&page->text, 4);
        if (at)
            tk_buffer_commit(&page->text, tk_put_utf8(at, symbol));
    }
    return cells;
}

/* A path differs at its end, and a function at its start. */
size_t tk_add_fitted(tk_page *page, tk_str text, size_t width)
{
    size_t natural = tk_text_width(text);
    if (natural <= width || page->layout.width == 0) {
        tk_buffer_add_str(&page->text, text);
        return natural;
    }
    tk_str mark = page->layout.unicode ? TK_STR("\xe2\x80\xa6") : TK_STR("..");
    size_t room = width - tk_text_width(mark);
    tk_str head = tk_text_head(text, room / 2);
    tk_str tail = tk_text_tail(text, room - tk_text_width(head));
    tk_buffer_add_str(&page->text, head);
    tk_buffer_add_str(&page->text, mark);
    tk_buffer_add_str(&page->text, tail);
    return tk_text_width(head) + tk_text_width(mark) + tk_text_width(tail);
}

/* `*owed` is the spaces before the cell, which wait so that no line ends in any. */
static void add_text_cell(table_sheet *sheet, size_t at, tk_str text, size_t *owed)
{
    tk_page *page = sheet->page;
    tk_column_kind kind = sheet->table->columns[at].kind;
    size_t width = sheet->widths[at];
    bool is_bar = sheet->cell.share > 0;
    if (!is_bar && text.size == 0) {
        *owed += width + GAP;
        return;
    }
    if (kind == TK_COLUMN_FIGURE) {
        *owed += width - TK_MIN(width, text.size);
        width = text.size;
    }
    for (size_t space = 0; space < *owed; space++)
        tk_buffer_add_byte(&page->text, ' ');
    tk_style style = is_bar ? TK_STYLE_BAR : sheet->cell.style;
    if (style)
        tk_page_style(page, style);
    size_t used =
        is_bar ? add_bar(page, sheet->cell.share, width) : tk_add_fitted(page, text, width);
    if (style)
        tk_page_style(page, TK_STYLE_PLAIN);
    *owed = width - TK_MIN(width, used) + GAP;
}

static void add_markdown_cell(table_sheet *sheet, tk_str text, bool is_code)
{
    tk_buffer *markdown = &sheet->page->text;
    const char *emphasis = sheet->cell.style == TK_STYLE_FAILURE && text.size ? "**" : "";
    tk_buffer_printf(markdown, "| %s", emphasis);
    if (is_code && text.size)
        tk_add_markdown_code(markdown, text);
    else
        tk_buffer_add_str(markdown, text);
    tk_buffer_printf(markdown, "%s ", emphasis);
}

enum {
    TITLE_ROW = -2,
    RULE_ROW = -1 /* under the titles of a Markdown table */
};

static tk_str text_of(table_sheet *sheet, ptrdiff_t row, const tk_column *column)
{
    if (row >= 0)
        return fill(sheet, (size_t)row, column);
    sheet->cell = (tk_cell){.text = sheet->cell.text, .style = TK_STYLE_HEADING};
    if (row == RULE_ROW)
        return column->kind == TK_COLUMN_FIGURE ? TK_STR("--:") : TK_STR(":--");
    return tk_str_from(column->title);
}

static void write_row(table_sheet *sheet, ptrdiff_t row)
{
    bool is_markdown = sheet->page->layout.format == TRACEKIT_LAYOUT_MARKDOWN;
    if (row == RULE_ROW && !is_markdown)
        return;
    size_t owed = 0;
    for (size_t at = 0; at < sheet->table->column_count; at++) {
        const tk_column *column = &sheet->table->columns[at];
        if (sheet->widths[at] == 0)
            continue;
        tk_str text = text_of(sheet, row, column);
        if (is_markdown)
            add_markdown_cell(sheet, text, row >= 0 && column->kind == TK_COLUMN_NAME);
        else
            add_text_cell(sheet, at, text, &owed);
    }
    if (is_markdown)
        tk_buffer_add_byte(&sheet->page->text, '|');
    tk_page_end_line(sheet->page);
}

bool tk_table_write(const tk_table *table, tk_page *page)
{
    table_sheet sheet = {.table = table, .page = page};
    for (size_t at = 0; at < table->column_count; at++)
        sheet.widths[at] = natural_width(&sheet, &table->columns[at]);
    bool whole = fit(&sheet);
    for (ptrdiff_t row = TITLE_ROW; row < (ptrdiff_t)table->row_count && !page->error->status;
         row++) {
        write_row(&sheet, row);
        page->text.failed |= sheet.cell.text.failed;
    }
    tk_buffer_free(&sheet.cell.text);
    return whole;
}

void tk_write_rows_left(tk_page *page, size_t shown, size_t rows)
{
    if (shown >= rows)
        return;
    if (page->layout.format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_page_end_line(page);
    tk_buffer *words = &page->words;
    tk_buffer_add_text(words, "and ");
    tk_add_count(words, rows - shown);
    tk_buffer_add_text(words, " more (--top 0 shows all)");
    tk_page_paragraph(page, TK_STYLE_FAINT, "");
}

void tk_add_markdown_code(tk_buffer *markdown, tk_str text)
{
    tk_buffer_add_byte(markdown, '`');
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        /* Renderers disagree on whether a backslash before "\|" undoes the escape. */
        bool after_backslash = at && text.data[at - 1] == '\\';
        if (byte == '`')
            tk_buffer_add_text(markdown, "\\x60");
        else if (byte == '|')
            tk_buffer_add_text(markdown, after_backslash ? "\\x7c" : "\\|");
        else
            tk_buffer_add_byte(markdown, byte);
    }
    tk_buffer_add_byte(markdown, '`');
}
