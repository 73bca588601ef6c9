#include "ops/cut/named_spans.h"

#include <stdlib.h>

#include "ops/cut/flows.h"

void tk_span_search_init(tk_span_search *search, const tk_options *options, tk_budget *budget)
{
    tk_data_sizes sizes = {.slice = sizeof(tk_launch_slice), .process = search->process_data};
    tk_timeline_init(&search->timeline, sizes, budget);
    search->timeline.flows.most_ended = TK_MOST_ENDED_FLOWS;
    tk_launches_init(&search->launches, options, budget);
}

void tk_span_search_free(tk_span_search *search)
{
    tk_launches_free(&search->launches);
    tk_timeline_free(&search->timeline);
}

static bool report(tk_span_search *search, const tk_slice *slice)
{
    const tk_launch_slice *data = TK_DATA(tk_launch_slice, slice);
    tk_named_span span = {data->ordinal, slice->start, slice->end, slice->thread, data->tag};
    return !span.tag || search->found(search->context, &span);
}

bool tk_span_search_add(tk_span_search *search, const tk_event *event, uint64_t ordinal)
{
    tk_role role = tk_role_of(event);
    bool starts = role == TK_ROLE_COMPLETE || role == TK_ROLE_BEGIN || role == TK_ROLE_ASYNC_BEGIN;
    bool ends = role == TK_ROLE_END || role == TK_ROLE_ASYNC_END;
    uint32_t tag = starts ? search->match(search->context, event) : 0;
    if (!search->notes_launches && (role == TK_ROLE_COMPLETE ? !tag : !starts && !ends))
        return true;
    tk_step step;
    unsigned features = search->notes_launches ? TK_LAUNCH_FEATURES : TK_PAIRS | TK_NAMES;
    if (!tk_timeline_step(&search->timeline, event, &step, features | TK_ASYNC))
        return false;
    if (step.slice && (starts || role == TK_ROLE_INSTANT))
        *TK_DATA(tk_launch_slice, step.slice) = (tk_launch_slice){.ordinal = ordinal, .tag = tag};
    if (search->notes_launches && !tk_launches_note(&search->launches, event, &step, ordinal))
        return false;
    if (role != TK_ROLE_COMPLETE)
        return !ends || !step.slice || report(search, step.slice);
    tk_named_span span = {ordinal, event->time, tk_span_end(event), step.thread, tag};
    return !tag || search->found(search->context, &span);
}

bool tk_span_search_finish(tk_span_search *search)
{
    tk_slices open = {0};
    bool succeeded = tk_timeline_list_open(&search->timeline, &open);
    for (size_t index = 0; succeeded && index < open.count; index++)
        succeeded = report(search, open.items[index]);
    free(open.items);
    return succeeded;
}
