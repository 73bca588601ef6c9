/* The stats for spreadsheets. */
#include <inttypes.h>

#include "analysis/stats/stats.h"
#include "base/printable.h"
#include "model/threads.h"

/* A spreadsheet takes text that starts like a formula for one, unless an apostrophe leads. */
static void add_csv_text(tk_buffer *csv, tk_str text, tk_buffer *scratch)
{
    scratch->size = 0;
    tk_add_printable(scratch, text);
    const char *printable = tk_buffer_terminate(scratch);
    if (scratch->failed)
        return;
    char first = printable[strspn(printable, " ")];
    const char *guard = first && strchr("=+-@", first) ? "'" : "";
    const char *quote = strpbrk(printable, "\",;") ? "\"" : "";
    tk_buffer_printf(csv, "%s%s", quote, guard);
    for (const char *at = printable; *at; at++) {
        if (*at == '"')
            tk_buffer_add_byte(csv, '"');
        tk_buffer_add_byte(csv, *at);
    }
    tk_buffer_add_text(csv, quote);
}

static void add_csv_id(tk_buffer *csv, tk_id id, tk_buffer *scratch)
{
    tk_buffer_add_byte(csv, ',');
    if (tk_id_is_text(id))
        add_csv_text(csv, tk_id_text(id), scratch);
    else
        tk_add_id(csv, id);
}

static void add_csv_row(tk_buffer *csv, const tk_group *group, tk_buffer *scratch)
{
    for (size_t at = 0; at < group->key_count; at++) {
        add_csv_text(csv, tk_group_value(group, at), scratch);
        tk_buffer_add_byte(csv, ',');
    }
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++)
        tk_buffer_printf(csv, "%" PRId64 ",", tracekit_group_metric(group, metric));
    tk_buffer_printf(csv, "%" PRIu64 ",%" PRId64, group->unfinished, group->max_start);
    add_csv_id(csv, group->max_thread->process->id, scratch);
    add_csv_id(csv, group->max_thread->id, scratch);
    tk_buffer_add_byte(csv, ',');
    add_csv_text(csv, group->max_thread->name, scratch);
    tk_buffer_add_byte(csv, ',');
    add_csv_text(csv, tk_str_from(group->max_thread->file), scratch);
}

void tk_stats_write_csv(const tk_stats *stats, tk_page *page)
{
    tk_buffer *csv = &page->text;
    tk_buffer scratch = {0};
    for (size_t at = 0; at < stats->keys.count; at++) {
        add_csv_text(csv, tk_str_from(stats->keys.items[at].spelling), &scratch);
        tk_buffer_add_byte(csv, ',');
    }
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++)
        tk_buffer_printf(csv, "%s%s,", tracekit_metric_name(metric), tk_metric_suffix(metric));
    tk_buffer_add_text(csv, "unfinished,longest_start_ns,longest_pid,longest_tid,longest_thread,"
                            "longest_file");
    tk_page_end_line(page);

    size_t rows = tk_rows_shown(&page->layout, stats->ranking.count);
    for (size_t row = 0; row < rows && !page->error->status; row++) {
        add_csv_row(csv, stats->ranking.items[row].group, &scratch);
        csv->failed |= scratch.failed;
        tk_page_end_line(page);
    }
    csv->failed |= scratch.failed;
    tk_buffer_free(&scratch);
}
