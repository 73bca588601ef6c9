/* Copies a run's figures into a diff, so that no more than three runs are ever held whole. */
#include <math.h>

#include "analysis/diff/diff.h"
#include "analysis/profile/profile.h"
#include "analysis/stats/write_flame.h"

static const tk_keys function_keys = {.items = {{.spelling = "function", .title = "function"}},
                                      .count = 1};

static tracekit_status start_run(tk_diff *diff, size_t side, tk_diff_kind kind, const tk_keys *keys)
{
    if (side >= TK_SIDES)
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE, "a diff has no side %zu", side);
    if (diff->kind && diff->kind != kind)
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE,
                       diff->kind == TK_DIFF_OF_SPANS || kind == TK_DIFF_OF_SPANS
                           ? "a diff cannot have both stats and profiles"
                           : "the samples of one run have times and those of another do not; "
                             "compare the profiles of one profiler");
    if (diff->kind && !tk_keys_equal(diff->keys, keys))
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE,
                       "the runs of a diff must be grouped by the same keys");
    if (!TK_PUSH(diff->sides[side].runs, false) || !TK_PUSH(diff->sides[side].scratch, 0))
        return tk_fail_memory(&diff->error);
    diff->keys = diff->kind ? diff->keys : keys;
    diff->kind = kind;
    diff->evaluated = false;
    return TRACEKIT_OK;
}

static tracekit_status add_input(tk_diff *diff, size_t side, tk_stats_input input)
{
    tk_stats *sums = &diff->sides[side].sums;
    input.file = tk_arena_copy_text(&diff->arena, input.file);
    tk_add_omissions(&sums->omissions, &input.omissions);
    if (diff->arena.failed || !TK_PUSH(sums->inputs, input))
        return tk_fail_memory(&diff->error);
    return TRACEKIT_OK;
}

/* A row's side, whose latest figures are those of the run that is being added; or NULL. */
static tk_row_side *enter_row(tk_diff *diff, tracekit_diff_part part, size_t side, tk_str key)
{
    tk_diff_rows *rows = &diff->parts[part];
    bool added;
    tk_diff_row *row = tk_map_get(&rows->by_key, key, &added);
    if (!row || (added && !TK_PUSH(rows->order, row)))
        return NULL;
    if (added) {
        row->key = TK_LAST(rows->by_key.entries).key;
        row->is_counter = part == TRACEKIT_DIFF_COUNTERS;
        row->key_count = row->is_counter ? TK_SERIES_PARTS : (uint32_t)diff->keys->count;
    }
    tk_row_side *own = &row->sides[side];
    size_t run = tk_diff_runs(diff, side) - 1;
    if (own->latest && own->latest->run == run)
        return own;
    tk_run_figures *figures = tk_arena_take(&diff->arena, sizeof *figures);
    if (!figures)
        return NULL;
    *figures = (tk_run_figures){.earlier = own->latest, .run = run};
    own->latest = figures;
    if (own->runs++ == 0 && !row->is_counter)
        diff->sides[side].sums.ranking.count++;
    return own;
}

static bool add_groups(tk_diff *diff, size_t side, const tk_stats *stats)
{
    bool has_cpu_time = false;
    for (size_t at = 0; at < stats->ranking.count; at++) {
        const tk_group *group = stats->ranking.items[at].group;
        tk_row_side *row = enter_row(diff, TRACEKIT_DIFF_GROUPS, side, group->key);
        if (!row)
            return false;
        for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++)
            row->latest->values[metric] = (double)tracekit_group_metric(group, metric);
        row->is_unfinished |= group->unfinished != 0;
        has_cpu_time |= group->cpu_count != 0;
    }
    diff->lacks_cpu_time |= stats->spans && !has_cpu_time;
    return true;
}

static bool add_counters(tk_diff *diff, size_t side, const tk_stats *stats)
{
    for (size_t at = 0; at < stats->counters.series.entries.count; at++) {
        const tk_series *series = stats->counters.series.entries.items[at].value;
        tk_row_side *row = enter_row(diff, TRACEKIT_DIFF_COUNTERS, side, series->key);
        if (!row)
            return false;
        for (tk_figure figure = 0; figure < TK_COUNTER_FIGURES; figure++)
            row->latest->values[figure] = tracekit_counter_value(series, figure);
    }
    return true;
}

