#include "sort/ties.h"

#include <stdlib.h>

#include "model/threads.h"
#include "timeline/links.h"
#include "timeline/role.h"

/* Here a key's time is minus the span's length, so that the longest comes first, or this. */
#define ENDS_EARLIER_SPAN INT64_MIN

/* The key of a half of length 0, or of an async step. */
#define KEEPS_ITS_PLACE(position) ((tk_sort_key){0, UINT64_MAX, position})

static bool writes_children_first(const tk_ties *ties, const tk_event *event)
{
    return ties->children_first.count &&
           tk_word_map_find(&ties->children_first, tk_thread_hash(event, 0));
}

/* Of equal spans the first is the parent, or the last where the thread writes children first. */
static tk_sort_key key_of(const tk_ties *ties, const tk_event *events, size_t at, size_t position)
{
    const tk_event *event = &events[at];
    tk_role role = tk_role_of(event);
    bool is_reversed = !tk_is_async_role(role) && writes_children_first(ties, event);
    if (role == TK_ROLE_COMPLETE) {
        int64_t length = event->flags & TK_HAS_DURATION ? TK_MAX(event->duration, 0) : INT64_MAX;
        uint64_t rank = is_reversed && length ? UINT64_MAX - 1 - position : event->tie;
        return (tk_sort_key){-length, rank, position};
    }
    if (role == TK_ROLE_ASYNC_STEP)
        return KEEPS_ITS_PLACE(position);
    tk_pair pair = ties->pairs.items[at];
    if (pair.length == 0)
        return KEEPS_ITS_PLACE(position);
    if (role == TK_ROLE_END || role == TK_ROLE_ASYNC_END)
        return (tk_sort_key){ENDS_EARLIER_SPAN, is_reversed ? (uint64_t)pair.length : ~pair.partner,
                             position};
    uint64_t by_end = (UINT64_MAX >> 1) - pair.partner;
    return (tk_sort_key){-pair.length, is_reversed ? by_end : event->tie, position};
}

static uint64_t track_of(const tk_event *event)
{
    if (!tk_is_async(event->phase))
        return tk_thread_hash(event, 0);
    tk_async_link link;
    tk_async_link_of(event, &link);
    return link.id;
}

/*
 * What keeps its place stays before all the halves that follow it on its thread or async id. But
 * the begin of a pair waits for its end, so that no longer span starts between the two.
 */
static bool keep_places(tk_ties *ties, const tk_event *events, tk_sort_key *keys, size_t count)
{
    tk_word_map_free(&ties->following);
    for (size_t index = count; index--;) {
        size_t at = ties->places.items[index].leader;
        if (events[at].phase == TRACEKIT_PHASE_COMPLETE)
            continue;
        bool is_last;
        tk_following *next = tk_word_map_get(&ties->following, track_of(&events[at]), &is_last);
        if (!next)
            return false;
        if (is_last)
            next->first = next->empty = KEEPS_ITS_PLACE(index);
        if (keys[index].time == 0) {
            tk_role role = tk_role_of(&events[at]);
            bool waits = (role == TK_ROLE_BEGIN || role == TK_ROLE_ASYNC_BEGIN) &&
                         ties->pairs.items[at].partner;
            keys[index] = next->empty = waits ? next->empty : next->first;
            keys[index].position = index;
        } else if (tk_key_precedes(&keys[index], &next->first)) {
            next->first = keys[index];
        }
    }
    return true;
}

/* Orders the events at `places` among themselves. */
static bool order_places(tk_ties *ties, tk_batch *batch)
{
    size_t count = ties->places.count;
    const tk_tied *places = ties->places.items;
    tk_event *events = batch->events.items;
    if (count < 2)
        return true;
    if (!TK_RESERVE(ties->keys, count + count / 2 + 1) || !TK_RESERVE(ties->events, count))
        return false;
    tk_sort_key *keys = ties->keys.items;
    bool in_order = true;
    bool some_keep_places = false;
    for (size_t index = 0; index < count; index++) {
        keys[index] = key_of(ties, events, places[index].leader, index);
        in_order &= index == 0 || tk_key_precedes(&keys[index - 1], &keys[index]);
        some_keep_places |= keys[index].time == 0 && keys[index].rank == UINT64_MAX;
    }
    if (in_order)
        return true;
    if (some_keep_places && !keep_places(ties, events, keys, count))
        return false;
    tk_sort_keys(keys, count, keys + count);
    for (size_t index = 0; index < count; index++) {
        size_t from = places[keys[index].position].at;
        ties->events.items[index] = events[from];
        keys[index].rank = batch->keys.count ? batch->keys.items[from] : 0;
    }
    for (size_t index = 0; index < count; index++) {
        events[places[index].at] = ties->events.items[index];
        if (batch->keys.count)
            batch->keys.items[places[index].at] = keys[index].rank;
    }
    return true;
}

