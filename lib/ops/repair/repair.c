/*
 * The repair stage, which drives the fixes in three rounds:
 *
 *   1. Single events are mended as they are read, and go to the first sort.
 *   2. From there, with all ids and times known, they are renumbered, shifted, balanced and laid
 *      out on lanes. That changes lengths and threads, so they go to a second sort.
 *   3. From there flows are fixed, against the slices as they will be written.
 *
 * Where a fix must look ahead, its round first surveys the sort and then rewinds it.
 */
#include <tracekit/repair.h>

#include "model/notice.h"
#include "ops/repair/async.h"
#include "ops/repair/edit.h"
#include "ops/repair/events.h"
#include "ops/repair/flows.h"
#include "ops/repair/retime.h"
#include "ops/repair/spans.h"
#include "ops/validate/budget.h"
#include "ops/validate/diversion.h"
#include "ops/validate/slices.h"
#include "sort/sort.h"

typedef struct repair_stage {
    tk_source source;
    tracekit_format format;
    tk_source *first_sort;
    tk_source *second_sort;
    tk_batch scratch;
    bool started;
    bool listed;
    bool has_begins; /* these four tell which surveys are needed */
    bool has_complete;
    bool has_async;
    bool has_flows;
    tk_changes changes;
    tk_changes changes_before_flows; /* for a rewind, which fixes the flows again */
    tk_event_fixer events;
    tk_retimer retimer;
    tk_renumberer renumberer;
    tk_pairs pairs;
    tk_span_fixer spans;
    tk_async_fixer async;
    tk_flow_fixer flows;
} repair_stage;

/* A step on one event, whose results go to `scratch`. False if there is no memory. */
typedef bool event_step(repair_stage *self, tk_event *event);

static tracekit_status check_memory(repair_stage *self, bool succeeded)
{
    if (!succeeded || self->scratch.arena.failed)
        return tk_fail_memory(&self->source.error);
    return tk_check_budget(
        &self->source, tk_renumberer_bytes(&self->renumberer) + tk_pairs_bytes(&self->pairs) +
                           tk_span_fixer_bytes(&self->spans) + tk_async_fixer_bytes(&self->async) +
                           tk_flow_fixer_bytes(&self->flows));
}

static tracekit_status adopt(repair_stage *self, const tk_source *sort, tracekit_status status)
{
    return status > TRACEKIT_EOF ? tk_fail_like(&self->source.error, &sort->error) : status;
}

static tracekit_status run_step(repair_stage *self, event_step *step, tk_batch *batch)
{
    bool succeeded = !batch->arena.failed;
    for (size_t index = 0; succeeded && index < batch->events.count; index++)
        succeeded = step(self, &batch->events.items[index]);
    return check_memory(self, succeeded);
}

static tracekit_status flush_scratch(repair_stage *self)
{
    tracekit_status status =
        self->scratch.events.count ? tk_sort_add(self->second_sort, &self->scratch) : TRACEKIT_OK;
    tk_batch_clear(&self->scratch);
    return adopt(self, self->second_sort, status);
}

