/* The stats for spreadsheets. */
#include <inttypes.h>

#include "analysis/stats/stats.h"
#include "base/number_format.h"
#include "report/csv.h"

static void add_csv_row(tk_buffer *csv, const tk_group *group, tk_buffer *scratch)
{
    for (size_t at = 0; at < group->key_count; at++) {
        tk_add_csv_text(csv, tk_group_value(group, at), scratch);
        tk_buffer_add_byte(csv, ',');
    }
    for (tracekit_metric metric = 0; metric <= TRACEKIT_METRIC_MIN; metric++)
        tk_buffer_printf(csv, "%" PRId64 ",", tracekit_group_metric(group, metric));
    tk_buffer_printf(csv, "%" PRIu64 ",%" PRId64, group->unfinished, group->max_start);
    tk_buffer_add_byte(csv, ',');
    tk_add_csv_id(csv, group->max_thread->process->id, scratch);
    tk_buffer_add_byte(csv, ',');
    tk_add_csv_id(csv, group->max_thread->id, scratch);
    tk_buffer_add_byte(csv, ',');
    tk_add_csv_text(csv, group->max_thread->name, scratch);
    tk_buffer_add_byte(csv, ',');
    tk_add_csv_text(csv, tk_str_from(group->max_thread->file), scratch);
    tk_buffer_add_byte(csv, ',');
    if (group->cpu_count)
        tk_buffer_printf(csv, "%" PRId64, group->cpu);
    char mean[TK_NUMBER_MAX + 1];
    *tk_put_double(mean, tk_mean_concurrency(group)) = '\0';
    tk_buffer_printf(csv, ",%" PRIu64 ",%" PRId64 ",%s,%" PRId64, group->cpu_count,
                     tracekit_group_metric(group, TRACEKIT_METRIC_WALL), mean,
                     tracekit_group_metric(group, TRACEKIT_METRIC_PEAK));
}

void tk_stats_write_csv(const tk_stats *stats, tk_page *page)
{
    tk_buffer *csv = &page->text;
    tk_buffer scratch = {0};
    for (size_t at = 0; at < stats->keys.count; at++) {
        tk_add_csv_text(csv, tk_str_from(stats->keys.items[at].spelling), &scratch);
        tk_buffer_add_byte(csv, ',');
    }
    for (tracekit_metric metric = 0; metric <= TRACEKIT_METRIC_MIN; metric++)
        tk_buffer_printf(csv, "%s%s,", tracekit_metric_name(metric), tk_metric_suffix(metric));
    tk_buffer_add_text(csv,
                       "unfinished,longest_start_ns,longest_pid,longest_tid,longest_thread,"
                       "longest_file,cpu_ns,cpu_count,wall_ns,mean_concurrency,peak_concurrency");
    tk_page_end_line(page);

    size_t rows = tk_rows_shown(&page->layout, stats->ranking.count);
    for (size_t row = 0; row < rows && !page->error->status; row++) {
        add_csv_row(csv, stats->ranking.items[row].group, &scratch);
        tk_page_end_line(page);
    }
    tk_buffer_free(&scratch);
}
