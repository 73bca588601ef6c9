#include "analysis/diff/diff.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/diff/words.h"
#include "analysis/stats/write_flame.h"

enum {
    DEFAULT_NOISE = 1000000,
    DEFAULT_BUDGET_MIB = 1024
};

const char *const tk_counter_figure_names[TK_COUNTER_FIGURES] = {"samples",   "min", "mean",
                                                                 "time_mean", "max", "last"};

tracekit_diff *tracekit_diff_new_empty(void)
{
    tk_diff *diff = calloc(1, sizeof *diff);
    if (!diff)
        return NULL;
    diff->counter_figure = TRACEKIT_COUNTER_MAX;
    diff->noise = DEFAULT_NOISE;
    diff->budget =
        (tk_budget){TK_MIB(DEFAULT_BUDGET_MIB), .error = &diff->error, .file = "the diff"};
    diff->arena.budget = &diff->budget;
    for (size_t part = 0; part < TK_DIFF_PARTS; part++) {
        diff->parts[part].by_key = TK_MAP_OF(tk_diff_row);
        diff->parts[part].by_key.arena.budget = &diff->budget;
    }
    tk_flame_init(&diff->flame, &diff->budget);
    return diff;
}

tracekit_diff *tracekit_diff_new(const tracekit_stats *before, const tracekit_stats *after)
{
    tk_diff *diff = tracekit_diff_new_empty();
    if (diff && tk_diff_add_run(diff, TK_BEFORE, before) == TRACEKIT_OK)
        tk_diff_add_run(diff, TK_AFTER, after);
    return diff;
}

/* Whether a setter may go ahead. */
static bool accepts(tk_diff *diff, bool valid, const char *message)
{
    if (!diff)
        return false;
    if (!valid)
        tk_fail(&diff->error, TRACEKIT_ERROR_USAGE, "%s", message);
    diff->evaluated = false;
    return valid;
}

void tracekit_diff_set_metric(tracekit_diff *diff, tracekit_metric metric)
{
    if (accepts(diff, tracekit_metric_name(metric), "there is no such metric"))
        diff->metric = metric;
}

void tracekit_diff_set_sort(tracekit_diff *diff, tracekit_metric metric)
{
    if (accepts(diff, tracekit_metric_name(metric), "there is no such metric")) {
        diff->order = metric;
        diff->has_order = true;
    }
}

void tracekit_diff_set_fail_above(tracekit_diff *diff, double percent)
{
    if (accepts(diff, isfinite(percent) && percent >= 0, "the gate needs a percentage from 0 up")) {
        diff->fail_above = (tk_limit){.kind = TRACEKIT_LIMIT_PERCENT, .growth = percent};
        diff->has_fail_above = true;
    }
}

void tracekit_diff_set_gate_counters(tracekit_diff *diff, bool gate)
{
    if (accepts(diff, true, ""))
        diff->gates_counters = gate;
}

void tracekit_diff_set_counter_figure(tracekit_diff *diff, tracekit_counter_figure figure)
{
    if (accepts(diff, (unsigned)figure < TK_COUNTER_FIGURES, "counters have no such figure"))
        diff->counter_figure = figure;
}

void tracekit_diff_add_limit(tracekit_diff *diff, const char *glob, tracekit_limit_kind kind,
                             double growth)
{
    bool valid = glob && (unsigned)kind <= TRACEKIT_LIMIT_OFF && isfinite(growth) && growth >= 0;
    if (!accepts(diff, valid, "a limit needs a glob, a kind, and a growth from 0 up"))
        return;
    tk_limit limit = {tk_arena_copy_text(&diff->arena, glob), kind, growth, false};
    if (diff->arena.failed || !TK_PUSH(diff->limits, limit))
        tk_fail_memory(&diff->error);
}

void tracekit_diff_set_noise(tracekit_diff *diff, int64_t nanoseconds)
{
    if (accepts(diff, nanoseconds >= 0, "the noise cannot be negative"))
        diff->noise = nanoseconds;
}

void tracekit_diff_set_allow_missing(tracekit_diff *diff, bool allow)
{
    if (accepts(diff, true, ""))
        diff->allow_missing = allow;
}

bool tracekit_diff_passed(tracekit_diff *diff)
{
    return tk_diff_evaluate(diff) == TRACEKIT_OK && tk_gate_passed(diff);
}

double tracekit_diff_sensitivity(tracekit_diff *diff)
{
    return tk_diff_evaluate(diff) == TRACEKIT_OK ? diff->sensitivity * 100 : INFINITY;
}

size_t tracekit_diff_row_count(const tracekit_diff *diff, tracekit_diff_part part)
{
    bool valid = !tracekit_diff_status(diff) && (unsigned)part < TK_DIFF_PARTS;
    return valid ? diff->parts[part].order.count : 0;
}

const tracekit_diff_row *tracekit_diff_row_at(tracekit_diff *diff, tracekit_diff_part part,
                                              size_t index)
{
    if (tk_diff_evaluate(diff) != TRACEKIT_OK || index >= tracekit_diff_row_count(diff, part))
        return NULL;
    return diff->parts[part].order.items[index];
}

