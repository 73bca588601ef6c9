#include "report/csv.h"

#include "base/json_text.h"
#include "base/printable.h"
#include "model/threads.h"

void tk_add_csv_text(tk_buffer *csv, tk_str text, tk_buffer *scratch)
{
    scratch->size = 0;
    tk_add_printable(scratch, text);
    const char *printable = tk_buffer_terminate(scratch);
    char *at = tk_buffer_room(csv, 2 * scratch->size + 3);
    csv->failed |= scratch->failed;
    if (!at || csv->failed)
        return;
    bool is_quoted = strpbrk(printable, "\",;");
    if (is_quoted)
        *at++ = '"';
    /* A spreadsheet takes text that starts like a formula for one, unless an apostrophe leads. */
    char first = printable[strspn(printable, " ")];
    if (first && strchr("=+-@", first) &&
        tk_json_number_length(printable, scratch->size) != scratch->size)
        *at++ = '\'';
    for (; *printable; *at++ = *printable++) {
        if (*printable == '"')
            *at++ = '"';
    }
    if (is_quoted)
        *at++ = '"';
    tk_buffer_commit(csv, at);
}

void tk_add_csv_id(tk_buffer *csv, tk_id id, tk_buffer *scratch)
{
    if (tk_id_is_text(id))
        tk_add_csv_text(csv, tk_id_text(id), scratch);
    else
        tk_add_id(csv, id);
}
