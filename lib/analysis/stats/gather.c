/* The pass that turns one trace's events into figures. */
#include "analysis/stats/gather.h"

#include <stdlib.h>

#include "ops/filter/queries.h"
#include "report/omissions.h"
#include "sort/sort.h"

TK_ALWAYS_INLINE bool open_span(tk_gathering *gathering, const tk_event *event, const tk_step *step)
{
    const tk_thread_label *thread = tk_label_of(step->thread);
    tk_group *group;
    if (TK_UNLIKELY(gathering->is_planned) && step->role != TK_ROLE_COMPLETE) {
        uint32_t index = *TK_PAGED_AT(&gathering->begin_groups, uint32_t, gathering->begins++);
        group = gathering->stats->groups.entries.items[index].value;
    } else if (TK_UNLIKELY(!(group = tk_gather_group(gathering, event, thread)))) {
        return false;
    }
    if (step->role == TK_ROLE_ASYNC_BEGIN && !(group = tk_gather_async_group(gathering, group)))
        return false;
    tk_totals_open(&gathering->times, step->slice, group, thread,
                   step->role != TK_ROLE_ASYNC_BEGIN || gathering->stacks_async,
                   step->role == TK_ROLE_ASYNC_BEGIN);
    tk_timed_span *span = TK_DATA(tk_timed_span, step->slice);
    if (step->role == TK_ROLE_COMPLETE)
        span->cpu = tk_cpu_time_of(event);
    else if (step->role == TK_ROLE_BEGIN)
        span->cpu_at_begin = tk_cpu_reading(event);
    return true;
}

/* False if there is no memory. */
TK_ALWAYS_INLINE bool take_event(tk_gathering *gathering, const tk_event *event, unsigned features,
                                 tk_role role)
{
    tk_timeline *timeline = &gathering->timeline;
    tk_stats *stats = gathering->stats;
    tk_thread *thread = tk_gather_thread(gathering, event);
    if (TK_UNLIKELY(!thread))
        return false;
    if (role < TK_ROLE_COMPLETE || role == TK_ROLE_FLOW || role > TK_ROLE_COUNTER)
        return true;
    if (features & TK_CHECK_ORDER)
        tk_check_time_order(timeline, thread, event, role, &gathering->latest_time);
    if (role == TK_ROLE_COMPLETE || role == TK_ROLE_BEGIN) {
        for (tk_slice *left; (left = tk_next_to_stop(timeline, thread, event, role, features));)
            tk_totals_close(&gathering->times, left, event->time, true, false);
    } else if (role == TK_ROLE_COUNTER) {
        return tk_counters_add(&stats->counters, &stats->keys, event, tk_label_of(thread),
                               &stats->folding);
    } else if (tk_is_async_role(role) && !gathering->counts_async) {
        stats->async_left_out += role == TK_ROLE_ASYNC_BEGIN;
        return true;
    }
    tk_step step;
    if (TK_UNLIKELY(!tk_timeline_step_on(timeline, event, role, thread, &step, features)))
        return false;
    if (TK_UNLIKELY(!step.slice)) {
        stats->stray_ends += role == TK_ROLE_END || role == TK_ROLE_ASYNC_END;
        return true;
    }
    if (role == TK_ROLE_END)
        tk_totals_end(step.slice, event);
    else if (role == TK_ROLE_ASYNC_END)
        tk_totals_close(&gathering->times, step.slice, event->time, !(step.oddities & TK_CROSSES),
                        true);
    return role == TK_ROLE_END || role == TK_ROLE_ASYNC_END || open_span(gathering, event, &step);
}

TK_ALWAYS_INLINE void take_events(tk_gathering *gathering, unsigned features)
{
    const tk_event *end = gathering->batch.events.items + gathering->batch.events.count;
    for (const tk_event *event = gathering->batch.events.items; event != end; event++) {
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, take_event, gathering, event,
                                         features | TK_PAIRS | TK_NESTING | TK_ASYNC))) {
            gathering->times.failed = true;
            return;
        }
    }
}

static void take_batch(tk_gathering *gathering)
{
    if (gathering->batch.events.count == 0)
        return;
    if (gathering->checks_order)
        take_events(gathering, TK_CHECK_ORDER);
    else
        take_events(gathering, TK_TRUST_ORDER);
}

static tracekit_status take_source(tk_gathering *gathering, const tk_projection *projection)
{
    tk_error *error = &gathering->stats->error;
    if (tk_pull(gathering->source, &gathering->batch) == TRACEKIT_OK &&
        projection->ends_have_values)
        TK_TRY(tk_plan_groups(gathering));
    TK_TRY(tk_gather_batches(gathering, take_batch));
    if (!tk_close_all_spans(&gathering->timeline, projection->end, tk_totals_close_any,
                            &gathering->times) ||
        gathering->times.failed)
        return tk_fail_memory(error);
    tk_stats *stats = gathering->stats;
    for (size_t at = 0; at < stats->groups.entries.count; at++) {
        tk_group *group = stats->groups.entries.items[at].value;
        tk_concurrency_finish(&group->concurrency, projection->end);
    }
    tk_counters_finish(&stats->counters, projection->end);
    return gathering->checks_order
               ? TRACEKIT_OK
               : tk_timeline_check_lengths(&gathering->timeline, gathering->source, error);
}

