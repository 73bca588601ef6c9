/* Measures the rows of a diff, and judges them by the rules of tracekit-diff(1). */
#include <math.h>
#include <stdlib.h>

#include "analysis/diff/diff.h"
#include "base/glob.h"

/* From so many runs in all, a gate that sees little blames the noise, and only warns. */
enum {
    ENOUGH_RUNS = 6
};

const char *const tk_gate_fault_names[TK_GATE_OK + 1] = {
    [TK_GATE_GREW] = "grew",
    [TK_GATE_VANISHED] = "vanished",
    [TK_GATE_APPEARED] = "appeared",
    [TK_GATE_UNFINISHED] = "unfinished",
    [TK_GATE_CUT] = "cut",
    [TK_GATE_DAMAGED] = "damaged",
    [TK_GATE_INVALID_SPANS] = "invalid-spans",
    [TK_GATE_LOST_EVENTS] = "lost-events",
    [TK_GATE_NO_MATCH] = "no-match",
    [TK_GATE_UNUSED_LIMIT] = "unused-limit",
    [TK_GATE_TOO_FEW_RUNS] = "too-few-runs",
};

/* The groups, then the counters, then NULL. */
static tk_diff_row *row_at(const tk_diff *diff, size_t index)
{
    for (size_t part = 0; part < TK_DIFF_PARTS; index -= diff->parts[part++].order.count) {
        if (index < diff->parts[part].order.count)
            return diff->parts[part].order.items[index];
    }
    return NULL;
}

static bool is_in_most_runs(const tk_diff *diff, const tk_diff_row *row, size_t side)
{
    return (size_t)row->sides[side].runs * 2 > tk_diff_runs(diff, side);
}

/*
 * A run without a group spent no time in it. But one such run among many that have it would only
 * widen the spread, and hide a growth.
 */
static bool counts_absence(const tk_diff *diff, const tk_diff_row *row, tk_figure figure)
{
    if (diff->kind != TK_DIFF_OF_SPANS)
        return true;
    return !row->is_counter && (tk_metric_is_sum(figure) || figure == TRACEKIT_METRIC_COUNT) &&
           !(is_in_most_runs(diff, row, TK_BEFORE) && is_in_most_runs(diff, row, TK_AFTER));
}

/* They last until the next call for the side. */
static tk_values values_of(const tk_diff *diff, const tk_diff_row *row, size_t side,
                           tk_figure figure)
{
    tk_values values = {diff->sides[side].scratch.items, 0};
    for (const tk_run_figures *run = row->sides[side].latest; run; run = run->earlier)
        values.items[values.count++] = run->values[figure];
    while (values.count < tk_diff_runs(diff, side) && counts_absence(diff, row, figure))
        values.items[values.count++] = 0;
    return values;
}

double tk_row_median(const tk_diff *diff, const tk_diff_row *row, size_t side, tk_figure figure)
{
    return tk_median(values_of(diff, row, side, figure));
}

double tk_relative_change(const tk_diff_row *row)
{
    double change = tk_row_change(row);
    return change == 0 ? 0 : change / fabs(row->spreads[TK_BEFORE].median);
}

/* A name such as "operator[]" needs no escapes. */
static bool glob_fits(const char *glob, tk_str text)
{
    return tk_str_equal(tk_str_from(glob), text) || tk_glob_matches(tk_str_from(glob), text);
}

static bool limit_fits(const tk_diff *diff, const tk_limit *limit, const tk_diff_row *row,
                       tk_str label)
{
    bool is_time = !row->is_counter && tk_diff_is_time(diff, diff->metric);
    if (limit->kind == (is_time ? TRACEKIT_LIMIT_AMOUNT : TRACEKIT_LIMIT_NANOSECONDS))
        return false;
    if (row->is_counter)
        return glob_fits(limit->glob, label) ||
               glob_fits(limit->glob, tk_key_part(row->key, row->key_count, TK_SERIES_COUNTER));
    for (size_t part = 0; part < row->key_count; part++) {
        if (glob_fits(limit->glob, tk_key_part(row->key, row->key_count, part)))
            return true;
    }
    return false;
}

static const tk_limit *find_limit(tk_diff *diff, const tk_diff_row *row, tk_buffer *label)
{
    bool is_gated = diff->has_fail_above && (!row->is_counter || diff->gates_counters);
    const tk_limit *found = is_gated ? &diff->fail_above : NULL;
    label->size = 0;
    if (row->is_counter && diff->limits.count)
        tk_add_series_label(label, &(tk_series){.key = row->key});
    for (size_t at = 0; at < diff->limits.count; at++) {
        tk_limit *limit = &diff->limits.items[at];
        if (limit_fits(diff, limit, row, tk_buffer_str(label))) {
            limit->is_used = true;
            found = limit->kind == TRACEKIT_LIMIT_OFF ? NULL : limit;
        }
    }
    return found;
}

