/* The diff as text and Markdown. */
#include <math.h>

#include "analysis/diff/diff.h"
#include "report/figures.h"
#include "report/table.h"

/* The column of another metric, which holds both runs, has that metric as its id. */
enum {
    FIRST_RUN = TK_METRIC_COUNT,
    CHANGE = FIRST_RUN + TK_RUNS,
    RELATIVE_CHANGE,
    BAR,
    GATE,
    FIRST_KEY
};

static void add_figure(tk_buffer *text, const tk_group *group, tracekit_metric metric)
{
    if (group)
        tk_add_metric(text, metric, tracekit_group_metric(group, metric));
    else
        tk_buffer_add_byte(text, '-');
}

static void add_change(tk_buffer *text, const tk_diff *diff, const tk_group_pair *pair, int id)
{
    double relative = tk_relative_change(diff, pair);
    if (id == RELATIVE_CHANGE && !(pair->runs[TK_BEFORE] && pair->runs[TK_AFTER])) {
        tk_buffer_add_text(text, pair->runs[TK_BEFORE] ? "gone" : "new");
    } else if (id == CHANGE || isfinite(relative)) {
        tk_buffer_add_text(text, pair->change > 0 ? "+" : pair->change < 0 ? "-" : "");
        if (id == CHANGE)
            tk_add_metric(text, diff->metric, pair->change < 0 ? -pair->change : pair->change);
        else
            tk_add_percent(text, relative);
    }
}

static tk_style style_of_change(const tk_diff *diff, const tk_group_pair *pair)
{
    if (pair->change == 0 || !tk_is_above_noise(diff, pair))
        return TK_STYLE_PLAIN;
    if (pair->change > 0)
        return TK_STYLE_WORSE;
    return pair->runs[TK_AFTER] ? TK_STYLE_BETTER : TK_STYLE_PLAIN;
}

static void fill_pair(const void *context, size_t row, int id, tk_cell *cell)
{
    const tk_diff *diff = context;
    const tk_group_pair *pair = &diff->pairs.items[row];
    if (id < FIRST_RUN) {
        add_figure(&cell->text, pair->runs[TK_BEFORE], (tracekit_metric)id);
        tk_buffer_add_text(&cell->text, " -> ");
        add_figure(&cell->text, pair->runs[TK_AFTER], (tracekit_metric)id);
    } else if (id < CHANGE) {
        add_figure(&cell->text, pair->runs[id - FIRST_RUN], diff->metric);
    } else if (id < BAR) {
        add_change(&cell->text, diff, pair, id);
        cell->style = style_of_change(diff, pair);
    } else if (id == BAR) {
        cell->share = tk_fraction(pair->weight, diff->pairs.items[0].weight);
    } else if (id == GATE) {
        tk_buffer_add_text(&cell->text, pair->fault == TK_GATE_OK ? "" : "FAIL");
        cell->style = TK_STYLE_FAILURE;
    } else {
        tk_add_name(&cell->text, tk_group_value(tk_either_group(pair), (size_t)(id - FIRST_KEY)));
    }
}

static void write_pairs(const tk_diff *diff, size_t rows, tk_page *page)
{
    static const unsigned spare[TK_METRIC_COUNT] = {
        [TRACEKIT_METRIC_COUNT] = 2, [TRACEKIT_METRIC_TOTAL] = 4, [TRACEKIT_METRIC_SELF] = 5,
        [TRACEKIT_METRIC_MEAN] = 6,  [TRACEKIT_METRIC_MAX] = 7,   [TRACEKIT_METRIC_P99] = 8,
        [TRACEKIT_METRIC_P50] = 9};
    tk_table table = {.row_count = rows, .fill = fill_pair, .context = diff};
    tk_table_add(&table, "gate", TK_COLUMN_WORD, GATE, 0);
    tk_table_add(&table, "before", TK_COLUMN_FIGURE, FIRST_RUN + TK_BEFORE, 1);
    tk_table_add(&table, "after", TK_COLUMN_FIGURE, FIRST_RUN + TK_AFTER, 1);
    tk_table_add(&table, "change", TK_COLUMN_FIGURE, CHANGE, 0);
    tk_table_add(&table, "%", TK_COLUMN_FIGURE, RELATIVE_CHANGE, 0);
    tk_table_add(&table, "", TK_COLUMN_BAR, BAR, 3);
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++) {
        if (metric != diff->metric && (spare[metric] || metric == diff->order))
            tk_table_add(&table, tracekit_metric_name(metric), TK_COLUMN_FIGURE, (int)metric,
                         metric == diff->order ? 0 : spare[metric]);
    }
    const tk_keys *keys = &diff->runs[TK_BEFORE]->keys;
    for (size_t at = 0; at < keys->count; at++)
        tk_table_add(&table, keys->items[at].title, TK_COLUMN_NAME, FIRST_KEY + (int)at, 0);
    tk_page_end_line(page);
    tk_table_write(&table, page);
    tk_write_rows_left(page, rows, diff->pairs.count);
}

