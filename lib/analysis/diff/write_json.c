/* The diff as JSON. */
#include "analysis/stats/write_json.h"

#include <math.h>
#include <stdio.h>

#include "analysis/diff/diff.h"
#include "report/figures.h"

static const char *const side_names[TK_SIDES] = {"before", "after"};

/* Figures of spans are whole, though the median of an even number of runs need not be. */
static json_t *figure(const tk_diff *diff, const tk_diff_row *row, double value)
{
    if (row->is_counter || diff->kind == TK_DIFF_OF_SAMPLES || !isfinite(value))
        return tk_json_real(value);
    return json_integer(tk_round_clamped(value));
}

static bool has_metric(const tk_diff *diff, tracekit_metric metric)
{
    if (diff->kind != TK_DIFF_OF_SPANS)
        return tk_is_profile_metric(metric);
    return metric != TRACEKIT_METRIC_CPU || !diff->lacks_cpu_time;
}

/* The row's group, where the side is one run of spans that has it. */
static const tk_group *only_group(const tk_diff *diff, const tk_diff_row *row, size_t side)
{
    const tk_stats *stats = diff->sides[side].first;
    if (!stats || row->is_counter || !row->sides[side].runs || tk_diff_runs(diff, side) > 1)
        return NULL;
    return tk_whole_group(tk_map_find(&stats->groups, row->key));
}

static json_t *counter_figures(const tk_diff *diff, const tk_diff_row *row, size_t side)
{
    if (tk_diff_runs(diff, side) == 1)
        return tk_json_series_figures(
            tk_map_find(&diff->sides[side].first->counters.series, row->key));
    json_t *figures = json_object();
    for (tk_figure at = 0; at < TK_COUNTER_FIGURES; at++)
        figures = tk_json_set(figures, tk_counter_figure_names[at],
                              tk_json_real(tk_row_median(diff, row, side, at)));
    return figures;
}

static json_t *side_figures(const tk_diff *diff, const tk_diff_row *row, size_t side)
{
    if (!row->sides[side].runs)
        return json_null();
    if (only_group(diff, row, side))
        return tk_json_group_figures(only_group(diff, row, side));
    if (row->is_counter)
        return counter_figures(diff, row, side);
    json_t *figures = json_object();
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++) {
        char key[32];
        (void)snprintf(key, sizeof key, "%s%s", tracekit_metric_name(metric),
                       diff->kind != TK_DIFF_OF_SAMPLES ? tk_metric_suffix(metric) : "");
        if (has_metric(diff, metric))
            figures = tk_json_set(figures, key,
                                  figure(diff, row, tk_row_median(diff, row, side, metric)));
    }
    return figures;
}

static json_t *side_runs(const tk_diff *diff, const tk_diff_row *row, size_t side)
{
    double *by_run = diff->sides[side].scratch.items;
    for (size_t run = 0; run < tk_diff_runs(diff, side); run++)
        by_run[run] = NAN;
    for (const tk_run_figures *run = row->sides[side].latest; run; run = run->earlier)
        by_run[run->run] = run->values[tk_row_figure(diff, row)];
    json_t *values = json_array();
    for (size_t run = 0; run < tk_diff_runs(diff, side); run++)
        values = tk_json_append(values, figure(diff, row, by_run[run]));
    const tk_spread *spread = &row->spreads[side];
    return json_pack("{so so sI so}", "median", figure(diff, row, spread->median), "spread",
                     figure(diff, row, tk_standard_deviation(spread)), "outliers",
                     (json_int_t)spread->outliers, "values", values);
}

static json_t *limit_object(const tk_limit *limit)
{
    static const char *const units[] = {"percent", "ns", "amount"};
    return limit ? json_pack("{so}", units[limit->kind], tk_json_real(limit->growth)) : json_null();
}

static json_t *change_of(const tk_diff *diff, const tk_diff_row *row)
{
    if (row->is_counter || tk_diff_has_margins(diff))
        return figure(diff, row, tk_row_change(row));
    /* Exact also beyond the 104 days that a double holds to the nanosecond. */
    return json_integer(tracekit_group_metric(only_group(diff, row, TK_AFTER), diff->metric) -
                        tracekit_group_metric(only_group(diff, row, TK_BEFORE), diff->metric));
}