/* Below 0 where the noise does not apply: to what is not time, and beside an absolute limit. */
static double noise_of(const tk_diff *diff, const tk_diff_row *row)
{
    bool is_absolute = row->limit && row->limit->kind != TRACEKIT_LIMIT_PERCENT;
    return row->is_counter || is_absolute || diff->kind == TK_DIFF_OF_SAMPLES ? -1
                                                                              : (double)diff->noise;
}

static bool is_large(const tk_diff *diff, const tk_diff_row *row)
{
    return row->total > noise_of(diff, row);
}

/* Whether it could fail, or would be marked as changed where there is no gate. */
static bool is_tested(const tk_diff *diff, const tk_diff_row *row)
{
    return is_large(diff, row) && (row->limit || !tk_diff_gates(diff));
}

static void prepare_rows(tk_diff *diff)
{
    for (size_t at = 0; at < diff->limits.count; at++)
        diff->limits.items[at].is_used = false;
    diff->tested = diff->intermittent = 0;
    diff->stall = 0;
    diff->has_gated_counter = false;
    tk_buffer label = {0};
    tk_diff_row *row;
    for (size_t at = 0; (row = row_at(diff, at)); at++) {
        row->limit = find_limit(diff, row, &label);
        row->total = 0;
        for (size_t side = 0; side < TK_SIDES && !row->is_counter; side++) {
            tk_values totals = values_of(diff, row, side, TRACEKIT_METRIC_TOTAL);
            double median = tk_median(totals);
            row->total = fmax(row->total, median);
            if (row->sides[side].runs == tk_diff_runs(diff, side))
                diff->stall = fmax(diff->stall, median - totals.items[0]);
        }
        diff->intermittent +=
            row->sides[TK_BEFORE].runs + row->sides[TK_AFTER].runs < tk_diff_all_runs(diff);
        diff->tested += is_tested(diff, row);
        diff->has_gated_counter |= row->is_counter && row->limit;
    }
    if (label.failed)
        tk_fail_memory(&diff->error);
    tk_buffer_free(&label);
}

/*
 * The noise is a sum of time, so it is compared with the change of a sum, and for other metrics
 * with the group's total: many short spans can matter, though each is below the noise.
 */
static bool is_above_noise(const tk_diff *diff, const tk_diff_row *row)
{
    if (!row->is_counter && tk_metric_is_sum(diff->metric))
        return fabs(tk_row_change(row)) > noise_of(diff, row);
    return is_large(diff, row);
}

bool tk_row_has_changed(const tk_diff *diff, const tk_diff_row *row)
{
    return is_above_noise(diff, row) && fabs(tk_row_change(row)) > row->margin;
}

/*
 * Measures the rows' spreads, or first their cores if `of_cores` is NULL. Counters and spans differ
 * in their noise, so each part has a prior of its own.
 */
static tk_prior measure_part(const tk_diff *diff, const tk_diff_rows *rows,
                             const tk_prior *of_cores)
{
    tk_t_table table = {.chance = TK_OUTLIER_CHANCE};
    tk_prior prior = {0};
    for (size_t at = 0; at < rows->order.count; at++) {
        tk_diff_row *row = rows->order.items[at];
        tk_values runs[TK_SIDES] = {values_of(diff, row, TK_BEFORE, tk_row_figure(diff, row)),
                                    values_of(diff, row, TK_AFTER, tk_row_figure(diff, row))};
        if (of_cores)
            tk_measure_spreads(runs, of_cores, &table, row->spreads);
        else
            tk_measure_cores(runs, row->spreads);
        if (is_large(diff, row))
            tk_prior_add(&prior, row->spreads);
    }
    tk_prior_finish(&prior);
    return prior;
}

static double sampling_margin(const tk_diff *diff, const tk_diff_row *row, tk_t_table *table)
{
    return diff->sample > 0 ? tk_sampling_margin(row->spreads, diff->sample, table) : 0;
}

/*
 * Producers such as clang leave short spans out, so a stall can make a group appear. Of few runs,
 * or for one of many such groups, those with the stall may well all be on one side.
 */
static bool is_missing_by_chance(const tk_diff *diff, const tk_diff_row *row, size_t side,
                                 double level)
{
    size_t found = row->sides[side].runs;
    double chance = tk_chance_of_one_side(found, tk_diff_runs(diff, side), tk_diff_all_runs(diff));
    if (found < tk_diff_runs(diff, side))
        return chance > level;
    return chance * (double)diff->intermittent > TK_FALSE_ALARM_RATE && !row->is_counter &&
           row->total < diff->stall;
}

