#include "sort/tied_flows.h"

#include "model/threads.h"
#include "sort/ties.h"
#include "timeline/links.h"

enum {
    MOST_STARTED = 1 << 16 /* ids that are remembered, in case one serves again */
};

/* The flow phase that the event has or carries, or 0. A use has no direction yet. */
static char flow_of(const tk_event *event, uint64_t *key)
{
    tk_link link = {0};
    char phase = 0;
    if (!tk_is_flow(event->phase))
        phase = tk_bound_flow(event, &link);
    else if (!(event->flags & TK_IS_FLOW_USE) && tk_flow_link(event, &link))
        phase = event->phase;
    *key = tk_link_key(link);
    return phase;
}

/* Async events have no place in their thread's order, and their own counts across threads. */
static bool shares_order(const tk_event *event, uint64_t thread)
{
    return !tk_is_async(event->phase) && tk_thread_hash(event, 0) == thread;
}

/* The last event of that time that leads to the one at `at` and may go before it; or `at`. */
static size_t find_source(const tk_batch *batch, size_t at, char phase, uint64_t key)
{
    const tk_event *events = batch->events.items;
    size_t end = TK_MIN(batch->events.count, at + TK_MOST_SEARCHED_TIES);
    size_t source = at;
    for (size_t other = at + 1; other < end && events[other].time == events[at].time; other++) {
        uint64_t other_key;
        char other_phase = flow_of(&events[other], &other_key);
        if ((other_phase == 's' || (other_phase == 't' && phase == 'f')) && other_key == key &&
            !shares_order(&events[other], tk_thread_hash(&events[at], 0)))
            source = other;
    }
    return source;
}

static void move_thread_after(tk_batch *batch, size_t first, size_t source)
{
    const tk_event *events = batch->events.items;
    uint64_t thread = tk_thread_hash(&events[first], 0);
    for (size_t at = source; at-- > first;) {
        if (shares_order(&events[at], thread))
            tk_move_tied_event(batch, at, source--);
    }
}

bool tk_order_tied_flows(tk_word_map *started, tk_batch *batch)
{
    size_t moves = 0; /* at one time, since flows that lead in a circle would move for ever */
    for (size_t at = 0; at < batch->events.count;) {
        const tk_event *event = &batch->events.items[at];
        uint64_t key;
        char phase = 0;
        if (event->field_count && tk_event_is_timed(event))
            phase = flow_of(event, &key);
        bool is_lone = phase && phase != 's' && !tk_word_map_find(started, key);
        size_t source = is_lone && moves < TK_MOST_SEARCHED_TIES && !tk_is_async(event->phase)
                            ? find_source(batch, at, phase, key)
                            : at;
        if (source != at) {
            move_thread_after(batch, at, source);
            moves++;
            continue;
        }
        if (started->count == MOST_STARTED)
            tk_word_map_clear(started);
        if (phase && phase != 'f' && !tk_word_map_get(started, key, NULL))
            return false;
        if (++at < batch->events.count && event[1].time != event->time)
            moves = 0;
    }
    return true;
}
