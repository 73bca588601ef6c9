#include "analysis/stats/write_json.h"

#include <stdio.h>
#include <stdlib.h>

#include "report/omissions.h"

json_t *tk_json_keys(const tk_keys *keys)
{
    json_t *array = json_array();
    for (size_t at = 0; at < keys->count; at++)
        array = tk_json_append(array, tk_json_text(tk_str_from(keys->items[at].spelling)));
    return array;
}

json_t *tk_json_stats_summary(const tk_stats *stats)
{
    json_t *inputs = json_array();
    for (size_t at = 0; at < stats->inputs.count; at++) {
        const tk_stats_input *input = &stats->inputs.items[at];
        inputs = tk_json_append(inputs, json_pack("{so sb sb so}", "file",
                                                  tk_json_text(tk_str_from(input->file)), "cut",
                                                  input->cut, "damaged", input->damaged, "left_out",
                                                  tk_json_omissions(&input->omissions)));
    }
    return json_pack(
        "{so so sI sI sI sI sI}", "inputs", inputs, "left_out",
        tk_json_omissions(&stats->omissions), "stray_ends", (json_int_t)stats->stray_ends, "spans",
        (json_int_t)stats->spans, "unfinished", (json_int_t)stats->unfinished, "async_left_out",
        (json_int_t)stats->async_left_out, "group_count", (json_int_t)stats->ranking.count);
}

json_t *tk_json_group_key(const tk_keys *keys, const tk_group *group)
{
    json_t *key = json_object();
    for (size_t at = 0; at < keys->count; at++) {
        json_t *name = tk_json_text(tk_str_from(keys->items[at].spelling));
        key = tk_json_set(key, json_string_value(name), tk_json_text(tk_group_value(group, at)));
        json_decref(name);
    }
    return json_pack("{so}", "key", key);
}

json_t *tk_json_group_figures(const tk_group *group)
{
    if (!group)
        return json_null();
    json_t *figures = json_object();
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++) {
        char key[32];
        (void)snprintf(key, sizeof key, "%s%s", tracekit_metric_name(metric),
                       tk_metric_suffix(metric));
        figures = tk_json_set(figures, key,
                              tk_json_int_if(tk_group_has_metric(group, metric),
                                             tracekit_group_metric(group, metric)));
    }
    figures = tk_json_set(figures, "mean_concurrency", tk_json_real(tk_mean_concurrency(group)));
    figures = tk_json_set(figures, "cpu_count", json_integer((json_int_t)group->cpu_count));
    figures = tk_json_set(figures, "unfinished", json_integer((json_int_t)group->unfinished));
    figures = tk_json_set(figures, "async_count", json_integer((json_int_t)group->async_count));
    const tk_thread_label *thread = group->max_thread;
    json_t *longest =
        json_pack("{ss sI so so so so}", TK_JSON_TIME("start", group->max_start), "pid",
                  tk_json_id(thread->process->id), "tid", tk_json_id(thread->id), "thread",
                  tk_json_text(thread->name), "file", tk_json_text(tk_str_from(thread->file)));
    return tk_json_set(figures, "longest", longest);
}

json_t *tk_json_series_key(const tk_series *series)
{
    static const char *const names[TK_SERIES_PARTS] = {"name",    "id",   "series",
                                                       "process", "file", "rank"};
    json_t *key = json_object();
    for (size_t part = 0; part < TK_SERIES_PARTS; part++)
        key = tk_json_set(key, names[part],
                          tk_json_text(tk_key_part(series->key, TK_SERIES_PARTS, part)));
    return key;
}

json_t *tk_json_series_figures(const tk_series *series)
{
    if (!series)
        return json_null();
    return json_pack("{sI so so so so so ss sI}", "samples", (json_int_t)series->samples, "min",
                     tk_json_real(series->min), "mean",
                     tk_json_real(tracekit_counter_value(series, TRACEKIT_COUNTER_MEAN)),
                     "time_mean",
                     tk_json_real(tracekit_counter_value(series, TRACEKIT_COUNTER_TIME_MEAN)),
                     "max", tk_json_real(series->max), "last", tk_json_real(series->last),
                     TK_JSON_TIME("max_time", series->max_time));
}

static json_t *group_row(const void *context, size_t index)
{
    const tk_stats *stats = context;
    const tk_group *group = stats->ranking.items[index].group;
    return tk_json_join(tk_json_group_key(&stats->keys, group), tk_json_group_figures(group));
}

static json_t *series_row(const void *context, size_t index)
{
    const tk_series *series = ((const tk_series *const *)context)[index];
    return tk_json_join(tk_json_series_key(series), tk_json_series_figures(series));
}

void tk_stats_write_json(const tk_stats *stats, tk_page *page)
{
    const tk_series **series = tk_counters_sorted(&stats->counters);
    page->text.failed |= !series;
    json_t *head =
        json_pack("{so ss sf}", "by", tk_json_keys(&stats->keys), "sort",
                  tracekit_metric_name(stats->order), "percentile_error", TK_PERCENTILE_ERROR);
    if (stats->keeps_stacks)
        head = tk_json_set(head, "stacks", tk_json_stacks(stats));
    tk_json_rows arrays[] = {
        {"groups", tk_rows_shown(&page->layout, stats->ranking.count), group_row, stats},
        {"counters", stats->counters.series.entries.count, series_row, series}};
    tk_write_json(page, tk_json_join(head, tk_json_stats_summary(stats)), arrays, TK_COUNT(arrays));
    free(series);
}