static tk_gate_fault judge_missing(const tk_diff *diff, tk_diff_row *row, double level)
{
    size_t side = row->sides[TK_BEFORE].runs ? TK_BEFORE : TK_AFTER;
    if (diff->allow_missing || !is_large(diff, row) || !is_in_most_runs(diff, row, side))
        return TK_GATE_OK;
    row->is_unsure = is_missing_by_chance(diff, row, side, level);
    return row->is_unsure ? TK_GATE_OK : side == TK_BEFORE ? TK_GATE_VANISHED : TK_GATE_APPEARED;
}

static bool exceeds_limit(const tk_diff_row *row)
{
    if (row->limit->kind != TRACEKIT_LIMIT_PERCENT)
        return tk_row_change(row) > row->limit->growth;
    return tk_row_change(row) * 100 > row->limit->growth * fabs(row->spreads[TK_BEFORE].median);
}

static tk_gate_fault judge_row(const tk_diff *diff, tk_diff_row *row, tk_t_table *table)
{
    if (tk_row_is_missing(diff, row))
        return judge_missing(diff, row, table->chance);
    /* A run that is killed between two events leaves a legal array or FXT file, but open spans. */
    if (row->sides[TK_AFTER].is_unfinished && diff->sides[TK_BEFORE].sums.unfinished == 0 &&
        tk_row_median(diff, row, TK_BEFORE, TRACEKIT_METRIC_TOTAL) > noise_of(diff, row))
        return TK_GATE_UNFINISHED;
    if (!is_above_noise(diff, row) || !exceeds_limit(row))
        return TK_GATE_OK;
    if (tk_row_change(row) > row->margin)
        return TK_GATE_GREW;
    /* Most functions of a profile have a few samples, which always differ. */
    row->is_unsure = tk_row_change(row) > sampling_margin(diff, row, table);
    return TK_GATE_OK;
}

static void judge_part(tk_diff *diff, const tk_diff_rows *rows, tk_t_table *table)
{
    tk_prior of_cores = measure_part(diff, rows, NULL);
    tk_prior prior = measure_part(diff, rows, &of_cores);
    for (size_t at = 0; at < rows->order.count; at++) {
        tk_diff_row *row = rows->order.items[at];
        row->margin = sampling_margin(diff, row, table);
        if (tk_diff_has_several_runs(diff))
            row->margin = fmax(row->margin, tk_spread_margin(row->spreads, &prior, table));
        row->is_unsure = false;
        row->fault = row->limit ? judge_row(diff, row, table) : TK_GATE_OK;
        diff->unsure += row->is_unsure;
        if (row->fault != TK_GATE_OK) {
            diff->faults[row->fault]++;
            diff->counter_faults[row->fault] += row->is_counter;
        }
    }
}

static int compare_rows(const void *a, const void *b)
{
    const tk_diff_row *left = *(tk_diff_row *const *)a;
    const tk_diff_row *right = *(tk_diff_row *const *)b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return tk_compare_keys(left->key, right->key, left->key_count);
}

static void sort_by_weight(const tk_diff_rows *rows)
{
    if (rows->order.count)
        qsort(rows->order.items, rows->order.count, sizeof(tk_diff_row *), compare_rows);
}

/* The median of the rows' relative margins, where a group counts by its total; or below 0. */
static double find_sensitivity(const tk_diff *diff, const tk_diff_rows *rows)
{
    double whole = 0;
    for (size_t at = 0; at < rows->order.count; at++) {
        tk_diff_row *row = rows->order.items[at];
        double before = fabs(row->spreads[TK_BEFORE].median);
        bool counts = is_tested(diff, row) && before > 0 && row->sides[TK_AFTER].runs;
        row->weight = counts ? fmin(row->margin / before, INFINITY) : -1;
        whole += counts ? row->total + 1 : 0;
    }
    sort_by_weight(rows);
    double seen = 0;
    for (size_t at = 0; at < rows->order.count; at++) {
        seen += rows->order.items[at]->total + 1;
        if (seen * 2 > whole)
            return rows->order.items[at]->weight;
    }
    return -1;
}