static bool order_roles(tk_ties *ties, tk_batch *batch, size_t first, size_t end, tk_role least,
                        tk_role most)
{
    ties->places.count = 0;
    if (!TK_RESERVE(ties->places, end - first))
        return false;
    for (size_t at = first; at < end; at++) {
        const tk_event *events = batch->events.items;
        tk_role role = tk_role_of(&events[at]);
        if (role < least || role > most)
            continue;
        size_t from = at;
        size_t to = at + 1;
        while (role == TK_ROLE_END && from > first &&
               (events[from - 1].flags & TK_PRECEDES_ITS_END))
            from--;
        while (role == TK_ROLE_BEGIN && to < end && (events[to].flags & TK_FOLLOWS_ITS_BEGIN))
            to++;
        for (; from < to; from++)
            ties->places.items[ties->places.count++] = (tk_tied){from, at};
    }
    return order_places(ties, batch);
}

/* Whether keys have put the event in its place, as they do for complete events that differ. */
static bool is_settled(const tk_event *first, const tk_event *event)
{
    const tk_event *before = event - 1;
    if (before->phase != TRACEKIT_PHASE_COMPLETE || event->phase != TRACEKIT_PHASE_COMPLETE)
        return before->phase == TRACEKIT_PHASE_COMPLETE;
    if (before->duration != event->duration)
        return true;
    return (before == first || before[-1].duration != event->duration) &&
           tk_thread_hash(before, 0) != tk_thread_hash(event, 0);
}

void tk_move_tied_event(tk_batch *batch, size_t from, size_t to)
{
    tk_event *events = batch->events.items;
    uint64_t *keys = batch->keys.items;
    tk_event event = events[from];
    uint64_t key = batch->keys.count ? keys[from] : 0;
    for (size_t next; from != to; from = next) {
        next = from < to ? from + 1 : from - 1;
        events[from] = events[next];
        if (batch->keys.count)
            keys[from] = keys[next];
    }
    events[to] = event;
    if (batch->keys.count)
        keys[to] = key;
}

/*
 * Moves a flow event back to where it was written: before an end of its thread. But a complete
 * event is written after the flows inside it, so one that starts then keeps them.
 */
static void place_flow(tk_batch *batch, size_t first, size_t at)
{
    const tk_event *events = batch->events.items;
    uint64_t thread = tk_thread_hash(&events[at], 0);
    size_t to = at;
    unsigned ends = 0;
    for (size_t other = first; other < at; other++) {
        char phase = events[other].phase;
        if ((phase != 'E' && phase != 'X') || tk_thread_hash(&events[other], 0) != thread)
            continue;
        if (phase == 'X')
            return;
        to = ++ends == events[at].tie ? other : to;
    }
    tk_move_tied_event(batch, at, to);
}

static bool order_time(tk_ties *ties, tk_batch *batch, size_t first, size_t end)
{
    bool has_pairs = ties->pairs.count;
    bool together = has_pairs && ties->is_mixed;
    return order_roles(ties, batch, first, end, TK_ROLE_COMPLETE,
                       together ? TK_ROLE_END : TK_ROLE_COMPLETE) &&
           (together || !has_pairs ||
            order_roles(ties, batch, first, end, TK_ROLE_BEGIN, TK_ROLE_END)) &&
           (!ties->has_async ||
            order_roles(ties, batch, first, end, TK_ROLE_ASYNC_BEGIN, TK_ROLE_ASYNC_END));
}

bool tk_order_ties(tk_ties *ties, tk_batch *batch)
{
    const tk_event *events = batch->events.items;
    size_t count = batch->events.count;

    for (size_t first = 0, end; first < count; first = end) {
        bool in_order = true;
        for (end = first + 1; end < count && events[end].time == events[first].time &&
                              tk_event_is_timed(&events[first]);
             end++)
            in_order &= is_settled(&events[first], &events[end]);
        if (!in_order && !order_time(ties, batch, first, end))
            return false;
        for (size_t at = first;
             ties->places_flows && at < TK_MIN(end, first + TK_MOST_SEARCHED_TIES); at++) {
            if (events[at].tie && tk_is_flow(events[at].phase))
                place_flow(batch, first, at);
        }
    }
    return true;
}

void tk_ties_free(tk_ties *ties)
{
    tk_word_map_free(&ties->children_first);
    tk_word_map_free(&ties->following);
    free(ties->pairs.items);
    free(ties->keys.items);
    free(ties->events.items);
    free(ties->places.items);
}
