/*
 * The repair stage, which drives the fixes in three rounds:
 *
 *   1. Single events are fixed as they are read, and go to the first sort.
 *   2. From there, with all ids and times known, they are renumbered, shifted, balanced, linked and
 *      laid out on lanes (see fixer.h). That changes times and threads, so they go to a
 *      second sort.
 *   3. From there, pairs that viewers would misorder are joined.
 */
#include <tracekit/repair.h>

#include "model/notice.h"
#include "model/omissions.h"
#include "ops/filter/queries.h"
#include "ops/merge/inner_times.h"
#include "ops/repair/events.h"
#include "ops/repair/fixer.h"
#include "ops/repair/samples.h"
#include "ops/validate/diversion.h"
#include "ops/validate/id_clashes.h"
#include "sort/sort.h"
#include "sort/tied_pairs.h"

enum {
    FEATURES =
        TK_PAIRS | TK_NESTING | TK_LANES | TK_ASYNC | TK_FLOWS | TK_SPAN_LABELS | TK_ASYNC_LABELS
};

typedef struct repair_stage {
    tk_source source;
    tracekit_format format;
    tk_source *first_sort;
    tk_source *second_sort;
    tk_source *end_sort; /* holds the fixer's added ends until all other events have gone on */
    bool started;
    bool listed;
    bool has_begins;
    bool needs_prescan;
    bool joins_pairs; /* `second_sort` is then the stage after that sort */
    tk_changes changes;
    tk_event_fixer events;
    tk_fixer fixer;
    tk_sample_fixer samples;
} repair_stage;

/* False if there is no memory. */
typedef bool event_visitor(repair_stage *self, tk_event *event);

static tracekit_status check_memory(repair_stage *self, bool succeeded)
{
    return succeeded && !self->fixer.out.arena.failed ? self->source.error.status
                                                      : tk_fail_memory(&self->source.error);
}

static tracekit_status adopt(repair_stage *self, const tk_source *sort, tracekit_status status)
{
    return status > TRACEKIT_EOF ? tk_fail_like(&self->source.error, &sort->error) : status;
}

static tracekit_status visit(repair_stage *self, event_visitor *visitor, tk_batch *batch)
{
    bool succeeded = !batch->arena.failed;
    for (size_t index = 0; succeeded && index < batch->events.count; index++)
        succeeded = visitor(self, &batch->events.items[index]);
    return check_memory(self, succeeded);
}

static tracekit_status move_to_sort(repair_stage *self, tk_batch *batch, tk_source *sort)
{
    tracekit_status status = batch->events.count ? tk_sort_add(sort, batch) : TRACEKIT_OK;
    tk_batch_clear(batch);
    return adopt(self, sort, status);
}

static tracekit_status flush(repair_stage *self)
{
    TK_TRY(move_to_sort(self, &self->fixer.added_ends, self->end_sort));
    return move_to_sort(self, &self->fixer.out, self->second_sort);
}

/* An end without a name closes the innermost span, whichever it was made for. */
static tracekit_status add_held_ends(repair_stage *self, tk_batch *batch)
{
    while (tk_pull(self->end_sort, batch) == TRACEKIT_OK) {
        batch->keys.count = 0;
        TK_TRY(move_to_sort(self, batch, self->second_sort));
    }
    return tk_fail_like(&self->source.error, &self->end_sort->error);
}

