#include "model/omissions.h"

bool tk_marks_overflow(const tk_event *metadata)
{
    if (!TK_STR_IS(metadata->name, "fxt_provider_event"))
        return TK_STR_IS(metadata->name, "trace_buffer_overflowed");
    const tk_arg *kind = TK_ARG(metadata, "event");
    return kind && kind->type == TRACEKIT_TYPE_INT && kind->integer == 0;
}

/* The recorder's instant, or what repair makes of a full buffer's marker, which has no category. */
static bool is_loss_notice(const tk_event *event)
{
    return (event->phase == 'i' || event->phase == 'M') && TK_STR_IS(event->name, TK_LOSS_NAME) &&
           (!event->category.size || TK_STR_IS(event->category, TK_LOSS_CATEGORY));
}

/* Reports give counts as signed numbers. */
static void add_lost_events(tk_omissions *omissions, int64_t count)
{
    omissions->lost_events = (uint64_t)tk_add_clamped((int64_t)omissions->lost_events, count);
}

static bool starts_figure(char phase)
{
    return phase == 'X' || phase == 'B' || phase == 'C' || tk_modern_phase(phase) == 'b';
}

void tk_count_omission(tk_omissions *omissions, const tk_event *event, bool is_selected)
{
    if (is_loss_notice(event)) {
        const tk_arg *count = TK_ARG(event, "count");
        omissions->overflowed = true;
        if (count && (count->type == TRACEKIT_TYPE_INT || count->type == TRACEKIT_TYPE_UINT))
            add_lost_events(omissions, TK_MAX(count->integer, 0));
    } else if (event->phase == TRACEKIT_PHASE_METADATA) {
        omissions->overflowed |= tk_marks_overflow(event);
        omissions->ring_wrapped |= tk_marks_ring_wrap(event);
    } else if (is_selected && (event->flags & TK_HAS_TIME)) {
        omissions->without_length += event->phase == 'X' && tk_has_invalid_length(event);
    } else if (is_selected && starts_figure(event->phase)) {
        omissions->without_time++;
        omissions->has_unreadable_time |= tk_has_unreadable_time(event);
    }
}

void tk_take_omissions(tk_omissions *omissions, tk_batch *batch)
{
    tk_event *events = batch->events.items;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        if (omissions && tk_may_be_omission(&events[index]))
            tk_count_omission(omissions, &events[index], true);
        bool stays = events[index].phase != 'X' || !tk_has_invalid_length(&events[index]);
        if (stays && kept++ != index)
            events[kept - 1] = events[index];
    }
    batch->events.count = kept;
}

void tk_add_omissions(tk_omissions *sum, const tk_omissions *more)
{
    sum->without_time += more->without_time;
    sum->without_length += more->without_length;
    add_lost_events(sum, (int64_t)more->lost_events);
    sum->overflowed |= more->overflowed;
    sum->ring_wrapped |= more->ring_wrapped;
    sum->has_unreadable_time |= more->has_unreadable_time;
}
