/* The diff as text and Markdown. */
#include "analysis/diff/words.h"
#include "report/figures.h"
#include "report/table.h"

/* The column of another metric, which holds both sides, has that metric as its id. */
enum {
    FIRST_MEDIAN = TK_METRIC_COUNT,
    FIRST_SPREAD = FIRST_MEDIAN + TK_SIDES,
    FIRST_RANGE = FIRST_SPREAD + TK_SIDES,
    CHANGE = FIRST_RANGE + TK_SIDES,
    RELATIVE_CHANGE,
    MARGIN,
    LIMIT,
    RUNS,
    BAR,
    GATE,
    COUNTER,
    FIRST_KEY
};

typedef struct listing {
    const tk_diff *diff;
    tk_diff_row *const *rows;
} listing;

static tk_style style_of_change(const tk_diff *diff, const tk_diff_row *row)
{
    if (!tk_row_has_changed(diff, row))
        return TK_STYLE_PLAIN;
    if (tk_row_change(row) > 0)
        return TK_STYLE_WORSE;
    return row->sides[TK_AFTER].runs ? TK_STYLE_BETTER : TK_STYLE_PLAIN;
}

static void fill_side(const tk_diff *diff, const tk_diff_row *row, int id, tk_buffer *text)
{
    size_t side = (size_t)(id - FIRST_MEDIAN) % TK_SIDES;
    if (id < FIRST_SPREAD || (id >= FIRST_RANGE && !row->sides[side].runs)) {
        tk_add_row_median(text, diff, row, side, tk_row_figure(diff, row));
    } else if (id >= FIRST_RANGE) {
        tk_add_row_median(text, diff, row, side, TRACEKIT_COUNTER_MIN);
        tk_buffer_add_text(text, " to ");
        tk_add_row_median(text, diff, row, side, TRACEKIT_COUNTER_MAX);
    } else if (row->sides[side].runs && row->spreads[side].count > 1) {
        tk_add_share_of_median(text, diff, row, side, tk_standard_deviation(&row->spreads[side]));
    }
}

/* Only where there is something to say: some runs lack the row, or are outliers. */
static void add_runs(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row)
{
    size_t runs[TK_SIDES];
    bool is_partial = false;
    for (size_t side = 0; side < TK_SIDES; side++) {
        runs[side] =
            row->sides[side].runs - TK_MIN(row->spreads[side].outliers, row->sides[side].runs);
        is_partial |= row->sides[side].runs && runs[side] < tk_diff_runs(diff, side);
    }
    if (is_partial)
        tk_buffer_printf(text, "%zu -> %zu", runs[TK_BEFORE], runs[TK_AFTER]);
}

static void fill_cell(const void *context, size_t index, int id, tk_cell *cell)
{
    const listing *list = context;
    const tk_diff *diff = list->diff;
    const tk_diff_row *row = list->rows[index];
    if (id < FIRST_MEDIAN) {
        tk_add_row_median(&cell->text, diff, row, TK_BEFORE, (tk_figure)id);
        tk_buffer_add_text(&cell->text, " -> ");
        tk_add_row_median(&cell->text, diff, row, TK_AFTER, (tk_figure)id);
    } else if (id < CHANGE) {
        fill_side(diff, row, id, &cell->text);
    } else if (id == CHANGE) {
        tk_add_row_change(&cell->text, diff, row);
        cell->style = style_of_change(diff, row);
    } else if (id == RELATIVE_CHANGE) {
        tk_add_relative_change(&cell->text, row);
        cell->style = style_of_change(diff, row);
    } else if (id == MARGIN && !tk_row_is_missing(diff, row)) {
        tk_add_share_of_median(&cell->text, diff, row, TK_BEFORE, row->margin);
    } else if (id == LIMIT && row->limit) {
        tk_add_limit(&cell->text, row->limit);
    } else if (id == RUNS) {
        add_runs(&cell->text, diff, row);
    } else if (id == BAR && row->weight > 0) {
        cell->share = row->weight / list->rows[0]->weight;
    } else if (id == GATE) {
        tk_buffer_add_text(&cell->text, row->fault != TK_GATE_OK ? "FAIL"
                                        : row->is_unsure         ? "unsure"
                                                                 : "");
        cell->style = row->is_unsure ? TK_STYLE_PLAIN : TK_STYLE_FAILURE;
    } else if (id == COUNTER) {
        tk_add_series_label(&cell->text, &(tk_series){.key = row->key});
    } else if (id >= FIRST_KEY) {
        tk_add_name(&cell->text, tk_key_part(row->key, row->key_count, (size_t)(id - FIRST_KEY)));
    }
}

