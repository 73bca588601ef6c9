#include "sort/ties.h"

#include <stdlib.h>

typedef struct tied_thread {
    uint64_t group; /* that the rest is about */
    size_t open;    /* begins of this group */
    int64_t earliest;
} tied_thread;

/* Here a key's time is minus the span's length, so that the longest comes first. */
#define CLOSES_EARLIER_SPAN INT64_MIN

static bool rank_begins_and_ends(tk_ties *ties, const tk_event *events, size_t count)
{
    tk_sort_key *keys = ties->keys.items;
    ties->groups++;
    ties->threads.map.value_size = sizeof(tied_thread);
    for (size_t index = 0; index < count; index++) {
        tied_thread *thread = tk_thread_of(&ties->threads, &events[index]);
        if (!thread)
            return false;
        if (thread->group != ties->groups)
            *thread = (tied_thread){.group = ties->groups};
        /* Rank 1 puts it after a complete event of the same length, as Perfetto does for JSON. */
        keys[index] = (tk_sort_key){0, 1, index};
        if (events[index].phase == TRACEKIT_PHASE_BEGIN) {
            keys[index].time = -events[index].duration;
            thread->open++;
        } else if (thread->open) {
            thread->open--;
        } else {
            keys[index].time = CLOSES_EARLIER_SPAN;
        }
    }
    /* None may come later than one that follows it on its thread. */
    for (size_t index = count; index--;) {
        tied_thread *thread = tk_thread_of(&ties->threads, &events[index]);
        if (!thread)
            return false;
        thread->earliest = TK_MIN(thread->earliest, keys[index].time);
        keys[index].time = thread->earliest;
    }
    return true;
}

static bool order_group(tk_ties *ties, tk_event *events, size_t begins_and_ends, size_t count)
{
    if (!TK_RESERVE(ties->keys, count + count / 2 + 1) || !TK_RESERVE(ties->events, count) ||
        !rank_begins_and_ends(ties, events, begins_and_ends))
        return false;
    tk_sort_key *keys = ties->keys.items;
    for (size_t index = begins_and_ends; index < count; index++)
        keys[index] = (tk_sort_key){-TK_MAX(events[index].duration, 0), 0, index};
    tk_sort_keys(keys, count, keys + count);
    memcpy(ties->events.items, events, count * sizeof *events);
    for (size_t index = 0; index < count; index++)
        events[index] = ties->events.items[keys[index].position];
    return true;
}

static bool is_tied(const tk_event *event, int64_t time, bool is_of_kind)
{
    return is_of_kind && event->time == time && (event->flags & TK_HAS_TIME);
}

bool tk_order_ties(tk_ties *ties, tk_batch *batch)
{
    tk_event *events = batch->events.items;
    size_t count = batch->events.count;
    for (size_t first = 0, end; first < count; first = TK_MAX(end, first + 1)) {
        int64_t time = events[first].time;
        end = first;
        while (end < count && is_tied(&events[end], time, tk_is_begin_or_end(events[end].phase)))
            end++;
        size_t begins_and_ends = end - first;
        while (begins_and_ends && end < count &&
               is_tied(&events[end], time, events[end].phase == TRACEKIT_PHASE_COMPLETE))
            end++;
        if (end - first > begins_and_ends &&
            !order_group(ties, events + first, begins_and_ends, end - first))
            return false;
    }
    return true;
}

void tk_ties_free(tk_ties *ties)
{
    tk_threads_free(&ties->threads);
    free(ties->keys.items);
    free(ties->events.items);
}
