#include "timeline/file_order.h"

#include "model/ahead.h"
#include "timeline/step.h"

typedef struct file_thread {
    int64_t latest_half; /* the time of its latest begin or end */
    int64_t tie_start;
    int64_t flow_time; /* of the latest inside a begin, if `has_flows` */
    struct {
        int64_t start;
        int64_t end;
        uint64_t begins_before; /* in the timeline, when it was complete */
    } last_span;
    int64_t children_first; /* the spans that hold the one before them, less those held by it */
    uint32_t section;
    uint8_t tie;
    uint8_t tied_ends; /* at `latest_half` */
    uint8_t roles;     /* a bit for begins, and one for complete events */
    bool has_halves;
    bool has_flows;
    bool is_reordered;  /* its begins and ends are not in time order */
    bool is_unreadable; /* nor do they pair up in the order of the file */
} file_thread;

/* A begin of a reordered thread, or an async one, until its own end has come. */
typedef struct serial_begin {
    tk_slice *slice; /* NULL once another end has closed it */
    uint64_t ordinal;
    int64_t closed_at;
} serial_begin;

void tk_file_order_init(tk_file_order *order, size_t memory)
{
    *order = (tk_file_order){.budget.limit = memory};
    tk_data_sizes sizes = {.slice = sizeof(int64_t), .thread = sizeof(file_thread)};
    tk_timeline_init(&order->timeline, sizes, &order->budget);
    tk_timeline_exempt_threads(&order->timeline);
    order->serials = TK_WORD_MAP_WITHIN(&order->budget, serial_begin);
}

TK_ALWAYS_INLINE void note_whole_span(file_thread *thread, int64_t start, int64_t end,
                                      uint64_t begins, bool counts)
{
    if (end <= start)
        return;
    bool holds = start <= thread->last_span.start && end >= thread->last_span.end;
    bool is_held = start >= thread->last_span.start && end <= thread->last_span.end;
    if (counts && thread->last_span.end > thread->last_span.start)
        thread->children_first += holds - is_held;
    thread->last_span.start = start;
    thread->last_span.end = end;
    thread->last_span.begins_before = begins;
}

TK_ALWAYS_INLINE void note_start(tk_file_order *order, file_thread *thread, tk_event *event,
                                 tk_role role)
{
    const unsigned both = 1U << TK_ROLE_BEGIN | 1U << TK_ROLE_COMPLETE;
    bool is_tied = thread->roles && event->time == thread->tie_start;
    thread->tie = is_tied ? (uint8_t)(thread->tie + (thread->tie < UINT8_MAX)) : 0;
    thread->tie_start = event->time;
    thread->roles |= (uint8_t)(1U << role);
    event->tie = thread->roles == both ? thread->tie : 0;
    if (TK_UNLIKELY(thread->roles == both))
        order->needs_lengths = order->is_mixed = true;
}

static TK_NEVER_INLINE void note_disorder(tk_file_order *order, file_thread *thread)
{
    if (thread->has_halves) {
        order->needs_pairing = thread->is_reordered = true;
        thread->is_unreadable |= thread->section != order->section;
    }
    thread->has_halves = true;
    thread->section = order->section;
}

TK_ALWAYS_INLINE bool note_half(tk_file_order *order, tk_thread *own, tk_event *event, tk_role role)
{
    file_thread *thread = TK_DATA(file_thread, own);
    if (TK_UNLIKELY(event->time < thread->latest_half || thread->section != order->section ||
                    !thread->has_halves))
        note_disorder(order, thread);
    if (role == TK_ROLE_END && TK_UNLIKELY(thread->has_flows && thread->flow_time == event->time)) {
        order->has_flows_before_ends = true;
        /* Between two ends, only the lengths tell that it is not the first one's. */
        order->needs_lengths |= event->time == thread->latest_half && thread->tied_ends;
    }
    thread->tied_ends = (uint8_t)((event->time == thread->latest_half ? thread->tied_ends : 0) +
                                  (role == TK_ROLE_END));
    thread->latest_half = event->time;
    if (TK_UNLIKELY(event->flags & TK_PASSED_OVER)) {
        order->needs_lengths = true;
        return true;
    }
    bool pairs_by_time = event->flags & TK_PAIRS_BY_TIME;
    event->flags &= (uint16_t) ~(TK_MEASURED | TK_PAIRS_BY_TIME);
    event->duration = 0;
    tk_step step;
    if (TK_UNLIKELY(order->budget.exceeded ||
                    !tk_timeline_step_on(&order->timeline, event, role, own, &step, TK_PAIRS)))
        return order->budget.exceeded;
    const tk_slice *span = step.slice;
    if (TK_UNLIKELY(!span || span->start > event->time || pairs_by_time)) {
        thread->is_unreadable = true;
        return true;
    }
    event->duration = (int64_t)span->ordinal;
    if (role == TK_ROLE_END)
        note_whole_span(thread, span->start, span->end, order->timeline.slice_count,
                        span->ordinal > thread->last_span.begins_before);
    return true;
}

