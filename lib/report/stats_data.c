/* The stats for programs: JSON and CSV. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/json_text.h"
#include "base/utf8.h"
#include "model/threads.h"
#include "report/figures.h"
#include "report/stats.h"
#include "report/table.h"

void tk_json_group_key(tk_buffer *json, const tk_keys *keys, const tk_group *group)
{
    tk_json_key(json, "key");
    for (size_t at = 0; at < keys->count; at++) {
        tk_buffer_add_text(json, at ? ", " : "{");
        tk_add_json_string(json, tk_str_from(keys->items[at].spelling));
        tk_buffer_add_text(json, ": ");
        tk_add_json_string(json, tk_group_value(group, at));
    }
    tk_buffer_add_byte(json, '}');
}

void tk_json_keys(tk_buffer *json, const tk_keys *keys)
{
    tk_json_key(json, "by");
    tk_buffer_add_byte(json, '[');
    for (size_t at = 0; at < keys->count; at++) {
        tk_buffer_add_text(json, at ? ", " : "");
        tk_add_json_string(json, tk_str_from(keys->items[at].spelling));
    }
    tk_buffer_add_byte(json, ']');
}

void tk_json_stats_summary(tk_buffer *json, const tk_stats *stats)
{
    tk_json_key(json, "inputs");
    tk_buffer_add_byte(json, '[');
    for (size_t at = 0; at < stats->inputs.count; at++) {
        const tk_stats_input *input = &stats->inputs.items[at];
        tk_buffer_add_text(json, at ? ", {" : "{");
        tk_json_word(json, "file", input->file);
        tk_json_bool(json, "cut", input->cut);
        tk_json_bool(json, "damaged", input->damaged);
        tk_buffer_add_byte(json, '}');
    }
    tk_buffer_add_byte(json, ']');
    tk_json_count(json, "spans", stats->spans);
    tk_json_count(json, "unfinished", stats->unfinished);
    tk_json_count(json, "group_count", stats->ranking.count);
}

static void add_group_members(const void *context, size_t row, tk_buffer *json)
{
    const tk_stats *stats = context;
    tk_json_group_key(json, &stats->keys, stats->ranking.items[row].group);
    tk_json_group_figures(json, stats->ranking.items[row].group);
}

static void add_series_members(const void *context, size_t row, tk_buffer *json)
{
    const tk_series *const *series = context;
    tk_json_series_key(json, series[row]);
    tk_json_series_figures(json, series[row]);
}

void tk_stats_write_json(const tk_stats *stats, tk_page *page)
{
    tk_buffer *json = &page->text;
    const tk_series **series = tk_counters_sorted(&stats->counters);
    if (!series) {
        json->failed = true;
        return;
    }
    tk_buffer_add_byte(json, '{');
    tk_json_keys(json, &stats->keys);
    tk_json_word(json, "sort", tracekit_metric_name(stats->order));
    tk_json_real(json, "percentile_error", TK_PERCENTILE_ERROR);
    tk_buffer_add_text(json, ",\n ");
    tk_json_stats_summary(json, stats);
    tk_write_json_rows(page, "groups", tk_rows_shown(&page->layout, stats->ranking.count),
                       add_group_members, stats);
    tk_write_json_rows(page, "counters", stats->counters.series.entries.count, add_series_members,
                       series);
    tk_buffer_add_text(json, "}\n");
    free(series);
}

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
    add_csv_id(csv, group->max_site->process->id, scratch);
    add_csv_id(csv, group->max_site->id, scratch);
    tk_buffer_add_byte(csv, ',');
    add_csv_text(csv, group->max_site->name, scratch);
    tk_buffer_add_byte(csv, ',');
    add_csv_text(csv, tk_str_from(group->max_site->file), scratch);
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