tracekit_status tk_diff_add_run(tk_diff *diff, size_t side, const tk_stats *stats)
{
    TK_TRY(tracekit_diff_status(diff));
    if (!stats)
        return tk_fail_memory(&diff->error);
    TK_TRY(tk_fail_like(&diff->error, &stats->error));
    if (stats->inputs.count == 0)
        return tk_fail(&diff->error, TRACEKIT_ERROR_USAGE, "each run of a diff needs a trace");
    TK_TRY(start_run(diff, side, TK_DIFF_OF_SPANS, &stats->keys));
    diff->budget.limit = TK_MIN(stats->budget.limit, SIZE_MAX / TK_SIDES) * TK_SIDES;

    tk_diff_side *own = &diff->sides[side];
    own->first = own->first ? own->first : stats;
    own->sums.spans += stats->spans;
    own->sums.unfinished += stats->unfinished;
    own->sums.stray_ends += stats->stray_ends;
    own->sums.async_left_out += stats->async_left_out;
    for (size_t at = 0; at < stats->inputs.count; at++)
        TK_TRY(add_input(diff, side, stats->inputs.items[at]));
    diff->lacks_stacks |= !stats->keeps_stacks;
    diff->unstacked_async += tk_count_unstacked_async(stats);
    tk_flame_add_stats(&diff->flame, side, stats);
    if (diff->flame.failed || !add_groups(diff, side, stats) || !add_counters(diff, side, stats))
        return tk_fail_memory(&diff->error);
    return TRACEKIT_OK;
}

tracekit_status tracekit_diff_add_stats(tracekit_diff *diff, tracekit_diff_side side,
                                        tracekit_stats *stats)
{
    tracekit_status status = tk_diff_add_run(diff, side, stats);
    if (diff && (unsigned)side < TK_SIDES && stats && diff->sides[side].first == stats)
        diff->sides[side].owned = stats;
    else
        tracekit_stats_free(stats);
    return status;
}

/* A function that is in a stack twice adds to its total once. */
static bool recurs(const tk_frame *frame)
{
    tk_str name = tk_frame_name_across_runs(frame);
    for (const tk_frame *above = frame->parent; above->parent; above = above->parent) {
        if (tk_str_equal(tk_frame_name_across_runs(above), name))
            return true;
    }
    return false;
}

static tracekit_status add_profile(tk_diff *diff, size_t side, const tk_profile *profile)
{
    TK_TRY(tracekit_diff_status(diff));
    if (!profile)
        return tk_fail_memory(&diff->error);
    TK_TRY(tk_fail_like(&diff->error, &profile->error));
    bool is_timed = profile->is_timed;
    TK_TRY(start_run(diff, side, is_timed ? TK_DIFF_OF_TIMED_SAMPLES : TK_DIFF_OF_SAMPLES,
                     &function_keys));
    TK_TRY(add_input(diff, side,
                     (tk_stats_input){.file = tk_profile_file(profile),
                                      .cut = profile->cut,
                                      .damaged = profile->damaged,
                                      .omissions = profile->omissions}));

    const tk_frame_tree *tree = &profile->parts[TRACEKIT_PROFILE_FRAMES];
    diff->sample =
        fmax(diff->sample, is_timed ? (double)tree->root.total_time / tree->root.total : 1);
    diff->sides[side].samples += (uint64_t)llround(fmin(tree->root.total, 1e15));
    for (size_t at = 0; at < tree->root.rows; at++) {
        const tk_frame *frame = tree->rows[at];
        tk_row_side *row =
            enter_row(diff, TRACEKIT_DIFF_GROUPS, side, tk_frame_name_across_runs(frame));
        if (!row)
            return tk_fail_memory(&diff->error);
        double *values = row->latest->values;
        values[TRACEKIT_METRIC_SELF] += tk_frame_self(frame, is_timed);
        if (!recurs(frame))
            values[TRACEKIT_METRIC_TOTAL] += is_timed ? (double)frame->total_time : frame->total;
    }
    tk_flame_add_profile(&diff->flame, side, profile, true);
    return diff->flame.failed ? tk_fail_memory(&diff->error) : TRACEKIT_OK;
}

tracekit_status tracekit_diff_add_profile(tracekit_diff *diff, tracekit_diff_side side,
                                          tracekit_profile *profile)
{
    tracekit_status status = add_profile(diff, side, profile);
    tracekit_profile_free(profile);
    return status;
}
