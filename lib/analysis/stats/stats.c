#include "analysis/stats/stats.h"

#include <stdlib.h>

#include "analysis/stats/write_flame.h"

tracekit_stats *tracekit_stats_new(void)
{
    tk_stats *stats = calloc(1, sizeof *stats);
    if (stats) {
        stats->groups = TK_MAP_OF(tk_group);
        stats->counters = TK_COUNTERS_INIT;
        stats->stacks = TK_STACKS_INIT;
        stats->pids = TK_THREADS_OF(bool);
        stats->budget.error = &stats->error;
        stats->labels.budget = stats->pids.map.arena.budget = stats->groups.arena.budget =
            stats->counters.series.arena.budget = stats->counters.levels.arena.budget =
                stats->stacks.children.budget = &stats->budget;
    }
    return stats;
}

static tracekit_status check_unused(tk_stats *stats, const char *call)
{
    TK_TRY(tracekit_stats_status(stats));
    if (stats->inputs.count)
        return tk_fail(&stats->error, TRACEKIT_ERROR_USAGE, "%s must come before the first trace",
                       call);
    return TRACEKIT_OK;
}

void tracekit_stats_group_by(tracekit_stats *stats, const char *key)
{
    if (check_unused(stats, __func__) == TRACEKIT_OK)
        tk_keys_add(&stats->keys, key, &stats->arena, &stats->error);
}

void tracekit_stats_fold(tracekit_stats *stats, const char *rule)
{
    if (check_unused(stats, __func__) == TRACEKIT_OK)
        tk_folding_add(&stats->folding, rule, &stats->error);
}

void tracekit_stats_set_demangle(tracekit_stats *stats, bool demangle)
{
    if (check_unused(stats, __func__) == TRACEKIT_OK)
        tk_folding_set_demangle(&stats->folding, demangle, &stats->error);
}

void tracekit_stats_set_keep_stacks(tracekit_stats *stats, bool keep_stacks)
{
    if (check_unused(stats, __func__) == TRACEKIT_OK)
        stats->keeps_stacks = keep_stacks;
}

static tracekit_status list_groups(tk_stats *stats)
{
    stats->ranking.count = 0;
    stats->ranked = false;
    stats->spans = 0;
    stats->unfinished = 0;
    if (!TK_RESERVE(stats->ranking, stats->groups.entries.count))
        return tk_fail_memory(&stats->error);
    for (size_t at = 0; at < stats->groups.entries.count; at++) {
        if (!tk_join_group(stats->groups.entries.items[at].value, &stats->labels))
            return tk_fail_memory(&stats->error);
        const tk_group *group = tk_whole_group(stats->groups.entries.items[at].value);
        if (group->lengths.count)
            stats->ranking.items[stats->ranking.count++].group = group;
        stats->spans += group->lengths.count;
        stats->unfinished += group->unfinished;
    }
    return TRACEKIT_OK;
}

tracekit_status tracekit_stats_add(tracekit_stats *stats, tracekit_source *source)
{
    if (stats && stats->keys.count == 0)
        tracekit_stats_group_by(stats, "name");
    if (!stats || stats->error.status) {
        tracekit_source_free(source);
        return tracekit_stats_status(stats);
    }
    free((void *)stats->series);
    stats->series = NULL;
    TK_TRY(tk_stats_gather(stats, source));
    return list_groups(stats);
}

int tk_compare_ranked(const void *a, const void *b)
{
    const tk_ranked_group *left = a;
    const tk_ranked_group *right = b;
    if (left->value != right->value)
        return left->value > right->value ? -1 : 1;
    return tk_compare_keys(left->group->key, right->group->key, left->group->key_count);
}

/* Ranking waits until it is needed, so that adding many traces sorts the groups only once. */
static void rank(tk_stats *stats)
{
    if (stats->ranked || stats->ranking.count == 0)
        return;
    for (size_t at = 0; at < stats->ranking.count; at++) {
        tk_ranked_group *ranked = &stats->ranking.items[at];
        ranked->value = tracekit_group_metric(ranked->group, stats->order);
    }
    qsort(stats->ranking.items, stats->ranking.count, sizeof(tk_ranked_group), tk_compare_ranked);
    stats->ranked = true;
}

void tracekit_stats_set_sort(tracekit_stats *stats, tracekit_metric metric)
{
    if (!stats)
        return;
    if (!tracekit_metric_name(metric))
        tk_fail(&stats->error, TRACEKIT_ERROR_USAGE, "there is no metric %d", (int)metric);
    stats->order = metric;
    stats->ranked = false;
}

size_t tracekit_stats_group_count(const tracekit_stats *stats)
{
    return stats && !stats->error.status ? stats->ranking.count : 0;
}

const tracekit_group *tracekit_stats_group_at(tracekit_stats *stats, size_t index)
{
    if (index >= tracekit_stats_group_count(stats))
        return NULL;
    rank(stats);
    return stats->ranking.items[index].group;
}

size_t tracekit_stats_counter_count(const tracekit_stats *stats)
{
    return stats && !stats->error.status ? stats->counters.series.entries.count : 0;
}

const tracekit_counter *tracekit_stats_counter_at(tracekit_stats *stats, size_t index)
{
    if (index >= tracekit_stats_counter_count(stats))
        return NULL;
    if (!stats->series && !(stats->series = tk_counters_sorted(&stats->counters)))
        tk_fail_memory(&stats->error);
    return stats->series ? stats->series[index] : NULL;
}

tracekit_status tracekit_stats_write(tracekit_stats *stats, const tracekit_layout *layout,
                                     tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_stats_status(stats));
    rank(stats);
    tk_page page = tk_page_open(layout, write, context, &stats->error);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_stats_write_table(stats, &page);
    else if (format == TRACEKIT_LAYOUT_JSON)
        tk_stats_write_json(stats, &page);
    else if (format == TRACEKIT_LAYOUT_CSV)
        tk_stats_write_csv(stats, &page);
    else if (format != TRACEKIT_LAYOUT_FOLDED && format != TRACEKIT_LAYOUT_SVG)
        tk_page_refuse_format(&page, "a report of stats");
    else if (stats->keeps_stacks && format == TRACEKIT_LAYOUT_SVG)
        tk_stats_write_flame(stats, &page);
    else if (stats->keeps_stacks)
        tk_stacks_write(&stats->stacks, &stats->keys, &page);
    else
        tk_fail(&stats->error, TRACEKIT_ERROR_USAGE,
                "stacks need tracekit_stats_set_keep_stacks before the first trace");
    return tk_page_close(&page);
}

tracekit_status tracekit_stats_status(const tracekit_stats *stats)
{
    return stats ? stats->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_stats_message(const tracekit_stats *stats)
{
    return stats ? stats->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tk_stats_forget(tk_stats *stats)
{
    for (size_t at = 0; at < stats->groups.entries.count; at++)
        tk_group_free(stats->groups.entries.items[at].value);
    tk_map_free(&stats->groups);
    tk_counters_free(&stats->counters);
    tk_stacks_free(&stats->stacks);
    tk_arena_free(&stats->labels);
    tk_threads_free(&stats->pids);
    stats->async_left_out = stats->stray_ends = stats->budget.used = 0;
}

void tracekit_stats_free(tracekit_stats *stats)
{
    if (!stats)
        return;
    tk_stats_forget(stats);
    tk_arena_free(&stats->arena);
    free(stats->inputs.items);
    free(stats->ranking.items);
    free((void *)stats->series);
    tk_folding_free(&stats->folding);
    free(stats);
}
