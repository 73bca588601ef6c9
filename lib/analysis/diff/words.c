#include "analysis/diff/words.h"

#include <math.h>

#include "report/figures.h"
#include "report/table.h"

static void add_row_value(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row,
                          tk_figure figure, double value)
{
    if (!row->is_counter && tk_diff_is_time(diff, figure))
        tk_add_length(text, tk_round_clamped(value));
    else
        tk_add_short_real(text, value);
}

void tk_add_row_median(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row, size_t side,
                       tk_figure figure)
{
    if (row->sides[side].runs)
        add_row_value(text, diff, row, figure, tk_row_median(diff, row, side, figure));
    else
        tk_buffer_add_byte(text, '-');
}

static void add_sign(tk_buffer *text, double value)
{
    tk_buffer_add_text(text, value > 0 ? "+" : value < 0 ? "-" : "");
}

void tk_add_row_change(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row)
{
    add_sign(text, tk_row_change(row));
    add_row_value(text, diff, row, tk_row_figure(diff, row), fabs(tk_row_change(row)));
}

void tk_add_relative_change(tk_buffer *text, const tk_diff_row *row)
{
    double relative = tk_relative_change(row);
    if (!row->sides[TK_BEFORE].runs || !row->sides[TK_AFTER].runs) {
        tk_buffer_add_text(text, row->sides[TK_BEFORE].runs ? "gone" : "new");
    } else if (isfinite(relative)) {
        add_sign(text, relative);
        tk_add_percent(text, relative);
    }
}

void tk_add_share_of_median(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row,
                            size_t side, double amount)
{
    if (!isfinite(amount))
        tk_buffer_add_text(text, "any");
    else if (row->spreads[side].median != 0)
        tk_add_percent(text, amount / row->spreads[side].median);
    else
        add_row_value(text, diff, row, tk_row_figure(diff, row), amount);
}

void tk_add_limit(tk_buffer *text, const tk_limit *limit)
{
    if (limit->kind == TRACEKIT_LIMIT_NANOSECONDS)
        tk_add_time(text, tk_round_clamped(limit->growth));
    else
        tk_add_short_real(text, limit->growth);
    tk_buffer_add_text(text, limit->kind == TRACEKIT_LIMIT_PERCENT ? "%" : "");
}

static void add_side(tk_buffer *words, const tk_diff *diff, size_t side, const tk_page *page)
{
    const tk_stats *sums = &diff->sides[side].sums;
    if (tk_diff_runs(diff, side) > 1)
        tk_add_counted(words, tk_diff_runs(diff, side), "run", "runs");
    else
        tk_add_stats_inputs(words, sums, page);
    tk_buffer_add_text(words, " (");
    if (diff->kind == TK_DIFF_OF_SPANS)
        tk_add_counted(words, sums->spans, "span", "spans");
    else
        tk_add_counted(words, diff->sides[side].samples, "sample", "samples");
    if (sums->unfinished) {
        tk_buffer_add_text(words, ", ");
        tk_add_count(words, sums->unfinished);
        tk_buffer_add_text(words, " unfinished");
    }
    tk_buffer_add_byte(words, ')');
}

void tk_add_diff_summary(tk_buffer *words, const tk_diff *diff, const char *metric,
                         const tk_page *page)
{
    tk_buffer_printf(words, "Change in %s from ", metric);
    add_side(words, diff, TK_BEFORE, page);
    tk_buffer_add_text(words, " to ");
    add_side(words, diff, TK_AFTER, page);
    tk_buffer_add_byte(words, '.');
    tk_add_stats_omissions(words, &diff->sides[TK_BEFORE].sums, "Left out before");
    tk_add_stats_omissions(words, &diff->sides[TK_AFTER].sums, "Left out after");
}

void tk_add_diff_method(tk_buffer *words, const tk_diff *diff)
{
    if (tk_diff_has_several_runs(diff))
        tk_buffer_add_text(words, "Figures are medians, and the spread is the standard deviation "
                                  "without outliers. The margin is the growth that the spread "
                                  "explains: a one-sided moderated t-test at ");
    else
        tk_buffer_add_text(words, "The margin is the growth that the chance of sampling explains: "
                                  "a one-sided test at ");
    tk_add_short_real(words, TK_FALSE_ALARM_RATE * 100);
    tk_buffer_add_text(words, "%, divided among ");
    tk_add_counted(words, diff->tested, "row", "rows");
    tk_buffer_add_text(words, " (Bonferroni).");
    if (!isfinite(diff->sensitivity)) {
        tk_buffer_add_text(words, " These runs are too few to show growth.");
    } else if (diff->sensitivity > 0) {
        tk_buffer_add_text(words, " These runs typically show growth from ");
        tk_add_percent(words, diff->sensitivity);
        tk_buffer_add_text(words, " up.");
    }
}

static const char *noun_of(const tk_diff *diff)
{
    return diff->kind == TK_DIFF_OF_SPANS ? "group" : "function";
}

