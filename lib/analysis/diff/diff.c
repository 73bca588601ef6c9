#include "analysis/diff/diff.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_NOISE = 1000000
};

static const tk_group *find_group(const tk_stats *stats, tk_str key)
{
    const tk_group *group = tk_map_find(&stats->groups, key);
    group = group ? tk_whole_group(group) : NULL;
    return group && group->lengths.count ? group : NULL;
}

static tracekit_status pair_groups(tk_diff *diff)
{
    for (size_t run = 0; run < TK_RUNS; run++) {
        for (size_t at = 0; at < diff->runs[run]->ranking.count; at++) {
            tk_str key = diff->runs[run]->ranking.items[at].group->key;
            tk_group_pair pair = {.runs = {find_group(diff->runs[TK_BEFORE], key),
                                           find_group(diff->runs[TK_AFTER], key)}};
            if (run == TK_AFTER && pair.runs[TK_BEFORE])
                diff->shared_groups++;
            else if (!TK_PUSH(diff->pairs, pair))
                return tk_fail_memory(&diff->error);
        }
    }
    return TRACEKIT_OK;
}

static int compare_series(const void *a, const void *b)
{
    return tk_compare_keys(tk_either_series(a)->key, tk_either_series(b)->key, TK_SERIES_PARTS);
}

static tracekit_status pair_series(tk_diff *diff)
{
    const tk_map *maps[TK_RUNS] = {&diff->runs[TK_BEFORE]->counters.series,
                                   &diff->runs[TK_AFTER]->counters.series};
    for (size_t run = 0; run < TK_RUNS; run++) {
        for (size_t at = 0; at < maps[run]->entries.count; at++) {
            tk_str key = maps[run]->entries.items[at].key;
            tk_series_pair pair = {
                {tk_map_find(maps[TK_BEFORE], key), tk_map_find(maps[TK_AFTER], key)}};
            if ((run == TK_BEFORE || !pair.runs[TK_BEFORE]) && !TK_PUSH(diff->series, pair))
                return tk_fail_memory(&diff->error);
        }
    }
    if (diff->series.count)
        qsort(diff->series.items, diff->series.count, sizeof(tk_series_pair), compare_series);
    return TRACEKIT_OK;
}

static tracekit_status pair_up(tk_diff *diff)
{
    for (size_t run = 0; run < TK_RUNS; run++) {
        const tk_stats *stats = diff->runs[run];
        if (!stats)
            return tk_fail_memory(&diff->error);
        TK_TRY(tk_fail_like(&diff->error, &stats->error));
        if (stats->inputs.count == 0)
            return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE, "each run of a diff needs a trace");
    }
    if (!tk_keys_equal(&diff->runs[TK_BEFORE]->keys, &diff->runs[TK_AFTER]->keys))
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE,
                       "the runs of a diff must be grouped by the same keys");
    TK_TRY(pair_groups(diff));
    return pair_series(diff);
}

tracekit_diff *tracekit_diff_new(const tracekit_stats *before, const tracekit_stats *after)
{
    tk_diff *diff = malloc(sizeof *diff);
    if (diff) {
        *diff = (tk_diff){.runs = {before, after}, .noise = DEFAULT_NOISE};
        pair_up(diff);
    }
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
        diff->fail_above = percent;
        diff->gates = true;
    }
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

static int64_t change_in(const tk_group_pair *pair, tracekit_metric metric)
{
    return tracekit_group_metric(pair->runs[TK_AFTER], metric) -
           tracekit_group_metric(pair->runs[TK_BEFORE], metric);
}

double tk_relative_change(const tk_diff *diff, const tk_group_pair *pair)
{
    int64_t before = tracekit_group_metric(pair->runs[TK_BEFORE], diff->metric);
    if (before == 0)
        return pair->change ? INFINITY : 0;
    return (double)pair->change / (double)before;
}

bool tk_is_above_noise(const tk_diff *diff, const tk_group_pair *pair)
{
    if (tk_metric_is_sum(diff->metric))
        return llabs(pair->change) > diff->noise;
    return TK_MAX(tracekit_group_metric(pair->runs[TK_BEFORE], TRACEKIT_METRIC_TOTAL),
                  tracekit_group_metric(pair->runs[TK_AFTER], TRACEKIT_METRIC_TOTAL)) > diff->noise;
}