static void add_change_columns(tk_table *table, const tk_diff *diff)
{
    tk_table_add(table, "gate", TK_COLUMN_WORD, GATE, 0);
    for (int side = 0; side < TK_SIDES; side++) {
        tk_table_add(table, side ? "after" : "before", TK_COLUMN_FIGURE, FIRST_MEDIAN + side, 1);
        if (tk_diff_has_several_runs(diff))
            tk_table_add(table, "spread", TK_COLUMN_FIGURE, FIRST_SPREAD + side, 1);
    }
    tk_table_add(table, "change", TK_COLUMN_FIGURE, CHANGE, 0);
    tk_table_add(table, "%", TK_COLUMN_FIGURE, RELATIVE_CHANGE, 0);
    if (tk_diff_has_margins(diff))
        tk_table_add(table, "margin", TK_COLUMN_FIGURE, MARGIN, 2);
    if (diff->limits.count)
        tk_table_add(table, "limit", TK_COLUMN_FIGURE, LIMIT, 2);
    if (tk_diff_has_several_runs(diff))
        tk_table_add(table, "runs", TK_COLUMN_FIGURE, RUNS, 3);
}

static void add_group_columns(tk_table *table, const tk_diff *diff)
{
    static const unsigned spare[TK_METRIC_COUNT] = {
        [TRACEKIT_METRIC_COUNT] = 2, [TRACEKIT_METRIC_TOTAL] = 4, [TRACEKIT_METRIC_SELF] = 5,
        [TRACEKIT_METRIC_MEAN] = 6,  [TRACEKIT_METRIC_MAX] = 7,   [TRACEKIT_METRIC_P99] = 8,
        [TRACEKIT_METRIC_P50] = 9};
    add_change_columns(table, diff);
    tk_table_add(table, "", TK_COLUMN_BAR, BAR, 3);
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++) {
        bool is_wanted =
            diff->kind == TK_DIFF_OF_SPANS ? spare[metric] : tk_is_profile_metric(metric);
        is_wanted &= !tk_diff_has_several_runs(diff);
        if (metric != diff->metric && (is_wanted || metric == diff->order))
            tk_table_add(table, tracekit_metric_name(metric), TK_COLUMN_FIGURE, (int)metric,
                         metric == diff->order ? 0 : spare[metric]);
    }
    for (size_t at = 0; at < diff->keys->count; at++)
        tk_table_add(table, diff->keys->items[at].title, TK_COLUMN_NAME, FIRST_KEY + (int)at, 0);
}

static void add_counter_columns(tk_table *table, const tk_diff *diff)
{
    static const char *const titles[TK_COUNTER_FIGURES] = {
        "samples of counter",   "min of counter", "mean of counter",
        "time mean of counter", "max of counter", "last of counter"};
    if (diff->gates_counters || diff->has_gated_counter || tk_diff_has_several_runs(diff)) {
        add_change_columns(table, diff);
        tk_table_add(table, titles[diff->counter_figure], TK_COLUMN_NAME, COUNTER, 0);
    } else {
        tk_table_add(table, "range before", TK_COLUMN_FIGURE, FIRST_RANGE + TK_BEFORE, 0);
        tk_table_add(table, "range after", TK_COLUMN_FIGURE, FIRST_RANGE + TK_AFTER, 0);
        tk_table_add(table, "counter", TK_COLUMN_NAME, COUNTER, 0);
    }
}

void tk_diff_write_table(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page)
{
    tk_buffer *words = &page->words;
    tk_add_diff_summary(words, diff, tracekit_metric_name(diff->metric), page);
    if (diff->kind == TK_DIFF_OF_SPANS) {
        tk_buffer_add_text(words, " Percentiles are within ");
        tk_add_percent(words, TK_PERCENTILE_ERROR);
        tk_buffer_add_byte(words, '.');
    }
    tk_page_paragraph(page, TK_STYLE_PLAIN, "");
    for (size_t part = 0; part < TK_DIFF_PARTS; part++) {
        if (rows[part] == 0)
            continue;
        listing list = {diff, diff->parts[part].order.items};
        tk_table table = {.row_count = rows[part], .fill = fill_cell, .context = &list};
        (part == TRACEKIT_DIFF_GROUPS ? add_group_columns : add_counter_columns)(&table, diff);
        tk_page_end_line(page);
        tk_table_write(&table, page);
        tk_write_rows_left(page, rows[part], diff->parts[part].order.count);
    }
    if (tk_diff_has_margins(diff)) {
        tk_page_end_line(page);
        tk_add_diff_method(words, diff);
        tk_page_paragraph(page, TK_STYLE_PLAIN, "");
    }
    if (tk_diff_gates(diff)) {
        tk_page_end_line(page);
        tk_add_gate_result(words, diff, page);
        tk_page_paragraph(page, tk_gate_passed(diff) ? TK_STYLE_BETTER : TK_STYLE_FAILURE, "");
    }
}