static tracekit_status run_pass(repair_stage *self, event_visitor *visitor, tk_batch *batch)
{
    tk_source *sort = self->first_sort;
    tk_id_table_restart(&self->fixer.timeline);
    tracekit_status status = adopt(self, sort, tracekit_source_rewind(sort));
    while (status == TRACEKIT_OK &&
           (status = adopt(self, sort, tk_pull(sort, batch))) == TRACEKIT_OK) {
        TK_TRY(visit(self, visitor, batch));
        TK_TRY(flush(self));
    }
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

static void take_notice(void *context, const tracekit_notice *notice)
{
    repair_stage *self = context;
    if (tk_is_cured_by_writing(notice->fault))
        tk_count_change(&self->changes, tk_rule_number(notice->fault), notice->place,
                        notice->count);
    /* At that level a rule stands for a change here, and a reader has made none. */
    if (!notice->fault || notice->level != TRACEKIT_NOTICE_INFO)
        tk_deliver_notice(&self->source.options, notice);
}

static bool note_event(repair_stage *self, tk_event *event)
{
    tk_retimer_note(&self->fixer.retimer, event);
    self->has_begins |= event->phase == 'B';
    self->needs_prescan |=
        tk_is_async(event->phase) || tk_is_flow(event->phase) || tk_carries_flow(event);
    self->fixer.may_clash |= tk_may_clash(event);
    return event->phase == TRACEKIT_PHASE_MEMBER || tk_id_table_note(&self->fixer.timeline, event);
}

static tracekit_status note_and_sort(repair_stage *self, tk_batch *batch)
{
    TK_TRY(visit(self, note_event, batch));
    return adopt(self, self->first_sort, tk_sort_add(self->first_sort, batch));
}

static tracekit_status read_and_fix(repair_stage *self, tk_batch *batch)
{
    tracekit_status status;
    while ((status = tk_pull_input(&self->source, batch)) == TRACEKIT_OK) {
        tk_fix_events(&self->events, batch);
        tk_hold_profiles(&self->samples, batch);
        TK_TRY(note_and_sort(self, batch));
    }
    while (status == TRACEKIT_EOF && tk_give_profiles(&self->samples, batch))
        TK_TRY(note_and_sort(self, batch));
    return status == TRACEKIT_EOF ? self->source.error.status : status;
}

static bool take_step(tk_fixer *fixer, tk_event *event, tk_step *step)
{
    tk_retime(&fixer->retimer, event);
    return tk_timeline_step(&fixer->timeline, event, step, FEATURES);
}

static bool is_slice(const tk_step *step)
{
    return step->slice && step->role >= TK_ROLE_INSTANT && step->role <= TK_ROLE_BEGIN;
}

static bool prescan_event(repair_stage *self, tk_event *event)
{
    tk_fixer *fixer = &self->fixer;
    tk_step step;
    if (!take_step(fixer, event, &step))
        return false;
    if (is_slice(&step))
        tk_choose_lane(fixer, &step);
    else if (tk_is_async_role(step.role) && step.slice)
        tk_prescan_async(fixer, event, &step);
    tk_prescan_flows(fixer, event, &step);
    return true;
}

static bool fix_event(repair_stage *self, tk_event *event)
{
    tk_fixer *fixer = &self->fixer;
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        return tk_retimer_replaces(&fixer->retimer, event) ||
               tk_move_samples(&self->samples, event) || TK_PUSH(fixer->out.events, *event);
    if (event->phase == TRACEKIT_PHASE_METADATA && event->time < 0 && !fixer->retimer.shift)
        tk_fix(&self->changes, TK_RULE_NEGATIVE_TIME, event);
    tk_step step;
    if (!take_step(fixer, event, &step) || !tk_renumber(&fixer->renumberer, step.thread, event))
        return false;
    if (tk_may_have_inner_time(event))
        tk_shift_inner_time(event, fixer->retimer.shift, &fixer->out.arena);
    if (step.role == TK_ROLE_FLOW)
        return tk_fix_flow(fixer, event, &step);
    if (step.flow && !tk_fix_carried_flow(fixer, event, &step))
        return false;
    if (step.role == TK_ROLE_END)
        return tk_fix_end(fixer, event, &step);
    if (tk_is_async_role(step.role))
        return tk_fix_async(fixer, event, &step);
    return is_slice(&step) ? tk_fix_slice(fixer, event, &step) : TK_PUSH(fixer->out.events, *event);
}

static void release_second_round(repair_stage *self)
{
    tk_fixer *fixer = &self->fixer;
    tracekit_source_free(self->first_sort);
    tracekit_source_free(self->end_sort);
    self->first_sort = self->end_sort = NULL;
    tk_timeline_free(&fixer->timeline);
    tk_word_map_free(&fixer->renumberer.used);
    tk_word_map_free(&fixer->viewer_tracks);
    tk_paged_array_free(&fixer->async_faults);
    tk_paged_array_free(&fixer->points);
    tk_batch_free(&fixer->out);
    tk_batch_free(&fixer->added_ends);
}

static tracekit_status fix_in_time_order(repair_stage *self, tk_batch *batch)
{
    tk_fixer *fixer = &self->fixer;
    /* An open span lasts to the end of the whole trace, whatever a filter has left of it. */
    int64_t end;
    if (tk_filter_trace_end(self->source.input, &end))
        fixer->retimer.last = TK_MAX(fixer->retimer.last, end);
    tk_retimer_plan(&fixer->retimer, &self->changes, fixer->to);
    TK_TRY(check_memory(self, tk_renumberer_plan(&fixer->renumberer, &self->changes,
                                                 &self->events.viewer, &fixer->out) &&
                                  tk_retimer_declare(&fixer->retimer, &fixer->out)));
    TK_TRY(flush(self));
    if (self->needs_prescan) {
        TK_TRY(run_pass(self, prescan_event, batch));
        TK_TRY(check_memory(self, tk_prescan_unclosed_async(fixer)));
    }
    TK_TRY(run_pass(self, fix_event, batch));
    TK_TRY(add_held_ends(self, batch));
    release_second_round(self);
    return TRACEKIT_OK;
}

static tracekit_status set_up(repair_stage *self)
{
    tracekit_format format = tracekit_source_format(self->source.input);
    const tk_format *from = tk_format_row(format);
    const tk_format *to =
        tk_format_row(self->format ? self->format : tracekit_format_for_writing(format));
    self->fixer.from = from->viewer;
    self->fixer.to = to->viewer;
    self->fixer.timeline.flows.ends_free_ids = to->viewer->flow_end_frees_id;
    self->events.viewer = tk_viewer_union(*from->viewer, *to->viewer);
    self->events.invalid_utf8 =
        from->invalid_utf8 ? tk_rule_number(from->invalid_utf8) : TK_RULE_COUNT;

    /* The two sorts hold events at the same time, so they share the budget. */
    tk_options options = self->source.options;
    options.memory /= 2;
    unsigned extras = TK_SORT_PLACES | TK_SORT_QUIET;
    bool follows_file = !self->changes.ignored[TK_RULE_SPAN_AMBIGUOUS_ORDER];
    self->first_sort = tk_sort_new(&options, extras | TK_SORT_MEASURE | TK_SORT_LANES |
                                                 (follows_file ? TK_SORT_FOLLOW_FILE : 0));
    self->second_sort = tk_sort_new(&options, extras | TK_SORT_FOLLOW_FILE);
    options.memory /= 4; /* open async spans are few in most traces */
    options.progress_handler = NULL;
    self->end_sort = tk_sort_new(&options, extras | TK_SORT_BY_KEY);
    TK_TRY(check_memory(self, self->first_sort && self->second_sort && self->end_sort));
    self->first_sort->name = self->second_sort->name = self->end_sort->name = self->source.name;
    return TRACEKIT_OK;
}

static tracekit_status start(repair_stage *self, tk_batch *batch)
{
    self->started = true;
    TK_TRY(set_up(self));
    TK_TRY(read_and_fix(self, batch));
    TK_TRY(fix_in_time_order(self, batch));
    if (!self->has_begins || !self->fixer.to->reorders_ties ||
        self->changes.ignored[TK_RULE_JSON_TIE_ORDER])
        return TRACEKIT_OK;
    self->second_sort = tk_join_tied_pairs(tk_sort_with(self->second_sort, TK_SORT_MEASURE));
    self->joins_pairs = self->second_sort;
    return check_memory(self, self->joins_pairs);
}

/* To drop a few events that never had a time is a cure. To drop one that had, or all, is a loss. */
static void admit_loss(repair_stage *self)
{
    const tk_event_fixer *events = &self->events;
    uint64_t lost =
        events->has_time ? events->unreadable_times : self->changes.counts[TK_RULE_MISSING_TIME];
    if (!lost)
        return;
    self->source.read.partial = true;
    tk_notify(&self->source.options, TRACEKIT_NOTICE_LOST, "missing-time", self->source.name,
              "could not repair %llu event%s without a valid time%s", (unsigned long long)lost,
              lost == 1 ? "" : "s", events->unreadable_times ? "; " TK_TIME_UNIT_HINT : "");
}

static void list_changes(repair_stage *self)
{
    const tk_source *source = &self->source;
    self->listed = true;
    tk_place first;
    uint64_t joined = self->joins_pairs ? tk_joined_pairs(self->second_sort, &first) : 0;
    if (joined)
        tk_count_change(&self->changes, TK_RULE_JSON_TIE_ORDER, first, joined);
    tk_list_changes(&self->changes, self->fixer.retimer.shift, source);
    admit_loss(self);
    if (self->fixer.is_out_of_lanes)
        tk_notify(&source->options, TRACEKIT_NOTICE_LOST, "too-many-lanes", source->name,
                  "one thread needs more lanes than it can have, so some of its spans still "
                  "overlap or lie too deep; repair the result again");
    if (self->fixer.backward_flows)
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "flow-backwards", source->name,
                  "kept %llu flow%s whose end comes before its start, and cannot move that far "
                  "without binding to another slice; viewers draw no arrow until the clocks agree",
                  (unsigned long long)self->fixer.backward_flows,
                  self->fixer.backward_flows == 1 ? "" : "s");
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    repair_stage *self = (repair_stage *)source;
    if (!self->started)
        TK_TRY(start(self, batch));
    tracekit_status status = adopt(self, self->second_sort, tk_pull(self->second_sort, batch));
    if (status == TRACEKIT_EOF && !self->listed)
        list_changes(self);
    return status;
}

