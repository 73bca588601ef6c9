/* The filter's pass that gives events: see stage.h. */
#include <stdlib.h>

#include "model/metadata.h"
#include "model/system_trace.h"
#include "ops/cut/trim_members.h"
#include "ops/filter/drop_args.h"
#include "ops/filter/queries.h"
#include "ops/filter/stage.h"

static bool clips(const tk_selection *selection)
{
    return selection->limits.clip && tk_selection_has_window(selection);
}

static bool keeps_metadata(tk_filter *filter, const tk_event *metadata)
{
    tk_matcher *matcher = &filter->matcher;
    tk_hits hits = tk_hits_of(matcher, TRACEKIT_PROPERTY_PHASE, TK_STR("M"));
    bool is_asked_for = hits & ~TK_EXCLUDED;
    if (!tk_describes_thread(metadata) && !tk_describes_process(metadata))
        hits |= tk_match(matcher, TRACEKIT_PROPERTY_NAME, metadata->name) |
                tk_match(matcher, TRACEKIT_PROPERTY_CATEGORY, metadata->category);
    if ((hits & TK_EXCLUDED) || !tk_tracks_remains(&filter->tracks, metadata, is_asked_for))
        return false;
    filter->asked_for_metadata |= is_asked_for;
    return true;
}

static void filter_metadata(tk_filter *filter, tk_batch *batch)
{
    bool narrows = tk_selection_narrows(&filter->selection);
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        bool goes = event->phase == TRACEKIT_PHASE_MEMBER
                        ? tk_hits_of(&filter->matcher, TK_SUBJECT_DROPPED_MEMBER, event->name)
                        : event->phase == TRACEKIT_PHASE_METADATA && narrows &&
                              !keeps_metadata(filter, event);
        if (!goes)
            batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
}

/* Its lines are events by now, so dropping that member must drop them. */
static void drop_system_text(tk_filter *filter, tk_batch *batch)
{
    size_t kept = 0;
    bool is_asked = false;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        bool is_line = TK_FIELD(event, TK_LINE_FIELD);
        if (is_line && !is_asked &&
            !tk_hits_of(&filter->matcher, TK_SUBJECT_DROPPED_MEMBER, TK_STR(TK_SYSTEM_MEMBER)))
            return;
        is_asked |= is_line;
        if (!is_line)
            batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
}

static void trim(tk_filter *filter, tk_batch *batch)
{
    if (filter->selection.conditions[TK_SUBJECT_DROPPED_MEMBER].count)
        drop_system_text(filter, batch);
    bool is_clipped = clips(&filter->selection);
    for (size_t index = 0; is_clipped && index < batch->events.count; index++)
        tk_window_clip(filter->window, &batch->events.items[index]);
    tk_drop_args(&filter->matcher, batch);
}

static void apply_marks(tk_filter *filter, tk_batch *batch)
{
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        uint64_t ordinal = filter->ordinal++;
        if (ordinal < filter->decided)
            continue;
        filter->total += event->phase != TRACEKIT_PHASE_MEMBER;
        if (tk_role_of(event) < TK_ROLE_METADATA) {
            unsigned mark = *tk_mark_of(&filter->marks, ordinal);
            if (!(mark & TK_MARK_KEPT) ||
                (mark != TK_MARK_KEPT &&
                 !tk_cut_flows(event, &filter->marks, ordinal, &batch->arena)))
                continue;
        }
        batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
}

/* A sort gives members and metadata first, so most of its batches need no search. */
static bool may_hold_metadata(const tk_filter *filter, const tk_batch *batch)
{
    return batch->events.count &&
           (!filter->base.input->sorted || !tk_event_is_timed(&batch->events.items[0]));
}

/* Members are not events. */
static uint64_t count_events(const tk_filter *filter, const tk_batch *batch)
{
    uint64_t count = batch->events.count;
    for (size_t index = may_hold_metadata(filter, batch) ? batch->events.count : 0; index-- > 0;)
        count -= batch->events.items[index].phase == TRACEKIT_PHASE_MEMBER;
    return count;
}