static void fill_series(const void *context, size_t row, int id, tk_cell *cell)
{
    const tk_series_pair *pair = (const tk_series_pair *)context + row;
    if (id == TK_RUNS) {
        tk_add_series_label(&cell->text, tk_either_series(pair));
    } else if (pair->runs[id]) {
        tk_add_short_real(&cell->text, pair->runs[id]->min);
        tk_buffer_add_text(&cell->text, " to ");
        tk_add_short_real(&cell->text, pair->runs[id]->max);
    } else {
        tk_buffer_add_byte(&cell->text, '-');
    }
}

static void write_series(const tk_diff *diff, tk_page *page)
{
    tk_table table = {.columns = {{"range before", TK_COLUMN_FIGURE, TK_BEFORE, 0},
                                  {"range after", TK_COLUMN_FIGURE, TK_AFTER, 0},
                                  {"counter", TK_COLUMN_NAME, TK_RUNS, 0}},
                      .column_count = 3,
                      .row_count = tk_rows_shown(&page->layout, diff->series.count),
                      .fill = fill_series,
                      .context = diff->series.items};
    tk_page_end_line(page);
    tk_table_write(&table, page);
    tk_write_rows_left(page, table.row_count, diff->series.count);
}

static void add_summary(tk_buffer *words, const tk_diff *diff, const tk_page *page)
{
    tk_buffer_printf(words, "Change in %s", tracekit_metric_name(diff->metric));
    for (size_t run = 0; run < TK_RUNS; run++) {
        tk_buffer_add_text(words, run == TK_BEFORE ? " from " : " to ");
        tk_add_stats_inputs(words, diff->runs[run], page);
        tk_buffer_add_text(words, " (");
        tk_add_counted(words, diff->runs[run]->spans, "span", "spans");
        if (diff->runs[run]->unfinished) {
            tk_buffer_add_text(words, ", ");
            tk_add_count(words, diff->runs[run]->unfinished);
            tk_buffer_add_text(words, " unfinished");
        }
        tk_buffer_add_byte(words, ')');
    }
    tk_buffer_add_byte(words, '.');
    tk_add_stats_omissions(words, diff->runs[TK_BEFORE], "Left out before");
    tk_add_stats_omissions(words, diff->runs[TK_AFTER], "Left out after");
    tk_buffer_add_text(words, " Percentiles are within ");
    tk_add_percent(words, TK_PERCENTILE_ERROR);
    tk_buffer_add_byte(words, '.');
}

static void add_growth(tk_buffer *words, const tk_diff *diff)
{
    tk_buffer_printf(words, " grew in %s by more than ", tracekit_metric_name(diff->metric));
    tk_add_short_real(words, diff->fail_above);
    tk_buffer_add_text(words, tk_metric_is_sum(diff->metric) ? "% and " : "%, with a total above ");
    tk_add_time(words, diff->noise);
}

static void add_fault(tk_buffer *words, const tk_diff *diff, tk_gate_fault fault)
{
    size_t count = diff->faults[fault];
    if (fault == TK_GATE_NO_MATCH) {
        tk_buffer_add_text(words, "the runs have no group in common");
    } else if (fault == TK_GATE_CUT || fault == TK_GATE_DAMAGED) {
        tk_add_counted(words, count, "input is", "inputs are");
        tk_buffer_add_text(words, fault == TK_GATE_CUT ? " cut short" : " damaged");
    } else if (fault == TK_GATE_INVALID_SPANS || fault == TK_GATE_LOST_EVENTS) {
        tk_add_counted(words, count, "input has", "inputs have");
        tk_buffer_add_text(words, fault == TK_GATE_LOST_EVENTS
                                      ? " lost events"
                                      : " spans without a valid time or length");
    } else {
        tk_add_counted(words, count, "group", "groups");
        if (fault == TK_GATE_GREW)
            add_growth(words, diff);
        else if (fault == TK_GATE_UNFINISHED)
            tk_buffer_add_text(words, " did not finish, as if the run was killed");
        else
            tk_buffer_add_text(words, fault == TK_GATE_VANISHED ? " vanished" : " appeared");
    }
}

static void add_gate_result(tk_buffer *words, const tk_diff *diff)
{
    if (tk_gate_passed(diff)) {
        tk_buffer_add_text(words, "Passed: no group");
        add_growth(words, diff);
    }
    const char *separator = "Failed: ";
    for (tk_gate_fault fault = 0; fault < TK_GATE_OK; fault++) {
        if (diff->faults[fault]) {
            tk_buffer_add_text(words, separator);
            add_fault(words, diff, fault);
            separator = "; ";
        }
    }
    tk_buffer_add_byte(words, '.');
    if (diff->faults[TK_GATE_VANISHED] || diff->faults[TK_GATE_APPEARED])
        tk_buffer_add_text(words, " If groups are meant to come and go, give --allow-missing.");
}

void tk_diff_write_table(const tk_diff *diff, size_t rows, tk_page *page)
{
    tk_buffer *words = &page->words;
    add_summary(words, diff, page);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "");
    if (rows)
        write_pairs(diff, rows, page);
    if (diff->series.count)
        write_series(diff, page);
    if (diff->gates) {
        tk_page_end_line(page);
        add_gate_result(words, diff);
        tk_page_paragraph(page, tk_gate_passed(diff) ? TK_STYLE_BETTER : TK_STYLE_FAILURE, "");
    }
}