tracekit_string tracekit_diff_row_key(const tracekit_diff_row *row, size_t index)
{
    tk_str value =
        row && index < row->key_count ? tk_key_part(row->key, row->key_count, index) : TK_STR("");
    return (tracekit_string){value.data, value.size};
}

size_t tracekit_diff_row_runs(const tracekit_diff_row *row, tracekit_diff_side side)
{
    return row && (unsigned)side < TK_SIDES ? row->sides[side].runs : 0;
}

double tracekit_diff_row_median(const tracekit_diff_row *row, tracekit_diff_side side)
{
    return tracekit_diff_row_runs(row, side) ? row->spreads[side].median : 0;
}

double tracekit_diff_row_spread(const tracekit_diff_row *row, tracekit_diff_side side)
{
    return tracekit_diff_row_runs(row, side) ? tk_standard_deviation(&row->spreads[side]) : 0;
}

const char *tracekit_diff_row_failure(const tracekit_diff_row *row)
{
    return row ? tk_gate_fault_names[row->fault] : NULL;
}

bool tracekit_diff_row_is_unsure(const tracekit_diff_row *row)
{
    return row && row->is_unsure;
}

/*
 * Moves the failures up to the rows that are shown, with at most as many unsure rows as the top.
 * Returns the new number.
 */
static size_t choose_rows(tk_diff *diff, tracekit_diff_part part, const tk_layout *layout)
{
    tk_diff_row **rows = diff->parts[part].order.items;
    size_t count = diff->parts[part].order.count;
    if (part == TRACEKIT_DIFF_COUNTERS && layout->format == TRACEKIT_LAYOUT_JSON)
        return count;
    size_t shown = tk_rows_shown(layout, count);
    for (size_t at = shown, unsure = 0; at < count; at++) {
        tk_diff_row *row = rows[at];
        if (row->fault != TK_GATE_OK || (row->is_unsure && unsure++ < layout->top)) {
            rows[at] = rows[shown];
            rows[shown++] = row;
            diff->evaluated = false;
        }
    }
    return shown;
}

static void write_flame(const tk_diff *diff, tk_page *page)
{
    if (diff->lacks_stacks) {
        tk_fail(page->error, TRACEKIT_ERROR_USAGE,
                "a flame graph needs tracekit_stats_set_keep_stacks for each run");
        return;
    }
    tk_add_diff_summary(&page->words, diff, "total", page);
    tk_add_unstacked_async(&page->words, diff->unstacked_async);
    if (tk_diff_gates(diff)) {
        tk_buffer_add_byte(&page->words, ' ');
        tk_add_gate_result(&page->words, diff, page);
    }
    tk_flame_style style = {"Flame graph of the change",
                            tk_diff_is_time(diff, TRACEKIT_METRIC_TOTAL),
                            {tk_diff_runs(diff, TK_BEFORE), tk_diff_runs(diff, TK_AFTER)}};
    tk_flame_write(&diff->flame, &style, page);
}

tracekit_status tracekit_diff_write(tracekit_diff *diff, const tracekit_layout *layout,
                                    tracekit_write_callback write, void *context)
{
    TK_TRY(tk_diff_evaluate(diff));
    tk_page page = tk_page_open(layout, write, context, &diff->error);
    size_t rows[TK_DIFF_PARTS];
    for (size_t part = 0; part < TK_DIFF_PARTS; part++)
        rows[part] = choose_rows(diff, (tracekit_diff_part)part, &page.layout);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_diff_write_table(diff, rows, &page);
    else if (format == TRACEKIT_LAYOUT_JSON)
        tk_diff_write_json(diff, rows, &page);
    else if (format == TRACEKIT_LAYOUT_SVG)
        write_flame(diff, &page);
    else if (format == TRACEKIT_LAYOUT_JUNIT && tk_diff_gates(diff))
        tk_diff_write_junit(diff, rows, &page);
    else
        tk_page_refuse_format(&page,
                              format == TRACEKIT_LAYOUT_JUNIT ? "a diff without a gate" : "a diff");
    return tk_page_close(&page);
}

tracekit_status tracekit_diff_status(const tracekit_diff *diff)
{
    return diff ? diff->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_diff_message(const tracekit_diff *diff)
{
    return diff ? diff->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_diff_free(tracekit_diff *diff)
{
    if (!diff)
        return;
    for (tk_diff_side *side = diff->sides; side < diff->sides + TK_SIDES; side++) {
        free(side->runs.items);
        free(side->scratch.items);
        free(side->sums.inputs.items);
        tracekit_stats_free(side->owned);
    }
    for (size_t part = 0; part < TK_DIFF_PARTS; part++) {
        tk_map_free(&diff->parts[part].by_key);
        free(diff->parts[part].order.items);
    }
    tk_flame_free(&diff->flame);
    tk_arena_free(&diff->arena);
    free(diff->limits.items);
    free(diff);
}