static tk_gate_fault evaluate_pair(const tk_diff *diff, const tk_group_pair *pair)
{
    const tk_group *before = pair->runs[TK_BEFORE];
    const tk_group *after = pair->runs[TK_AFTER];
    if (!before || !after) {
        if (diff->allow_missing || tk_either_group(pair)->total <= diff->noise)
            return TK_GATE_OK;
        return before ? TK_GATE_VANISHED : TK_GATE_APPEARED;
    }
    /* A run that is killed between two events leaves a legal array or FXT file, but open spans. */
    if (after->unfinished && diff->runs[TK_BEFORE]->unfinished == 0 && before->total > diff->noise)
        return TK_GATE_UNFINISHED;
    double allowed = diff->fail_above * (double)tracekit_group_metric(before, diff->metric);
    return tk_is_above_noise(diff, pair) && (double)pair->change * 100 > allowed ? TK_GATE_GREW
                                                                                 : TK_GATE_OK;
}

static int compare_pairs(const void *a, const void *b)
{
    const tk_group_pair *left = a;
    const tk_group_pair *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    const tk_group *group = tk_either_group(left);
    return tk_compare_keys(group->key, tk_either_group(right)->key, group->key_count);
}

static void evaluate_inputs(tk_diff *diff)
{
    for (size_t run = 0; run < TK_RUNS; run++) {
        for (size_t at = 0; at < diff->runs[run]->inputs.count; at++) {
            const tk_stats_input *input = &diff->runs[run]->inputs.items[at];
            diff->faults[TK_GATE_CUT] += input->cut;
            diff->faults[TK_GATE_DAMAGED] += input->damaged;
            diff->faults[TK_GATE_INVALID_SPANS] += tk_omits_spans(&input->omissions);
            diff->faults[TK_GATE_LOST_EVENTS] += tk_tells_of_loss(&input->omissions);
        }
    }
    diff->faults[TK_GATE_NO_MATCH] = diff->shared_groups == 0;
}

static void evaluate(tk_diff *diff)
{
    if (diff->evaluated)
        return;
    diff->evaluated = true;
    memset(diff->faults, 0, sizeof diff->faults);
    if (!diff->has_order)
        diff->order = diff->metric;
    for (size_t at = 0; at < diff->pairs.count; at++) {
        tk_group_pair *pair = &diff->pairs.items[at];
        pair->change = change_in(pair, diff->metric);
        pair->weight = (uint64_t)llabs(change_in(pair, diff->order));
        pair->fault = diff->gates ? evaluate_pair(diff, pair) : TK_GATE_OK;
        if (pair->fault != TK_GATE_OK)
            diff->faults[pair->fault]++;
    }
    if (diff->pairs.count)
        qsort(diff->pairs.items, diff->pairs.count, sizeof(tk_group_pair), compare_pairs);
    if (diff->gates)
        evaluate_inputs(diff);
}

bool tracekit_diff_passed(tracekit_diff *diff)
{
    if (tracekit_diff_status(diff))
        return false;
    evaluate(diff);
    return tk_gate_passed(diff);
}

/* Moves the failures from beyond the first `rows` pairs up to them, and returns the new number. */
static size_t bring_failures_up(tk_diff *diff, size_t rows)
{
    for (size_t at = rows; at < diff->pairs.count; at++) {
        tk_group_pair pair = diff->pairs.items[at];
        if (pair.fault != TK_GATE_OK) {
            diff->pairs.items[at] = diff->pairs.items[rows];
            diff->pairs.items[rows++] = pair;
            diff->evaluated = false;
        }
    }
    return rows;
}

tracekit_status tracekit_diff_write(tracekit_diff *diff, const tracekit_layout *layout,
                                    tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_diff_status(diff));
    evaluate(diff);
    tk_page page = tk_page_open(layout, write, context, &diff->error);
    size_t rows = bring_failures_up(diff, tk_rows_shown(&page.layout, diff->pairs.count));
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_diff_write_table(diff, rows, &page);
    else if (format == TRACEKIT_LAYOUT_JSON)
        tk_diff_write_json(diff, rows, &page);
    else
        tk_page_refuse_format(&page, "a diff");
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
    free(diff->pairs.items);
    free(diff->series.items);
    free(diff);
}