static tracekit_status start_over(tk_source *source)
{
    repair_stage *self = (repair_stage *)source;
    return self->started ? adopt(self, self->second_sort, tracekit_source_rewind(self->second_sort))
                         : TRACEKIT_OK;
}

static void release(tk_source *source)
{
    repair_stage *self = (repair_stage *)source;
    release_second_round(self);
    tk_sample_fixer_free(&self->samples);
    tracekit_source_free(self->second_sort);
}

static const tk_source_class repair_class = {
    .pull = pull, .rewind = start_over, .release = release};

tracekit_source *tracekit_repair(tracekit_source *input, tracekit_format format)
{
    repair_stage *self = tk_stage_new(&repair_class, sizeof *self, input);
    if (!self)
        return NULL;
    tk_source *source = &self->source;
    tk_fixer *fixer = &self->fixer;
    tk_divert_notices(input, take_notice, self);
    source->sorted = true;
    source->live = source->clipped = false;
    self->format = format;
    self->events.changes = fixer->changes = &self->changes;
    fixer->budget = tk_table_budget(&source->options, &source->error, source->name);
    tk_id_table_init(&fixer->timeline, sizeof(tk_fixed_slice), &fixer->budget);
    fixer->renumberer = (tk_renumberer){.timeline = &fixer->timeline,
                                        .used = TK_WORD_MAP_WITHIN(&fixer->budget, bool)};
    fixer->viewer_tracks = TK_WORD_MAP_WITHIN(&fixer->budget, tk_viewer_track);
    tk_paged_array_init(&fixer->async_faults, &source->options, &source->error);
    tk_sample_fixer_init(&self->samples, fixer, source);
    tk_paged_array_init(&fixer->points, &source->options, &source->error);
    return source;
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