static void add_growth(tk_buffer *words, const tk_diff *diff, bool has_groups, bool has_counters)
{
    tk_buffer_add_text(words, " grew");
    if (has_groups != has_counters)
        tk_buffer_printf(words, " in %s",
                         has_groups ? tracekit_metric_name(diff->metric)
                                    : tk_counter_figure_names[diff->counter_figure]);
    tk_buffer_add_text(words, " by more than ");
    if (diff->limits.count)
        tk_buffer_add_text(words, "the limit");
    else
        tk_add_limit(words, &diff->fail_above);
    if (!diff->limits.count && !has_counters && diff->kind != TK_DIFF_OF_SAMPLES) {
        tk_buffer_add_text(words,
                           tk_metric_is_sum(diff->metric) ? " and " : ", with a total above ");
        tk_add_time(words, diff->noise);
    }
    tk_buffer_add_text(words, tk_diff_has_margins(diff) ? ", beyond the margin" : "");
}

static void add_row_fault(tk_buffer *words, const tk_diff *diff, tk_gate_fault fault)
{
    size_t counters = diff->counter_faults[fault];
    size_t groups = diff->faults[fault] - counters;
    if (groups) {
        tk_add_count(words, groups);
        tk_buffer_printf(words, " %s%s%s", noun_of(diff), groups == 1 ? "" : "s",
                         counters ? " and " : "");
    }
    if (counters)
        tk_add_counted(words, counters, "counter", "counters");
    if (fault == TK_GATE_GREW)
        add_growth(words, diff, groups, counters);
    else if (fault == TK_GATE_UNFINISHED)
        tk_buffer_add_text(words, " did not finish, as if the run was killed");
    else
        tk_buffer_printf(words, " %s", tk_gate_fault_names[fault]);
}

static void add_unused_limits(tk_buffer *words, const tk_diff *diff, const tk_page *page)
{
    const char *separator = "nothing has the name and unit of the limit for ";
    tk_buffer glob = {0};
    for (size_t at = 0; at < diff->limits.count; at++) {
        if (!tk_limit_is_unused(&diff->limits.items[at]))
            continue;
        tk_buffer_add_text(words, separator);
        separator = ", or of that for ";
        glob.size = 0;
        tk_add_name(&glob, tk_str_from(diff->limits.items[at].glob));
        if (page->layout.format == TRACEKIT_LAYOUT_MARKDOWN)
            tk_add_markdown_code(words, tk_buffer_str(&glob));
        else
            tk_buffer_printf(words, "'%.*s'", TK_STR_ARGS(tk_buffer_str(&glob)));
    }
    words->failed |= glob.failed;
    tk_buffer_free(&glob);
}

void tk_add_gate_fault(tk_buffer *words, const tk_diff *diff, tk_gate_fault fault,
                       const tk_page *page)
{
    size_t count = diff->faults[fault];
    if (fault == TK_GATE_NO_MATCH) {
        tk_buffer_printf(words,
                         tk_diff_has_several_runs(diff)
                             ? "a run has no %s in common with the other side"
                             : "the runs have no %s in common",
                         noun_of(diff));
    } else if (fault == TK_GATE_TOO_FEW_RUNS) {
        tk_buffer_add_text(words, "the runs are too few to tell even a doubling from noise");
    } else if (fault == TK_GATE_UNUSED_LIMIT) {
        add_unused_limits(words, diff, page);
    } else if (fault == TK_GATE_CUT || fault == TK_GATE_DAMAGED) {
        tk_add_counted(words, count, "input is", "inputs are");
        tk_buffer_add_text(words, fault == TK_GATE_CUT ? " cut short" : " damaged");
    } else if (fault == TK_GATE_INVALID_SPANS || fault == TK_GATE_LOST_EVENTS) {
        tk_add_counted(words, count, "input has", "inputs have");
        tk_buffer_add_text(words, fault == TK_GATE_LOST_EVENTS
                                      ? " lost events"
                                      : " spans without a valid time or length");
    } else {
        add_row_fault(words, diff, fault);
    }
}

void tk_add_gate_result(tk_buffer *words, const tk_diff *diff, const tk_page *page)
{
    if (tk_gate_passed(diff)) {
        bool has_counters = diff->has_gated_counter;
        tk_buffer_printf(words, "Passed: no %s%s", noun_of(diff),
                         has_counters ? " or counter" : "");
        add_growth(words, diff, true, has_counters);
    }
    const char *separator = "Failed: ";
    for (tk_gate_fault fault = 0; fault < TK_GATE_OK; fault++) {
        if (diff->faults[fault]) {
            tk_buffer_add_text(words, separator);
            tk_add_gate_fault(words, diff, fault, page);
            separator = "; ";
        }
    }
    tk_buffer_add_byte(words, '.');
    if (diff->faults[TK_GATE_VANISHED] || diff->faults[TK_GATE_APPEARED])
        tk_buffer_add_text(words, " If groups are meant to come and go, give --allow-missing.");
    if (diff->unsure) {
        tk_buffer_add_text(words, " Unsure: ");
        tk_add_counted(words, diff->unsure, "row", "rows");
        tk_buffer_add_text(words, " would fail, but noise could explain it; more runs would tell.");
    }
}