/* The first batch has come, so a sort has shown all events to the prescan. */
static const char *start(tk_filter *filter)
{
    filter->started = true;
    filter->passes_all = tk_filter_removes_nothing(filter);
    const char *unknown = filter->passes_all ? NULL : tk_filter_unknown(filter);
    if (!unknown) {
        tk_filter_set_bounds(filter);
        tk_tracks_keep_seen(&filter->tracks);
        tk_evaluator_free(&filter->evaluator);
        tk_evaluator_init(&filter->evaluator, &filter->prescan, filter->window, NULL);
        filter->evaluator.is_only_pass = !tk_can_look_ahead(&filter->base);
    }
    return unknown;
}

/* Returns what stood in the way, or NULL. */
static const char *evaluate_at_once(tk_filter *filter, tk_batch *batch)
{
    const char *unknown = filter->started ? NULL : start(filter);
    if (unknown || filter->passes_all)
        return unknown;
    tk_evaluate_at_once(&filter->evaluator, batch);
    /* In a pipe, pairing in input order is the best that can be done. */
    if (filter->evaluator.met_disorder && filter->base.options.keep_order &&
        tk_can_look_ahead(&filter->base))
        return "the begin of an end";
    return filter->evaluator.unknown;
}

static tracekit_status decide_at_once(tk_filter *filter, tk_batch *batch)
{
    size_t count = batch->events.count;
    uint64_t events = count_events(filter, batch);
    const char *unknown = evaluate_at_once(filter, batch);
    TK_TRY(filter->base.error.status);
    if (unknown) {
        batch->events.count = 0;
        filter->decided = filter->ordinal;
        return tk_filter_plan(filter, unknown);
    }
    filter->ordinal += count;
    filter->total += events;
    return TRACEKIT_OK;
}

static tracekit_status conclude(tk_filter *filter)
{
    bool is_first = !filter->concluded;
    filter->concluded = true;
    return is_first ? tk_filter_explain(filter) : TRACEKIT_OK;
}

/* What holds the samples has gone round the filter, and still has to lose what is to be dropped. */
static tracekit_status finish_packed(void *context, tk_batch *batch, bool is_last)
{
    tk_filter *filter = context;
    filter_metadata(filter, batch);
    tk_drop_args(&filter->matcher, batch);
    for (size_t index = 0; index < batch->events.count; index++)
        filter->kept += batch->events.items[index].phase != TRACEKIT_PHASE_MEMBER;
    return is_last ? conclude(filter) : filter->base.error.status;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_filter *filter = (tk_filter *)source;
    if (!filter->connected)
        TK_TRY(tk_filter_connect(filter));
    tracekit_status status = tk_pull_input(source, batch);
    if (status == TRACEKIT_EOF && !filter->samples.unpacked)
        TK_TRY(conclude(filter));
    TK_TRY(status);
    if (filter->prescan.omissions && !filter->prescan.is_stage) {
        if (filter->ordinal == 0) /* a plan starts the input over */
            *filter->prescan.omissions = (tk_omissions){0};
        tk_prescan_omissions(&filter->prescan, batch);
    }
    if (filter->prescan.is_partial)
        tk_prescan_times(&filter->prescan, batch);
    if (filter->planned)
        apply_marks(filter, batch);
    else
        TK_TRY(decide_at_once(filter, batch));
    if (may_hold_metadata(filter, batch))
        filter_metadata(filter, batch);
    if (!filter->passes_all && filter->base.input->sorted)
        TK_TRY(tk_keep_ends(&filter->ends, batch));
    trim(filter, batch);
    filter->kept += count_events(filter, batch);
    for (size_t index = 0; filter->samples.unpacked && index < batch->events.count; index++)
        filter->kept -= tk_sample_key(&filter->samples, &batch->events.items[index]) != NULL;
    return source->error.status;
}

static tracekit_status rewind_filter(tk_source *source)
{
    tk_filter *filter = (tk_filter *)source;
    filter->started = false;
    tk_timeline_restart(&filter->ends.timeline);
    filter->ordinal = filter->decided = filter->kept = filter->total = 0;
    return filter->connected || source->options.keep_order ? tk_rewind_input(source) : TRACEKIT_OK;
}