/* Pairing all async events here would be slow, so only an end right after its begin is noted. */
static void note_async(tk_file_order *order, tk_event *event, bool is_begin)
{
    const tk_arg *field = TK_FIELD(event, "id");
    field = field ? field : TK_FIELD(event, "id2");
    uint64_t id = !field                          ? 0
                  : tk_type_has_text(field->type) ? tk_str_hash(field->text)
                                                  : field->word;
    struct tk_last_async last = order->last_async;
    bool continues = order->async_begins && id == last.id;
    order->needs_async_pairing |= continues && is_begin && !last.serial && event->time < last.time;
    order->last_async =
        (struct tk_last_async){id, event->time, is_begin ? ++order->async_begins : 0};
    event->duration = is_begin ? order->async_begins : continues ? last.serial : 0;
}

/* An end that waits for the next slice is the same before and after an end. */
static bool note_flow(tk_file_order *order, tk_event *flow)
{
    if (order->timeline.slice_count == 0)
        return true;
    tk_thread *own = tk_timeline_thread(&order->timeline, flow, 0);
    if (!own || !own->begins || (flow->phase == 'f' && !tk_flow_binds_enclosing(flow)))
        return own;
    file_thread *thread = TK_DATA(file_thread, own);
    thread->has_flows = true;
    thread->flow_time = flow->time;
    flow->tie = (uint8_t)(1 + (flow->time == thread->latest_half ? thread->tied_ends : 0));
    return true;
}

TK_ALWAYS_INLINE bool note_event(tk_file_order *order, tk_event *event, tk_role role)
{
    event->tie = 0;
    event->flags &= (uint16_t) ~(TK_DISPUTED | TK_YIELDS);
    if (TK_UNLIKELY(!order->has_carried_flows && tk_carries_flow(event)))
        order->has_carried_flows = true;
    if (role < TK_ROLE_COMPLETE || role > TK_ROLE_END) {
        if (role == TK_ROLE_ASYNC_BEGIN || role == TK_ROLE_ASYNC_END)
            note_async(order, event, role == TK_ROLE_ASYNC_BEGIN);
        order->has_shared_ids |= (event->flags & TK_MAY_SHARE_ID) != 0;
        order->has_flow_uses |= (event->flags & TK_IS_FLOW_USE) != 0;
        return role != TK_ROLE_FLOW || note_flow(order, event);
    }
    tk_thread *thread = tk_timeline_thread(&order->timeline, event, 0);
    if (TK_UNLIKELY(!thread))
        return false;
    if (role != TK_ROLE_END)
        note_start(order, TK_DATA(file_thread, thread), event, role);
    if (role != TK_ROLE_COMPLETE)
        return note_half(order, thread, event, role);
    note_whole_span(TK_DATA(file_thread, thread), event->time, tk_event_end(event),
                    order->timeline.slice_count, true);
    return true;
}

bool tk_file_order_note(tk_file_order *order, const tk_batch *batch)
{
    tk_event *event = batch->events.items;
    for (size_t left = batch->events.count; left; left--, event++) {
        tk_expect_later_events(event, left);
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, note_event, order, event)))
            return false;
    }
    return true;
}

bool tk_file_order_finish(tk_file_order *order, tk_word_map *children_first)
{
    tk_timeline *timeline = &order->timeline;
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        tk_thread *own = tk_timeline_thread_at(timeline, index);
        file_thread *thread = TK_DATA(file_thread, own);
        thread->is_unreadable |= order->budget.exceeded;
        tk_event ids = {0};
        tk_timeline_ids(timeline, own, &ids.pid, &ids.tid);
        if (thread->children_first > 0 &&
            !tk_word_map_get(children_first, tk_thread_hash(&ids, 0), NULL))
            return false;
    }
    order->needs_pairing |= timeline->needs_sort || order->budget.exceeded;
    order->budget.exceeded = false;
    tk_timeline_restart(timeline);
    return true;
}

static uint64_t serial_key(int64_t serial, bool is_async)
{
    return (uint64_t)serial * 2 + is_async;
}

