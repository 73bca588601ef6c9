/* Tables, as text that fits the page or as Markdown. */
#ifndef TK_REPORT_TABLE_H
#define TK_REPORT_TABLE_H

#include "report/page.h"

enum {
    TK_MAX_COLUMNS = 32
};

typedef enum tk_column_kind {
    TK_COLUMN_FIGURE, /* aligned right */
    TK_COLUMN_WORD,   /* aligned left */
    TK_COLUMN_NAME,   /* text from a trace, which may be cut */
    TK_COLUMN_BAR     /* only where the layout has bars */
} tk_column_kind;

typedef struct tk_column {
    const char *title;
    tk_column_kind kind;
    int id;         /* what the table's `fill` knows it by */
    unsigned spare; /* where room is short, the highest go first; 0 never goes */
} tk_column;

typedef struct tk_cell {
    tk_buffer text; /* printable */
    double share;   /* of a bar, from 0 to 1 */
    tk_style style;
} tk_cell;

/* Cells are asked for as they are needed, so a table of any length takes no memory. */
typedef struct tk_table {
    tk_column columns[TK_MAX_COLUMNS];
    size_t column_count;
    size_t row_count;
    void (*fill)(const void *context, size_t row, int id, tk_cell *cell);
    const void *context;
} tk_table;

static inline void tk_table_add(tk_table *table, const char *title, tk_column_kind kind, int id,
                                unsigned spare)
{
    table->columns[table->column_count++] = (tk_column){title, kind, id, spare};
}

/* Leaves out columns that are empty in every row. False if others had to go, for lack of room. */
bool tk_table_write(const tk_table *table, tk_page *page);

/* Adds printable text, cut in the middle if the layout has a width. Returns the columns taken. */
size_t tk_add_fitted(tk_page *page, tk_str text, size_t width);

/* A line that counts the rows which the layout leaves out of `rows`, if there are any. */
void tk_write_rows_left(tk_page *page, size_t shown, size_t rows);

/* Adds printable text to Markdown so that none of it is markup, also in a table. */
void tk_add_markdown_code(tk_buffer *markdown, tk_str text);

#endif
