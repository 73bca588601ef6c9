/* The diff as JSON. */
#include "analysis/stats/write_json.h"
#include "analysis/diff/diff.h"

static const char *const fault_names[TK_GATE_OK + 1] = {[TK_GATE_GREW] = "grew",
                                                        [TK_GATE_VANISHED] = "vanished",
                                                        [TK_GATE_APPEARED] = "appeared",
                                                        [TK_GATE_UNFINISHED] = "unfinished",
                                                        [TK_GATE_CUT] = "cut",
                                                        [TK_GATE_DAMAGED] = "damaged",
                                                        [TK_GATE_INVALID_SPANS] = "invalid-spans",
                                                        [TK_GATE_LOST_EVENTS] = "lost-events",
                                                        [TK_GATE_NO_MATCH] = "no-match"};

static json_t *group_row(const void *context, size_t index)
{
    const tk_diff *diff = context;
    const tk_group_pair *pair = &diff->pairs.items[index];
    json_t *figures =
        json_pack("{sI so ss? so so}", "change", (json_int_t)pair->change, "change_percent",
                  tk_json_real(tk_relative_change(diff, pair) * 100), "failure",
                  fault_names[pair->fault], "before", tk_json_group_figures(pair->runs[TK_BEFORE]),
                  "after", tk_json_group_figures(pair->runs[TK_AFTER]));
    return tk_json_join(tk_json_group_key(&diff->runs[TK_BEFORE]->keys, tk_either_group(pair)),
                        figures);
}

static json_t *series_row(const void *context, size_t index)
{
    const tk_series_pair *pair = (const tk_series_pair *)context + index;
    json_t *figures = json_pack("{so so}", "before", tk_json_series_figures(pair->runs[TK_BEFORE]),
                                "after", tk_json_series_figures(pair->runs[TK_AFTER]));
    return tk_json_join(tk_json_series_key(tk_either_series(pair)), figures);
}

static json_t *gate_object(const tk_diff *diff)
{
    if (!diff->gates)
        return json_null();
    json_t *failures = json_object();
    for (size_t fault = 0; fault < TK_GATE_OK; fault++)
        failures = tk_json_set(failures, fault_names[fault],
                               json_integer((json_int_t)diff->faults[fault]));
    return json_pack("{sb so sI sb so}", "passed", tk_gate_passed(diff), "fail_above_percent",
                     tk_json_real(diff->fail_above), "noise_ns", (json_int_t)diff->noise,
                     "allow_missing", diff->allow_missing, "failures", failures);
}

void tk_diff_write_json(const tk_diff *diff, size_t rows, tk_page *page)
{
    json_t *head = json_pack(
        "{so ss ss sf sI so so so}", "by", tk_json_keys(&diff->runs[TK_BEFORE]->keys), "metric",
        tracekit_metric_name(diff->metric), "sort", tracekit_metric_name(diff->order),
        "percentile_error", TK_PERCENTILE_ERROR, "group_count", (json_int_t)diff->pairs.count,
        "before", tk_json_stats_summary(diff->runs[TK_BEFORE]), "after",
        tk_json_stats_summary(diff->runs[TK_AFTER]), "gate", gate_object(diff));
    tk_json_rows arrays[] = {{"groups", rows, group_row, diff},
                             {"counters", diff->series.count, series_row, diff->series.items}};
    tk_write_json(page, head, arrays, TK_COUNT(arrays));
}