static json_t *row_figures(const tk_diff *diff, const tk_diff_row *row)
{
    json_t *figures = json_pack("{so so ss? sb so}", "change", change_of(diff, row),
                                "change_percent", tk_json_real(tk_relative_change(row) * 100),
                                "failure", tk_gate_fault_names[row->fault], "unsure",
                                row->is_unsure, "limit", limit_object(row->limit));
    for (size_t side = 0; side < TK_SIDES; side++)
        figures = tk_json_set(figures, side_names[side], side_figures(diff, row, side));
    if (!tk_diff_has_margins(diff))
        return figures;
    return tk_json_join(figures,
                        json_pack("{so s{so so}}", "margin", figure(diff, row, row->margin), "runs",
                                  side_names[TK_BEFORE], side_runs(diff, row, TK_BEFORE),
                                  side_names[TK_AFTER], side_runs(diff, row, TK_AFTER)));
}

static json_t *group_row(const void *context, size_t index)
{
    const tk_diff *diff = context;
    const tk_diff_row *row = diff->parts[TRACEKIT_DIFF_GROUPS].order.items[index];
    tk_group group = {.key = row->key, .key_count = row->key_count};
    return tk_json_join(tk_json_group_key(diff->keys, &group), row_figures(diff, row));
}

static json_t *series_row(const void *context, size_t index)
{
    const tk_diff *diff = context;
    const tk_diff_row *row = diff->parts[TRACEKIT_DIFF_COUNTERS].order.items[index];
    return tk_json_join(tk_json_series_key(&(tk_series){.key = row->key}), row_figures(diff, row));
}

static json_t *gate_object(const tk_diff *diff)
{
    if (!tk_diff_gates(diff))
        return json_null();
    json_t *failures = json_object();
    for (size_t fault = 0; fault < TK_GATE_OK; fault++)
        failures = tk_json_set(failures, tk_gate_fault_names[fault],
                               json_integer((json_int_t)diff->faults[fault]));
    return json_pack("{sb so sI sb so sI}", "passed", tk_gate_passed(diff), "fail_above_percent",
                     tk_json_real(diff->has_fail_above ? diff->fail_above.growth : NAN), "noise_ns",
                     (json_int_t)diff->noise, "allow_missing", diff->allow_missing, "failures",
                     failures, "unsure", (json_int_t)diff->unsure);
}

static json_t *method_object(const tk_diff *diff)
{
    if (!tk_diff_has_margins(diff))
        return json_null();
    return json_pack("{ss sf sI so}", "test",
                     tk_diff_has_several_runs(diff) ? "moderated-t" : "poisson", "false_alarm_rate",
                     TK_FALSE_ALARM_RATE, "rows", (json_int_t)diff->tested, "sensitivity_percent",
                     tk_json_real(diff->sensitivity * 100));
}

static json_t *side_summary(const tk_diff *diff, size_t side)
{
    const tk_stats *sums = &diff->sides[side].sums;
    json_t *summary = tk_json_set(tk_json_stats_summary(sums), "runs",
                                  json_integer((json_int_t)tk_diff_runs(diff, side)));
    if (diff->kind == TK_DIFF_OF_SPANS)
        return summary;
    return tk_json_set(summary, "samples", json_integer((json_int_t)diff->sides[side].samples));
}

void tk_diff_write_json(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page)
{
    json_t *head = json_pack(
        "{so ss ss ss sf sI so so so so}", "by", tk_json_keys(diff->keys), "metric",
        tracekit_metric_name(diff->metric), "counter_figure",
        tk_counter_figure_names[diff->counter_figure], "sort", tracekit_metric_name(diff->order),
        "percentile_error", TK_PERCENTILE_ERROR, "group_count",
        (json_int_t)diff->parts[TRACEKIT_DIFF_GROUPS].order.count, side_names[TK_BEFORE],
        side_summary(diff, TK_BEFORE), side_names[TK_AFTER], side_summary(diff, TK_AFTER), "method",
        method_object(diff), "gate", gate_object(diff));
    tk_json_rows arrays[] = {{"groups", rows[TRACEKIT_DIFF_GROUPS], group_row, diff},
                             {"counters", rows[TRACEKIT_DIFF_COUNTERS], series_row, diff}};
    tk_write_json(page, head, arrays, TK_COUNT(arrays));
}