/* Returns whether the events were in order. Errors are the stats'. */
static bool gather(tk_stats *stats, tk_source *source, const char *file,
                   const tk_projection *projection)
{
    stats->budget.limit = source->options.table_memory;
    stats->budget.file = file;
    /* An async span is no thread's busy time. */
    tk_gathering gathering = {
        .stats = stats,
        .source = source,
        .file = file,
        .times = {.pool = {sizeof(tk_recursion), .budget = &stats->budget},
                  .recursions = TK_WORD_MAP_WITHIN(&stats->budget, tk_recursion *),
                  .stacks = stats->keeps_stacks ? &stats->stacks : NULL,
                  .arena = &stats->labels},
        .ranks = projection->ranks,
        .is_by_plain_name = stats->keys.kinds == 1U << TK_KEY_NAME && !stats->folding.is_active,
        .counts_async = !(stats->keys.kinds & TK_THREAD_KEYS) || projection->asks_for_async,
        .stacks_async = projection->asks_for_async,
        .checks_order = !source->sorted,
        .latest_time = INT64_MIN,
    };
    tk_data_sizes sizes = {sizeof(tk_timed_span), sizeof(tk_thread_label *),
                           sizeof(tk_thread_label *)};
    tk_timeline_init(&gathering.timeline, sizes, &stats->budget);
    tk_paged_array_init(&gathering.begin_groups, &source->options, &stats->error);
    take_source(&gathering, projection);
    bool is_in_order = !gathering.timeline.needs_sort;
    tk_batch_free(&gathering.batch);
    tk_timeline_free(&gathering.timeline);
    tk_pool_free(&gathering.times.pool);
    tk_word_map_free(&gathering.times.recursions);
    tk_buffer_free(&gathering.key);
    tk_buffer_free(&gathering.scratch);
    tk_paged_array_free(&gathering.begin_groups);
    return is_in_order || stats->error.status;
}

/*
 * A file that is in order but has no seal needs no sort, and one that is not
 * mostly shows it at once. Trying needs a way back: an unread file, and no figures of other traces
 * to lose. Keys other than name, category and file may depend on events that come later.
 */
static bool may_skip_sort(const tk_stats *stats, tk_source *source)
{
    return stats->inputs.count == 0 &&
           !(stats->keys.kinds & ~(1U << TK_KEY_NAME | 1U << TK_KEY_CATEGORY | TK_FILE_KEYS)) &&
           tk_is_unread_file(source);
}

static tracekit_status gather_in_order(tk_stats *stats, tk_source **source, bool tries_unsorted,
                                       const tk_projection *projection)
{
    if (!*source)
        return tk_fail_memory(&stats->error);
    const char *name = (*source)->name;
    const char *file = tk_arena_copy_text(&stats->arena, name);
    if (stats->arena.failed)
        return tk_fail_memory(&stats->error);

    bool is_sealed = !tries_unsorted && (*source)->input->index;
    bool has_tried = tries_unsorted || is_sealed;
    bool is_done = has_tried && (gather(stats, *source, file, projection) || is_sealed);
    /* Damage may have cost a sealed file the end of a span, which only a sort can allow for. */
    if (!is_done || (tk_broke_order(*source) && !stats->inputs.count && !stats->error.status)) {
        if (has_tried) {
            tk_stats_forget(stats);
            tracekit_source_rewind(*source);
        }
        if (has_tried || !(*source)->sorted)
            *source = tk_sort_with(*source, TK_SORT_SKIP_FLOWS);
        if (!*source)
            return tk_fail_memory(&stats->error);
        gather(stats, *source, file, projection);
    }
    tk_stats_input input = {file, projection->cut, projection->damaged, projection->matched_nothing,
                            projection->omissions};
    if (!TK_PUSH(stats->inputs, input))
        return tk_fail_memory(&stats->error);
    tk_add_omissions(&stats->omissions, &input.omissions);
    return tk_notify_omissions(&input.omissions, *source, &stats->error);
}

tracekit_status tk_stats_gather(tk_stats *stats, tk_source *source)
{
    bool tries_unsorted = !tk_trust_seal(source) && may_skip_sort(stats, source);
    tk_str paths[TK_MAX_KEYS];
    tk_ranks ranks;
    tk_ranks_init(&ranks, NULL);
    tk_needs needs = {.paths = paths,
                      .category = tk_keys_have(&stats->keys, TK_KEY_CATEGORY),
                      .counters = true,
                      .ranks = tk_keys_have(&stats->keys, TK_KEY_RANK) ? &ranks : NULL};
    for (size_t at = 0; at < stats->keys.count; at++) {
        if (stats->keys.items[at].kind == TK_KEY_ARG)
            paths[needs.path_count++] = stats->keys.items[at].path;
    }
    tk_projection projection = {0};
    source = tk_project(source, &needs, &projection);
    /* tk_plan_groups needs a sort of its own, which has read all before it gives any. */
    if (source && needs.path_count)
        source->sorted = false;
    tracekit_status status = gather_in_order(stats, &source, tries_unsorted, &projection);
    tracekit_source_free(source);
    tk_ranks_free(&ranks);
    return status;
}