/* An empty or foreign trace among the runs would else go unnoticed. */
static bool each_run_matches(const tk_diff *diff)
{
    for (size_t side = 0; side < TK_SIDES; side++)
        memset(diff->sides[side].runs.items, 0, tk_diff_runs(diff, side) * sizeof(bool));
    bool has_groups = diff->parts[TRACEKIT_DIFF_GROUPS].order.count;
    const tk_diff_row *row;
    for (size_t at = 0; (row = row_at(diff, at)); at++) {
        bool counts = !row->is_counter || (row->limit && !has_groups);
        for (size_t side = 0; side < TK_SIDES && counts; side++) {
            for (const tk_run_figures *run = row->sides[side].latest; run; run = run->earlier)
                diff->sides[side].runs.items[run->run] |= row->sides[!side].runs != 0;
        }
    }
    bool all = true;
    for (size_t side = 0; side < TK_SIDES; side++) {
        for (size_t run = 0; run < tk_diff_runs(diff, side); run++)
            all &= diff->sides[side].runs.items[run];
    }
    return all;
}

static void judge_runs(tk_diff *diff)
{
    /* A window that misses a side's traces still gives their counters' last values. */
    bool lacks_side = false;
    for (size_t side = 0; side < TK_SIDES; side++) {
        const tk_stats *sums = &diff->sides[side].sums;
        size_t unmatched = 0;
        for (size_t at = 0; at < sums->inputs.count; at++) {
            const tk_stats_input *input = &sums->inputs.items[at];
            diff->faults[TK_GATE_CUT] += input->cut;
            diff->faults[TK_GATE_DAMAGED] += input->damaged;
            diff->faults[TK_GATE_INVALID_SPANS] += tk_omits_spans(&input->omissions);
            diff->faults[TK_GATE_LOST_EVENTS] += tk_tells_of_loss(&input->omissions);
            unmatched += input->matched_nothing;
        }
        lacks_side |= unmatched == sums->inputs.count;
    }
    diff->faults[TK_GATE_NO_MATCH] = lacks_side || !each_run_matches(diff);
    for (size_t at = 0; at < diff->limits.count && !diff->allow_missing; at++)
        diff->faults[TK_GATE_UNUSED_LIMIT] += tk_limit_is_unused(&diff->limits.items[at]);
    diff->faults[TK_GATE_TOO_FEW_RUNS] =
        diff->unsure && diff->sensitivity > 1 && tk_diff_all_runs(diff) < ENOUGH_RUNS;
}

static tracekit_status check_settings(tk_diff *diff)
{
    if (!tk_diff_runs(diff, TK_BEFORE) || !tk_diff_runs(diff, TK_AFTER))
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE, "each side of a diff needs a run");
    if (!diff->has_order)
        diff->order = diff->metric;
    if (diff->kind != TK_DIFF_OF_SPANS &&
        !(tk_is_profile_metric(diff->metric) && tk_is_profile_metric(diff->order)))
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE,
                       "profiles have only the metrics total and self");
    bool gates_any = diff->has_fail_above || diff->limits.count == 0;
    for (size_t at = 0; at < diff->limits.count; at++)
        gates_any |= diff->limits.items[at].kind != TRACEKIT_LIMIT_OFF;
    if (!gates_any)
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE,
                       "the gate's only limits are off; give --fail-above or another limit");
    return TRACEKIT_OK;
}

tracekit_status tk_diff_evaluate(tk_diff *diff)
{
    TK_TRY(tracekit_diff_status(diff));
    if (diff->evaluated)
        return TRACEKIT_OK;
    TK_TRY(check_settings(diff));
    if (diff->metric == TRACEKIT_METRIC_CPU && diff->lacks_cpu_time)
        return tk_fail(&diff->error, TRACEKIT_ERROR_MISSING,
                       "the spans of a run have no CPU time; compare another metric");
    memset(diff->faults, 0, sizeof diff->faults);
    memset(diff->counter_faults, 0, sizeof diff->counter_faults);
    diff->unsure = 0;
    prepare_rows(diff);

    tk_t_table table = {.chance = TK_FALSE_ALARM_RATE / (double)TK_MAX(diff->tested, 1)};
    diff->sensitivity = -1;
    for (size_t part = 0; part < TK_DIFF_PARTS; part++) {
        judge_part(diff, &diff->parts[part], &table);
        if (diff->sensitivity < 0 && tk_diff_has_margins(diff))
            diff->sensitivity = find_sensitivity(diff, &diff->parts[part]);
    }
    diff->sensitivity = fmax(diff->sensitivity, 0);
    if (tk_diff_gates(diff))
        judge_runs(diff);

    tk_diff_row *row;
    for (size_t at = 0; (row = row_at(diff, at)); at++) {
        row->weight = row->is_counter ? 0
                                      : fabs(tk_row_median(diff, row, TK_AFTER, diff->order) -
                                             tk_row_median(diff, row, TK_BEFORE, diff->order));
    }
    for (size_t part = 0; part < TK_DIFF_PARTS; part++)
        sort_by_weight(&diff->parts[part]);
    diff->evaluated = true;
    return diff->error.status;
}
