/* When and how a filter looks ahead. */
#include "ops/cut/limit.h"
#include "ops/filter/stage.h"
#include "sort/sort.h"

/* With keep-order the budget was meant for no sort, so the plan's takes only a part of it. */
enum {
    KEEP_ORDER_MEMORY_SHARE = 8
};

typedef tracekit_status (*batch_visitor)(tk_filter *filter, tk_batch *batch, void *context);

/* A stage may call itself live only because its reader was not yet open when it was made. */
bool tk_filter_can_look_ahead(const tk_filter *filter)
{
    const tk_source *source = filter->base.input;
    while (source->class->rewind && source->live && source->input)
        source = source->input;
    return source->class->rewind && !source->live;
}

static bool may_need_names(const tk_selection *selection, int property)
{
    const tk_conditions *conditions = &selection->conditions[property];
    for (size_t index = 0; index < conditions->count; index++) {
        const char *text = conditions->items[index].text;
        if (text[strspn(text, "0123456789:-")])
            return true;
    }
    return false;
}

static bool counts_from_first_event(const tk_limits *limits)
{
    return limits->start.origin == TRACEKIT_ORIGIN_FIRST_EVENT ||
           limits->end.origin == TRACEKIT_ORIGIN_FIRST_EVENT ||
           (limits->duration && !limits->start.is_set && !limits->end.is_set);
}

/* No survey has been made. The judge finds out the rest as it goes. */
static const char *unknown_in_input_order(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    if (may_need_names(selection, TRACEKIT_PROPERTY_THREAD) ||
        may_need_names(selection, TRACEKIT_PROPERTY_PROCESS))
        return "the names of threads and processes";
    if (counts_from_first_event(&selection->limits))
        return "the time of the first event";
    if (tk_selection_has(selection, TK_SUBJECT_DURING) || selection->limits.max_depth ||
        selection->chains.count)
        return "what lies within which span";
    if (tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && tk_filter_can_look_ahead(filter))
        return "the arguments of ends";
    return NULL;
}

bool tk_filter_removes_nothing(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    const tk_survey *survey = &filter->survey;
    if (!tk_selection_narrows(selection))
        return true;
    return !survey->is_partial && survey->first_time <= survey->last_time &&
           !tk_selection_has_limits(selection) &&
           !(tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && survey->has_ends_with_args) &&
           tk_tracks_accept_all(&filter->tracks) && !filter->base.options.keep_order;
}

const char *tk_filter_unknown(const tk_filter *filter)
{
    if (filter->base.options.keep_order)
        return unknown_in_input_order(filter);
    const tk_selection *selection = &filter->selection;
    const tk_survey *survey = &filter->survey;
    bool picks_threads = tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD) ||
                         tk_selection_has(selection, TRACEKIT_PROPERTY_PROCESS);
    if (tk_selection_has_limits(selection) || survey->has_arrows ||
        (picks_threads && survey->has_async) ||
        (tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && survey->has_ends_with_args))
        return "what remains of each thread";
    return NULL;
}

void tk_filter_set_bounds(tk_filter *filter)
{
    filter->bounds = tk_selection_bounds(&filter->selection, filter->survey.first_time);
    filter->window = (tk_window){&filter->bounds, filter->bounds.start < filter->bounds.end};
}

/* Shows all batches of the input, or of a sort that was filled from it, with their ordinals. */
static tracekit_status visit(tk_filter *filter, tk_source *source, batch_visitor visitor,
                             void *context)
{
    bool is_input = source == filter->base.input;
    tk_batch batch = {0};
    uint64_t ordinal = 0;
    tracekit_status status = tracekit_source_rewind(source);
    while (status == TRACEKIT_OK && tk_pull(source, &batch) == TRACEKIT_OK) {
        for (size_t index = 0; is_input && index < batch.events.count; index++)
            batch.events.items[index].offset = ordinal++;
        status = visitor(filter, &batch, context);
    }
    tk_batch_free(&batch);
    return tk_fail_like(&filter->base.error, &source->error);
}

static tracekit_status survey_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    (void)context;
    return tk_survey_batch(&filter->survey, batch);
}

static tracekit_status sort_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    tk_source *sort = context;
    tk_sort_add(sort, batch);
    return tk_fail_like(&filter->base.error, &sort->error);
}

static tracekit_status judge_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    (void)context;
    return tk_judge_ahead(&filter->judge, batch);
}

/* False if there is no memory. A span without length is a window of one nanosecond. */
static bool add_during(tk_filter *filter, int64_t start, int64_t end)
{
    if (end != TK_NEVER_ENDS &&
        tk_subtract_clamped(end, start) < filter->selection.limits.during_min)
        return true;
    tk_interval interval = {TK_MAX(start, filter->bounds.start),
                            TK_MIN(TK_MAX(end, tk_add_clamped(start, 1)), filter->bounds.end)};
    return interval.start >= interval.end || tk_intervals_add(&filter->during, interval);
}