static bool pair_begin(tk_file_order *order, const tk_event *begin, tk_step *step, int64_t serial)
{
    if (!tk_timeline_step_on(&order->timeline, begin, step->role, step->thread, step,
                             TK_PAIRS | TK_ASYNC))
        return false;
    tk_slice *slice = step->slice;
    *TK_DATA(int64_t, slice) = serial;
    if (!serial)
        return true;
    serial_begin *entry =
        tk_word_map_get(&order->serials, serial_key(serial, slice->is_async), NULL);
    if (entry)
        *entry = (serial_begin){slice, slice->ordinal, 0};
    return entry;
}

/* Whether the file's order is to decide between its own begin and the one that time order gives. */
static bool prefers_own(const tk_file_order *order, const tk_slice *own, const tk_slice *found,
                        const tk_event *end)
{
    if (own->is_async &&
        (!found || found->track != own->track || (end->name.size && found->name != own->name)))
        return false;
    return (order->follows_file && !own->is_async) ||
           (own->is_passed_over && own->end == end->time) ||
           (found && (found->start == own->start || found->start == end->time));
}

static void forget_serial(tk_file_order *order, const tk_slice *closed, int64_t time)
{
    int64_t serial = *TK_DATA(int64_t, closed);
    serial_begin *entry =
        serial ? tk_word_map_find(&order->serials, serial_key(serial, closed->is_async)) : NULL;
    if (entry && closed->is_async)
        tk_word_map_remove(&order->serials, entry);
    else if (entry)
        *entry = (serial_begin){NULL, closed->ordinal, time};
}

static bool pair_end(tk_file_order *order, const tk_event *end, tk_step *step, int64_t serial,
                     tk_dispute *dispute)
{
    tk_timeline *timeline = &order->timeline;
    bool is_async = step->role == TK_ROLE_ASYNC_END;
    step->oddities = 0;
    if (!(is_async ? tk_timeline_find_async(timeline, end, step)
                   : tk_timeline_find_begin(timeline, end, step)))
        return false;
    serial_begin *entry =
        serial ? tk_word_map_find(&order->serials, serial_key(serial, is_async)) : NULL;
    tk_slice *own = entry ? entry->slice : NULL;
    if (entry && !own)
        *(entry->closed_at == end->time ? &dispute->own : &dispute->disputed) = entry->ordinal;
    if (entry)
        tk_word_map_remove(&order->serials, entry);
    if (own && own != step->slice && prefers_own(order, own, step->slice, end)) {
        /* The begin that time order gives would have been closed too early. */
        if (step->slice && step->slice->start != own->start && step->slice->start != end->time)
            dispute->disputed = step->slice->ordinal;
        step->slice = own;
        order->needs_lengths |= !is_async;
    }
    if (!step->slice)
        return true;
    forget_serial(order, step->slice, end->time);
    if (is_async) {
        tk_timeline_close_async(timeline, step->slice, end->time);
        return true;
    }
    if (!(order->follows_file && own))
        tk_timeline_pass_over(timeline, step->slice, end->time, own == step->slice);
    tk_timeline_close(timeline, step->slice, end->time, TK_PAIRS);
    return true;
}

bool tk_file_order_pair(tk_file_order *order, const tk_event *event, tk_step *step,
                        tk_dispute *dispute)
{
    *dispute = (tk_dispute){0};
    step->role = tk_role_of(event);
    step->thread = tk_timeline_thread(&order->timeline, event, 0);
    if (!step->thread)
        return false;
    const file_thread *thread = TK_DATA(file_thread, step->thread);
    bool has_reading =
        tk_is_async_role(step->role) || (thread->is_reordered && !thread->is_unreadable);
    int64_t serial = has_reading && !(event->flags & TK_MEASURED) ? event->duration : 0;
    if (step->role == TK_ROLE_BEGIN || step->role == TK_ROLE_ASYNC_BEGIN)
        return pair_begin(order, event, step, serial);
    return pair_end(order, event, step, serial, dispute);
}

/* Such a begin was closed, though the file gives it no end. */
uint64_t tk_file_order_next_disputed(const tk_file_order *order, size_t *cursor)
{
    const serial_begin *entry;
    while ((entry = tk_word_map_next(&order->serials, cursor, NULL)) && entry->slice)
        continue;
    return entry ? entry->ordinal : 0;
}

void tk_file_order_free(tk_file_order *order)
{
    tk_timeline_free(&order->timeline);
    tk_word_map_free(&order->serials);
}