static void release(tk_source *source)
{
    tk_filter *filter = (tk_filter *)source;
    tk_evaluator_free(&filter->evaluator);
    tk_marks_free(&filter->marks);
    tk_sample_store_free(&filter->samples);
    free(filter->causes.during.list.items);
    tk_paged_array_free(&filter->causes.reaches);
    tk_timeline_free(&filter->tracks.timeline);
    tk_timeline_free(&filter->ends.timeline);
    tk_matcher_free(&filter->matcher);
    tk_selection_release(&filter->selection);
}

static const tk_source_class filter_class = {
    .pull = pull, .rewind = rewind_filter, .release = release};

static void set_up(tk_filter *filter, const tk_selection *original)
{
    tk_source *base = &filter->base;
    tk_selection *selection = &filter->selection;
    tk_selection_copy(selection, original);
    tk_fail_like(&base->error, &selection->error);
    tk_matcher_init(&filter->matcher, selection, &base->error);
    tk_tracks_init(&filter->tracks, &filter->matcher, base);
    tk_end_keeper_init(&filter->ends, base);
    tk_prescan_init(&filter->prescan, base, &filter->tracks);
    tk_marks_init(&filter->marks, base);
    tk_paged_array_init(&filter->causes.reaches, &base->options, &base->error);
    tk_sample_store_init(&filter->samples, base);
    base->sorted = (base->input->sorted || !base->options.keep_order) && !clips(selection);
    base->clipped |= clips(selection);
    base->live &= base->options.keep_order;
}

tracekit_source *tracekit_filter(tracekit_source *input, const tracekit_selection *selection)
{
    if (!selection) {
        tracekit_source_free(input);
        return NULL;
    }
    tk_filter *filter = tk_stage_new(&filter_class, sizeof *filter, input);
    if (!filter)
        return NULL;
    set_up(filter, selection);
    if (!tk_selection_narrows(selection))
        return &filter->base;
    tk_packing packing = {&filter->samples, tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD),
                          finish_packed, filter};
    return tk_trim_members(tk_pack_samples(&filter->base, packing), NULL);
}

static const tk_filter *as_filter(const tk_source *source)
{
    source = tk_before_packing(tk_before_trimming(source));
    return source && source->class == &filter_class ? (const tk_filter *)source : NULL;
}

uint64_t tracekit_filter_kept(const tracekit_source *filter)
{
    return as_filter(filter) ? as_filter(filter)->kept : 0;
}

uint64_t tracekit_filter_total(const tracekit_source *filter)
{
    const tk_filter *found = as_filter(filter);
    if (!found)
        return 0;
    if (found->index)
        return found->index->events;
    uint64_t total = found->total + found->prescan.dropped + found->samples.profiles.records.count;
    return total - TK_MIN(total, found->samples.unpacked);
}

bool tk_filter_asks_for_async(tk_source *source)
{
    tk_filter *filter = tk_untyped(as_filter(source));
    return filter &&
           (tk_hits_of(&filter->matcher, TRACEKIT_PROPERTY_PHASE, TK_STR("S")) & ~TK_EXCLUDED);
}

bool tk_filter_excludes_name(tk_source *source, tk_str name)
{
    tk_filter *filter = tk_untyped(as_filter(source));
    return filter && (tk_hits_of(&filter->matcher, TRACEKIT_PROPERTY_NAME, name) & TK_EXCLUDED);
}

bool tk_filter_count_omissions(tk_source *source, tk_omissions *omissions)
{
    tk_filter *filter = tk_untyped(as_filter(source));
    if (!filter || filter->connected)
        return false;
    filter->prescan.omissions = omissions;
    filter->ends.is_measured_only = true;
    return true;
}

bool tk_filter_matched_nothing(const tk_source *source)
{
    const tk_filter *filter = as_filter(source);
    return filter && filter->matched_nothing;
}

bool tk_filter_trace_end(const tk_source *source, int64_t *end)
{
    const tk_filter *filter = as_filter(source);
    if (!filter || filter->prescan.first_time > filter->prescan.last_time)
        return false;
    *end = filter->prescan.last_time;
    for (size_t index = 0; index < filter->samples.profiles.records.count; index++) {
        const tk_event *held = &filter->samples.profiles.records.items[index].event;
        *end = tk_event_is_timed(held) ? TK_MAX(*end, held->time) : *end;
    }
    if (clips(&filter->selection) && filter->window.count)
        *end = TK_MIN(*end, filter->window.items[filter->window.count - 1].end);
    return true;
}
