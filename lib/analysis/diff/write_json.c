/* The diff for programs. */
#include "analysis/diff/diff.h"
#include "report/json.h"

static const char *const run_names[TK_RUNS] = {"before", "after"};

static const char *const fault_names[TK_GATE_SOUND + 1] = {
    [TK_GATE_GREW] = "grew",         [TK_GATE_VANISHED] = "vanished",
    [TK_GATE_APPEARED] = "appeared", [TK_GATE_UNFINISHED] = "unfinished",
    [TK_GATE_CUT] = "cut",           [TK_GATE_DAMAGED] = "damaged",
    [TK_GATE_NO_MATCH] = "no-match"};

/* Adds a member that is null, or else an object that the caller fills and closes. */
static bool open_object(tk_buffer *json, const char *key, bool present)
{
    tk_json_key(json, key);
    tk_buffer_add_text(json, present ? "{" : "null");
    return present;
}

static void add_pair(const void *context, size_t row, tk_buffer *json)
{
    const tk_diff *diff = context;
    const tk_group_pair *pair = &diff->pairs.items[row];
    tk_json_group_key(json, &diff->runs[TK_BEFORE]->keys, tk_either_group(pair));
    tk_json_int(json, "change", pair->change);
    tk_json_real(json, "change_percent", tk_relative_change(diff, pair) * 100);
    tk_json_word(json, "failure", fault_names[pair->fault]);
    for (size_t run = 0; run < TK_RUNS; run++) {
        if (open_object(json, run_names[run], pair->runs[run])) {
            tk_json_group_figures(json, pair->runs[run]);
            tk_buffer_add_byte(json, '}');
        }
    }
}

static void add_series(const void *context, size_t row, tk_buffer *json)
{
    const tk_series_pair *pair = (const tk_series_pair *)context + row;
    tk_json_series_key(json, tk_either_series(pair));
    for (size_t run = 0; run < TK_RUNS; run++) {
        if (open_object(json, run_names[run], pair->runs[run])) {
            tk_json_series_figures(json, pair->runs[run]);
            tk_buffer_add_byte(json, '}');
        }
    }
}

static void add_gate(tk_buffer *json, const tk_diff *diff)
{
    if (!open_object(json, "gate", diff->gates))
        return;
    tk_json_bool(json, "passed", tk_gate_holds(diff));
    tk_json_real(json, "fail_above_percent", diff->fail_above);
    tk_json_int(json, "noise_ns", diff->noise);
    tk_json_bool(json, "allow_missing", diff->allow_missing);
    open_object(json, "failures", true);
    for (size_t fault = 0; fault < TK_GATE_SOUND; fault++)
        tk_json_count(json, fault_names[fault], diff->faults[fault]);
    tk_buffer_add_text(json, "}}");
}

void tk_diff_write_json(const tk_diff *diff, size_t rows, tk_page *page)
{
    tk_buffer *json = &page->text;
    tk_buffer_add_byte(json, '{');
    tk_json_keys(json, &diff->runs[TK_BEFORE]->keys);
    tk_json_word(json, "metric", tracekit_metric_name(diff->metric));
    tk_json_word(json, "sort", tracekit_metric_name(diff->order));
    tk_json_real(json, "percentile_error", TK_PERCENTILE_ERROR);
    tk_json_count(json, "group_count", diff->pairs.count);
    for (size_t run = 0; run < TK_RUNS; run++) {
        tk_buffer_add_text(json, ",\n ");
        open_object(json, run_names[run], true);
        tk_json_stats_summary(json, diff->runs[run]);
        tk_buffer_add_byte(json, '}');
    }
    tk_buffer_add_text(json, ",\n ");
    add_gate(json, diff);
    tk_write_json_rows(page, "groups", rows, add_pair, diff);
    tk_write_json_rows(page, "counters", diff->series.count, add_series, diff->series.items);
    tk_buffer_add_text(json, "}\n");
}