static bool find_during_in(tk_filter *filter, tk_spans *spans, const tk_event *event)
{
    tk_role role = tk_role_of(event);
    if (role == TK_ROLE_COMPLETE)
        return !tk_hits_of(&filter->matcher, TK_SUBJECT_DURING, event->name) ||
               add_during(filter, event->time, tk_event_end(event));
    bool begins = role == TK_ROLE_BEGIN || role == TK_ROLE_ASYNC_BEGIN;
    if (!begins && role != TK_ROLE_END && role != TK_ROLE_ASYNC_END)
        return true;
    tk_filter_track *track = tk_track_of(&filter->tracks, event);
    if (!track)
        return false;
    if (!begins) {
        const tk_span *span = tk_spans_close(spans, &track->anchors.nest, event);
        return !span || !span->kept || add_during(filter, span->start, event->time);
    }
    tk_span *span = tk_spans_open(spans, &track->anchors.nest, event, 0);
    if (span)
        span->kept = tk_hits_of(&filter->matcher, TK_SUBJECT_DURING, event->name);
    return span;
}

static tracekit_status find_during_in_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    tk_spans *spans = context;
    for (size_t index = 0; index < batch->events.count; index++) {
        if (!find_during_in(filter, spans, &batch->events.items[index]))
            return tk_fail_memory(&filter->base.error);
    }
    return tk_check_followed(&filter->base, spans->pool.count + filter->during.joined);
}

static tracekit_status find_during(tk_filter *filter, tk_source *ordered)
{
    tk_spans spans = TK_NO_SPANS;
    tk_tracks_restart(&filter->tracks);
    visit(filter, ordered, find_during_in_batch, &spans);
    size_t cursor = 0;
    for (const tk_span *span; (span = tk_spans_next_unended(&spans, &cursor));) {
        if (span->kept && !add_during(filter, span->start, TK_NEVER_ENDS))
            tk_fail_memory(&filter->base.error);
    }
    tk_spans_free(&spans);
    filter->window = tk_intervals_join(&filter->during);
    return filter->base.error.status;
}

static tracekit_status judge_all(tk_filter *filter, tk_source *ordered)
{
    tk_filter_set_bounds(filter);
    if (tk_selection_has(&filter->selection, TK_SUBJECT_DURING))
        TK_TRY(find_during(filter, ordered));
    tk_judge_free(&filter->judge);
    tk_judge_init(&filter->judge, &filter->survey, filter->window, &filter->marks);
    TK_TRY(visit(filter, ordered, judge_batch, NULL));
    TK_TRY(tk_judge_conclude(&filter->judge));
    tk_judge_free(&filter->judge);
    return TRACEKIT_OK;
}

/* Input order does where spans need only be paired, and that order pairs them rightly. */
static bool needs_time_order(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    return filter->survey.is_disordered || filter->survey.has_arrows ||
           selection->limits.max_depth || selection->chains.count ||
           tk_selection_has(selection, TK_SUBJECT_DURING);
}

static tracekit_status plan_in_input_order(tk_filter *filter)
{
    tk_source *input = filter->base.input;
    tk_tracks_restart(&filter->tracks);
    TK_TRY(visit(filter, input, survey_batch, NULL));
    if (!needs_time_order(filter))
        return judge_all(filter, input);

    tk_options options = filter->base.options;
    options.keep_order = false;
    options.memory /= KEEP_ORDER_MEMORY_SHARE;
    tk_source *sort = tk_sort_new(&options, TK_SORT_PLACES);
    if (!sort)
        return tk_fail_memory(&filter->base.error);
    if (visit(filter, input, sort_batch, sort) == TRACEKIT_OK)
        judge_all(filter, sort);
    tracekit_source_free(sort);
    return filter->base.error.status;
}

tracekit_status tk_filter_plan(tk_filter *filter, const char *unknown)
{
    tk_source *base = &filter->base;
    /* After a partial survey, only an arrow calls for a plan. */
    filter->survey.has_arrows |= filter->survey.is_partial;
    if (!base->options.keep_order)
        TK_TRY(judge_all(filter, base->input));
    else if (tk_filter_can_look_ahead(filter))
        TK_TRY(plan_in_input_order(filter));
    else
        return tk_fail(&base->error, TRACEKIT_ERROR_USAGE,
                       "%s: the selection must look ahead for %s, but this input cannot be read "
                       "twice; give a file, or do without --keep-order",
                       base->name, unknown);
    filter->planned = true;
    filter->ordinal = 0;
    return tk_rewind_input(base);
}