/* Runs a step on all of a sort's events. What it gives goes to the second sort. */
static tracekit_status run_pass(repair_stage *self, tk_source *sort, event_step *step,
                                tk_batch *batch)
{
    tracekit_status status;
    while ((status = adopt(self, sort, tk_pull(sort, batch))) == TRACEKIT_OK) {
        TK_TRY(run_step(self, step, batch));
        TK_TRY(flush_scratch(self));
    }
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

static tracekit_status survey(repair_stage *self, tk_source *sort, event_step *step,
                              tk_batch *batch)
{
    TK_TRY(run_pass(self, sort, step, batch));
    return adopt(self, sort, tracekit_source_rewind(sort));
}

static void take_notice(void *context, const tracekit_notice *notice)
{
    repair_stage *self = context;
    if (tk_is_cured_by_writing(notice->fault))
        tk_count_change(&self->changes, tk_rule_number(notice->fault), notice->place,
                        notice->count);
    tk_deliver_notice(&self->source.options, notice);
}

static bool note_event(repair_stage *self, tk_event *event)
{
    tk_retimer_note(&self->retimer, event);
    self->has_begins |= event->phase == 'B';
    self->has_complete |= event->phase == 'X';
    self->has_async |= tk_is_async(event->phase);
    self->has_flows |= tk_is_flow(event->phase) || TK_FIELD(event, "bind_id");
    return event->phase == TRACEKIT_PHASE_MEMBER || tk_id_census_note(&self->renumberer.ids, event);
}

static tracekit_status read_and_fix(repair_stage *self, tk_batch *batch)
{
    tracekit_status status;
    while ((status = tk_pull_input(&self->source, batch)) == TRACEKIT_OK) {
        tk_fix_events(&self->events, batch);
        TK_TRY(run_step(self, note_event, batch));
        TK_TRY(adopt(self, self->first_sort, tk_sort_add(self->first_sort, batch)));
    }
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

/* Gives an event its new ids and times. Returns its thread, or NULL if there is no memory. */
static const tk_thread_ids *relocate(repair_stage *self, tk_event *event)
{
    const tk_thread_ids *thread = tk_thread_of(&self->renumberer.ids.threads, event);
    if (thread)
        tk_renumber(&self->renumberer, thread, event);
    tk_retime(&self->retimer, event);
    return thread;
}

static bool survey_spans(repair_stage *self, tk_event *event)
{
    if (!tk_event_is_timed(event))
        return true;
    if (!relocate(self, event))
        return false;
    if (tk_is_async(event->phase))
        return tk_async_fixer_survey(&self->async, event);
    return !self->spans.pairs || tk_pairs_survey(&self->pairs, event);
}

/* FXT draws no arrow from an async slice, so a slice of length 0 on its thread takes that over. */
static bool move_flow_to_thread(repair_stage *self, const tk_thread_ids *thread, tk_event *async)
{
    tk_link link;
    if (self->flows.viewer->binds_flows_to_async ||
        !tk_flow_role(async, &(tk_viewer){.binds_flows_to_async = true}, &link) ||
        !tk_fix(&self->changes, TK_RULE_FLOW_OUTSIDE_SLICE, async))
        return true;
    tk_event anchor = tk_bare_copy(async, 'X');
    anchor.flags |= TK_HAS_DURATION;
    tk_move_bound_flow(async, &anchor, &self->scratch.arena);
    return tk_span_fixer_add(&self->spans, thread, &anchor, &self->scratch);
}

static bool fix_spans(repair_stage *self, tk_event *event)
{
    tk_batch *out = &self->scratch;
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        return tk_retimer_replaces(&self->retimer, event) || TK_PUSH(out->events, *event);
    if (event->phase == TRACEKIT_PHASE_METADATA && event->time < 0 && !self->retimer.shift)
        tk_fix(&self->changes, TK_RULE_NEGATIVE_TIME, event);
    const tk_thread_ids *thread = relocate(self, event);
    if (!thread || !tk_event_is_timed(event))
        return thread && TK_PUSH(out->events, *event);
    if (tk_is_async(event->phase))
        return move_flow_to_thread(self, thread, event) &&
               tk_async_fixer_add(&self->async, event, out);
    return tk_span_fixer_add(&self->spans, thread, event, out);
}

static tracekit_status close_open_spans(repair_stage *self)
{
    int64_t end = tk_retimer_end(&self->retimer);
    for (bool is_full = true; is_full;) {
        TK_TRY(check_memory(self, tk_span_fixer_close(&self->spans, end, &self->scratch) &&
                                      tk_async_fixer_close(&self->async, end, &self->scratch)));
        is_full = tk_batch_is_full(&self->scratch);
        TK_TRY(flush_scratch(self));
    }
    return TRACEKIT_OK;
}

static void release_second_round(repair_stage *self)
{
    tracekit_source_free(self->first_sort);
    self->first_sort = NULL;
    tk_pairs_free(&self->pairs);
    tk_span_fixer_free(&self->spans);
    tk_async_fixer_free(&self->async);
    tk_renumberer_free(&self->renumberer);
}

static tracekit_status balance_and_lay_out(repair_stage *self, tk_batch *batch)
{
    const tk_viewer *viewer = self->flows.viewer;
    tk_retimer_plan(&self->retimer, &self->changes, viewer);
    if (viewer->reorders_ties && self->has_begins && self->has_complete &&
        !self->changes.ignored[TK_RULE_JSON_TIE_ORDER])
        self->spans.pairs = &self->pairs;
    TK_TRY(check_memory(self, tk_renumberer_plan(&self->renumberer, &self->changes,
                                                 &self->events.viewer, &self->scratch) &&
                                  tk_retimer_declare(&self->retimer, &self->scratch)));
    TK_TRY(flush_scratch(self));
    if (self->spans.pairs || self->has_async)
        TK_TRY(survey(self, self->first_sort, survey_spans, batch));
    tk_async_fixer_end_survey(&self->async);
    TK_TRY(run_pass(self, self->first_sort, fix_spans, batch));
    TK_TRY(close_open_spans(self));
    release_second_round(self);
    return TRACEKIT_OK;
}

static bool survey_flows(repair_stage *self, tk_event *event)
{
    return !tk_event_is_timed(event) || tk_flow_fixer_survey(&self->flows, event);
}

static bool fix_flows(repair_stage *self, tk_event *event)
{
    if (!tk_event_is_timed(event))
        return TK_PUSH(self->scratch.events, *event);
    return tk_flow_fixer_add(&self->flows, event, &self->scratch);
}

static tracekit_status set_up(repair_stage *self)
{
    tracekit_format format = tracekit_source_format(self->source.input);
    const tk_format *from = tk_format_row(format);
    const tk_format *to =
        tk_format_row(self->format ? self->format : tracekit_format_for_writing(format));
    self->flows.viewer = to->viewer;
    self->spans.counts_ties = from->viewer->keeps_tie_order;
    self->events.viewer = tk_viewer_union(*from->viewer, *to->viewer);
    self->events.invalid_utf8 =
        from->invalid_utf8 ? tk_rule_number(from->invalid_utf8) : TK_RULE_COUNT;

    /* The two sorts hold events at the same time, so they share the budget. */
    tk_options options = self->source.options;
    tracekit_options_set_memory(&options, options.memory / 2);
    self->first_sort = tk_sort_new(&options, TK_SORT_MEASURE | TK_SORT_PLACES);
    self->second_sort = tk_sort_new(&options, TK_SORT_PLACES);
    return check_memory(self, self->first_sort && self->second_sort);
}

static tracekit_status start(repair_stage *self, tk_batch *batch)
{
    self->started = true;
    TK_TRY(set_up(self));
    TK_TRY(read_and_fix(self, batch));
    TK_TRY(balance_and_lay_out(self, batch));
    self->changes_before_flows = self->changes;
    if (!self->has_flows)
        return TRACEKIT_OK;
    TK_TRY(survey(self, self->second_sort, survey_flows, batch));
    return check_memory(self, tk_flow_fixer_end_survey(&self->flows));
}

static void list_changes(repair_stage *self)
{
    self->listed = true;
    tk_list_changes(&self->changes, self->retimer.shift, &self->source);
    if (self->spans.lanes.overflowed)
        tk_notify(&self->source.options, TRACEKIT_NOTICE_WARNING, "too-many-lanes",
                  self->source.name,
                  "one thread needs more lanes than it can have, so some of its spans still "
                  "overlap or lie too deep; repair the result again");
}

static void swap_events(tk_batch *a, tk_batch *b)
{
    tk_batch held = *a;
    a->events = b->events;
    b->events = held.events;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    repair_stage *self = (repair_stage *)source;
    if (!self->started)
        TK_TRY(start(self, batch));
    tracekit_status status = adopt(self, self->second_sort, tk_pull(self->second_sort, batch));
    if (status == TRACEKIT_EOF && !self->listed)
        list_changes(self);
    if (status != TRACEKIT_OK || !self->has_flows)
        return status;
    /* The batch keeps its memory, and its list of events gives way to the one that is built. */
    tk_batch_swap(batch, &self->scratch);
    swap_events(batch, &self->scratch);
    status = run_step(self, fix_flows, batch);
    tk_batch_swap(batch, &self->scratch);
    tk_batch_clear(&self->scratch);
    return status;
}

static tracekit_status start_over(tk_source *source)
{
    repair_stage *self = (repair_stage *)source;
    if (!self->started)
        return TRACEKIT_OK;
    tk_flow_fixer_restart(&self->flows);
    if (!self->listed)
        self->changes = self->changes_before_flows;
    return adopt(self, self->second_sort, tracekit_source_rewind(self->second_sort));
}

static void release(tk_source *source)
{
    repair_stage *self = (repair_stage *)source;
    release_second_round(self);
    tk_word_map_free(&self->spans.lanes.origins);
    tk_flow_fixer_free(&self->flows);
    tracekit_source_free(self->second_sort);
    tk_batch_free(&self->scratch);
}

static const tk_source_class repair_class = {
    .pull = pull, .rewind = start_over, .release = release};

tracekit_source *tracekit_repair(tracekit_source *input, tracekit_format format)
{
    repair_stage *self = tk_stage_new(&repair_class, sizeof *self, input);
    if (!self)
        return NULL;
    tk_divert_notices(input, take_notice, self);
    self->source.sorted = true;
    self->source.live = false;
    self->format = format;
    self->events.changes = &self->changes;
    self->renumberer = TK_RENUMBERER;
    self->async = TK_ASYNC_FIXER(&self->changes);
    tk_pairs_init(&self->pairs);
    tk_span_fixer_init(&self->spans, &self->changes, &self->renumberer);
    tk_flow_fixer_init(&self->flows, &self->changes, &self->spans.lanes.origins);
    return &self->source;
}

void tracekit_repair_ignore(tracekit_source *repair, const char *rule)
{
    if (tracekit_source_status(repair) != TRACEKIT_OK)
        return;
    repair_stage *self = (repair_stage *)repair;
    const tracekit_rule *found = tracekit_rule_find(rule);
    tk_rule number = found ? tk_rule_number(found) : TK_RULE_COUNT;
    if (repair->class != &repair_class || self->started)
        tk_fail(&repair->error, TRACEKIT_ERROR_USAGE,
                "%s needs a source from tracekit_repair that has not been read", __func__);
    else if (!found)
        tk_fail(&repair->error, TRACEKIT_ERROR_USAGE, "there is no rule '%s'", rule ? rule : "");
    else if (!tk_can_be_ignored(number))
        tk_fail(&repair->error, TRACEKIT_ERROR_USAGE,
                "'%s' is a fault of the file's encoding or order, which no output keeps", rule);
    else
        self->changes
            .ignored[number == TK_RULE_FXT_MISNAMED_END ? TK_RULE_SPAN_MISNAMED_END : number] =
            true;
}
