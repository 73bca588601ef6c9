/* When and how a filter looks ahead. */
#include "ops/filter/stage.h"
#include "sort/sort.h"

/* With keep-order the budget was meant for no sort, so the plan's takes only a part of it. */
enum {
    KEEP_ORDER_MEMORY_SHARE = 8
};

typedef tracekit_status (*batch_visitor)(tk_filter *filter, tk_batch *batch, void *context);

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

/* No prescan has been made. The evaluator finds out the rest as it goes. */
static const char *unknown_in_input_order(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    if (may_need_names(selection, TRACEKIT_PROPERTY_THREAD) ||
        may_need_names(selection, TRACEKIT_PROPERTY_PROCESS))
        return "the names of threads and processes";
    if (counts_from_first_event(&selection->limits))
        return "the time of the first event";
    if (tk_selection_names_spans(selection) || selection->limits.max_depth ||
        selection->chains.count)
        return "what lies within which span";
    if (tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && tk_can_look_ahead(&filter->base))
        return "the arguments of ends";
    return NULL;
}

bool tk_filter_removes_nothing(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    const tk_prescan *prescan = &filter->prescan;
    if (!tk_selection_narrows(selection))
        return true;
    return !prescan->is_partial && prescan->first_time <= prescan->last_time &&
           !tk_selection_has_limits(selection) && !prescan->has_scheduling &&
           !(tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && prescan->has_ends_with_args) &&
           tk_tracks_accept_all(&filter->tracks) && !filter->base.options.keep_order;
}

const char *tk_filter_unknown(const tk_filter *filter)
{
    if (filter->base.options.keep_order)
        return unknown_in_input_order(filter);
    const tk_selection *selection = &filter->selection;
    const tk_prescan *prescan = &filter->prescan;
    bool picks_threads = tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD) ||
                         tk_selection_has(selection, TRACEKIT_PROPERTY_PROCESS);
    if (tk_selection_has_limits(selection) || prescan->has_flows ||
        (picks_threads &&
         (prescan->has_async || prescan->has_scheduling || prescan->has_objects)) ||
        (tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) && prescan->has_ends_with_args))
        return "what remains of each thread";
    return NULL;
}

void tk_filter_set_bounds(tk_filter *filter)
{
    filter->bounds = tk_selection_bounds(&filter->selection, filter->prescan.first_time);
    filter->window = (tk_window){&filter->bounds, filter->bounds.start < filter->bounds.end};
}

/* Shows all batches of the input, or of a sort that was filled from it, with ordinals as keys. */
static tracekit_status visit(tk_filter *filter, tk_source *source, batch_visitor visitor,
                             void *context)
{
    bool is_input = source == filter->base.input;
    tk_batch batch = {0};
    uint64_t ordinal = 0;
    tracekit_status status = tracekit_source_rewind(source);
    while (status == TRACEKIT_OK && tk_pull(source, &batch) == TRACEKIT_OK) {
        if (is_input && !TK_RESERVE(batch.keys, batch.events.count)) {
            tk_fail_memory(&filter->base.error);
            break;
        }
        while (batch.keys.count < batch.events.count)
            batch.keys.items[batch.keys.count++] = ordinal++;
        status = visitor(filter, &batch, context);
    }
    tk_batch_free(&batch);
    return tk_fail_like(&filter->base.error, &source->error);
}

static tracekit_status prescan_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    (void)context;
    return tk_prescan_batch(&filter->prescan, batch);
}

static tracekit_status sort_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    tk_source *sort = context;
    tk_sort_add(sort, batch);
    return tk_fail_like(&filter->base.error, &sort->error);
}

static tracekit_status evaluate_batch(tk_filter *filter, tk_batch *batch, void *context)
{
    (void)context;
    return tk_evaluate_ahead(&filter->evaluator, batch);
}

static tracekit_status find_causes_in(tk_filter *filter, tk_batch *batch, void *finder)
{
    (void)filter;
    return tk_cause_finder_add(finder, batch);
}

static tracekit_status find_causes(tk_filter *filter, tk_source *ordered)
{
    tk_cause_finder finder = {.causes = &filter->causes,
                              .matcher = &filter->matcher,
                              .budget = &filter->tracks.budget,
                              .bounds = filter->bounds};
    tk_tracks_restart(&filter->tracks);
    tk_cause_finder_init(&finder, &filter->base.options);
    visit(filter, ordered, find_causes_in, &finder);
    TK_TRY(tk_cause_finder_finish(&finder, &filter->base));
    if (tk_selection_has(&filter->selection, TK_SUBJECT_DURING))
        filter->window = tk_intervals_join(&filter->causes.during);
    return TRACEKIT_OK;
}

static tracekit_status evaluate_all(tk_filter *filter, tk_source *ordered)
{
    tk_filter_set_bounds(filter);
    if (tk_selection_names_spans(&filter->selection))
        TK_TRY(find_causes(filter, ordered));
    tk_evaluator_free(&filter->evaluator);
    tk_evaluator_init(&filter->evaluator, &filter->prescan, filter->window, &filter->marks);
    if (tk_selection_has_causes(&filter->selection))
        filter->evaluator.causes = &filter->causes;
    TK_TRY(visit(filter, ordered, evaluate_batch, NULL));
    TK_TRY(tk_evaluator_conclude(&filter->evaluator));
    tk_evaluator_free(&filter->evaluator);
    tk_tracks_restart(&filter->tracks); /* which frees the spans and flows that never ended */
    return TRACEKIT_OK;
}

/* Input order does where spans need only be paired, and that order pairs them rightly. */
static bool needs_time_order(const tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    return filter->prescan.is_disordered || filter->prescan.has_flows ||
           selection->limits.max_depth || selection->chains.count ||
           tk_selection_names_spans(selection);
}

static tracekit_status plan_in_input_order(tk_filter *filter)
{
    tk_source *input = filter->base.input;
    tk_tracks_restart(&filter->tracks);
    TK_TRY(visit(filter, input, prescan_batch, NULL));
    if (!needs_time_order(filter))
        return evaluate_all(filter, input);

    tk_options options = filter->base.options;
    options.keep_order = false;
    options.memory /= KEEP_ORDER_MEMORY_SHARE;
    tk_source *sort = tk_sort_new(&options, 0);
    if (!sort)
        return tk_fail_memory(&filter->base.error);
    sort->name = filter->base.name;
    if (visit(filter, input, sort_batch, sort) == TRACEKIT_OK)
        evaluate_all(filter, sort);
    tracekit_source_free(sort);
    return filter->base.error.status;
}

tracekit_status tk_filter_plan(tk_filter *filter, const char *unknown)
{
    tk_source *base = &filter->base;
    /* After a partial prescan, only an arrow calls for a plan. */
    filter->prescan.has_flows |=
        filter->index ? filter->index->has_flows : filter->prescan.is_partial;
    if (!base->options.keep_order)
        TK_TRY(evaluate_all(filter, base->input));
    else if (tk_can_look_ahead(&filter->base))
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
