/* The stats for programs. */
#include <stdlib.h>

#include "analysis/stats/stats.h"
#include "base/json_text.h"
#include "report/json.h"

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
