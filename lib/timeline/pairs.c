/*
 * Which begin an end closes, where that is not simply the innermost.
 *
 * An end whose name an open begin has closes the nearest such begin; other ends of a thread close
 * the innermost. A begin that is passed over can then be closed only by its own name. An async end
 * matches by id and scope, and by category and name where it gives them. A measured begin has been
 * paired already, and takes the end that has its time.
 */
#include <stdlib.h>

#include "timeline/step.h"

enum {
    MOST_WALKED = 16, /* deeper stacks are searched through the index */
    SPARE_NODES = 4096
};

/* The index has a chain of these for each key, the newest first. It may hold closed begins. */
typedef struct index_node {
    struct index_node *next;
    tk_slice *begin;
    uint64_t ordinal;
} index_node;

static uint64_t thread_key(const tk_thread *thread, bool is_measured, int64_t end)
{
    return tk_hash_pair(thread->number * UINT64_C(2) + is_measured,
                        is_measured ? (uint64_t)end : 0);
}

static uint64_t id_key(uint64_t id)
{
    return tk_hash_pair(id, 1);
}

static bool add_node(tk_timeline *timeline, tk_slice *begin, uint64_t key, uint64_t name)
{
    index_node **chain = tk_word_map_get(&timeline->index, tk_hash_pair(key, name), NULL);
    index_node *node = chain ? tk_pool_take(&timeline->index_nodes) : NULL;
    if (node) {
        *node = (index_node){*chain, begin, begin->ordinal};
        *chain = node;
    }
    return node;
}

static bool add_nodes(tk_timeline *timeline, tk_slice *begin)
{
    if (begin->is_async)
        return add_node(timeline, begin, begin->track, begin->name) &&
               add_node(timeline, begin, id_key(begin->id), begin->name) &&
               add_node(timeline, begin, id_key(begin->id), 0);
    uint64_t key = thread_key(begin->thread, begin->is_measured, begin->end);
    if (!begin->is_measured)
        return add_node(timeline, begin, key, begin->name);
    return begin->is_passed_over ||
           (add_node(timeline, begin, key, begin->name) && add_node(timeline, begin, key, 0));
}

/* An index that is mostly of closed begins is dropped, and built again when it is next needed. */
bool tk_timeline_index(tk_timeline *timeline, tk_slice *begin)
{
    size_t most = 6 * tk_pool_count(&timeline->slices) + SPARE_NODES;
    if (tk_pool_count(&timeline->index_nodes) < most && timeline->index.count < most)
        return add_nodes(timeline, begin);
    tk_word_map_free(&timeline->index);
    tk_pool_free(&timeline->index_nodes);
    timeline->is_indexed = false;
    return true;
}

static int compare_ordinals(const void *a, const void *b)
{
    return (*(tk_slice *const *)a)->ordinal < (*(tk_slice *const *)b)->ordinal ? -1 : 1;
}

bool tk_timeline_list_open(const tk_timeline *timeline, tk_slices *open)
{
    for (size_t index = 0; index < tk_pool_count(&timeline->slices); index++) {
        tk_slice *slice = tk_pool_at(&timeline->slices, index);
        if (slice->is_open && !TK_PUSH(*open, slice))
            return false;
    }
    if (open->count > 1)
        qsort(open->items, open->count, sizeof(tk_slice *), compare_ordinals);
    return true;
}

static bool build_index(tk_timeline *timeline)
{
    if (timeline->is_indexed)
        return true;
    tk_slices open = {0};
    timeline->index_nodes.item_size = sizeof(index_node);
    timeline->is_indexed = tk_timeline_list_open(timeline, &open);
    for (size_t index = 0; timeline->is_indexed && index < open.count; index++)
        timeline->is_indexed = add_nodes(timeline, open.items[index]);
    free(open.items);
    return timeline->is_indexed;
}

static tk_slice *look_up(tk_timeline *timeline, uint64_t key, uint64_t name)
{
    index_node **chain = tk_word_map_find(&timeline->index, tk_hash_pair(key, name));
    for (index_node *node; chain && (node = *chain);) {
        if (node->begin->is_open && node->begin->ordinal == node->ordinal)
            return node->begin;
        *chain = node->next;
        tk_pool_release(&timeline->index_nodes, node);
    }
    return NULL;
}

/* Looks for the name from the top of a stack. False if that is too deep to tell. */
static bool walk(tk_slice *top, uint64_t name, tk_slice **found)
{
    for (int left = MOST_WALKED; top && top->name != name; top = top->below) {
        if (left-- == 0)
            return false;
    }
    *found = top;
    return true;
}

/* Sets the step's slice and oddities, and closes nothing. */
bool tk_timeline_find_begin(tk_timeline *timeline, const tk_event *end, tk_step *step)
{
    const tk_thread *thread = step->thread;
    tk_slice *top = thread->begins;
    uint64_t name = tk_name_hash(end->name);
    bool is_measured = top && top->is_measured;
    tk_slice *found = NULL;
    if (is_measured || (name && (thread->newest_passed_over || !walk(top, name, &found)))) {
        if (!build_index(timeline))
            return false;
        uint64_t key = thread_key(thread, is_measured, end->time);
        found = look_up(timeline, key, name);
        if (!found && is_measured)
            found = look_up(timeline, key, 0);
    }
    step->slice = found || is_measured ? found : top;
    step->other = top;
    if (!step->slice)
        step->oddities |= TK_STRAY;
    else if (name && name != step->slice->name)
        step->oddities |= TK_MISNAMED;
    else if (top && top->ordinal > step->slice->ordinal)
        step->oddities |= TK_CROSSES;
    return true;
}

/* `spares_ties` is for a span that the file's order has paired: see file_order.c. */
void tk_timeline_pass_over(tk_timeline *timeline, const tk_slice *closed, int64_t time,
                           bool spares_ties)
{
    tk_thread *thread = closed->thread;
    tk_slice *begin = closed->is_measured ? NULL : thread->begins;
    for (int spared = 0; begin && begin->ordinal > closed->ordinal; begin = begin->below) {
        if (spares_ties && (begin->start == closed->start || begin->start == time)) {
            if (++spared == TK_DEEPEST_SHOWN)
                break;
            continue;
        }
        tk_unlink_begin(&thread->begins, begin);
        begin->is_passed_over = true;
        begin->end = time;
        thread->newest_passed_over = TK_MAX(thread->newest_passed_over, begin->ordinal);
        timeline->needs_sort = true;
    }
}

bool tk_timeline_open_async(tk_timeline *timeline, const tk_event *begin, tk_step *step,
                            bool keeps_labels)
{
    tk_async_link_of(begin, &step->link);
    uint64_t track = tk_link_key(step->link.track);
    tk_slice *span = tk_timeline_new_slice(timeline, step->thread, begin->time, TK_NEVER_ENDS);
    tk_slice **top = span ? tk_word_map_get(&timeline->async, track, NULL) : NULL;
    if (!top)
        return false;
    span->is_open = span->is_async = true;
    span->name = tk_name_hash(begin->name);
    span->id = step->link.id;
    span->track = track;
    span->depth = *top && begin->phase != 'S' ? (*top)->depth + 1 : 1;
    tk_push_begin(top, span);
    step->slice = span;
    return (!keeps_labels || tk_timeline_keep_labels(timeline, span, begin)) &&
           (!timeline->is_indexed || tk_timeline_index(timeline, span));
}

/* For an end or a step. Sets the step's slice and oddities, and closes nothing. */
bool tk_timeline_find_async(tk_timeline *timeline, const tk_event *event, tk_step *step)
{
    tk_async_link_of(event, &step->link);
    uint64_t track = tk_link_key(step->link.track);
    uint64_t name = tk_name_hash(event->name);
    tk_slice *const *stack = tk_word_map_find(&timeline->async, track);
    tk_slice *top = stack ? *stack : NULL;
    tk_slice *found = top;
    if (name && !walk(top, name, &found)) {
        if (!build_index(timeline))
            return false;
        found = look_up(timeline, track, name);
    }
    bool is_end = step->role == TK_ROLE_ASYNC_END;
    bool is_vague = !event->category.size || (!name && tk_is_legacy_async(event->phase));
    if (!found && is_vague && timeline->async.count && event->phase != 'n') {
        if (!build_index(timeline))
            return false;
        found = look_up(timeline, id_key(step->link.id), name);
        step->oddities |= found && !event->category.size ? TK_NO_CATEGORY : 0;
    }
    step->slice = found || is_end ? found : top;
    step->other = found ? found->above : top;
    if (is_end && !found)
        step->oddities |= top ? TK_STRAY | TK_MISNAMED : TK_STRAY;
    else if (is_end && found->above)
        step->oddities |= TK_CROSSES;
    return true;
}

void tk_timeline_close_async(tk_timeline *timeline, tk_slice *span, int64_t time)
{
    tk_slice **top = tk_word_map_find(&timeline->async, span->track);
    tk_unlink_begin(top, span);
    if (!*top)
        tk_word_map_remove(&timeline->async, top);
    span->is_open = false;
    span->end = time;
    tk_pool_release(&timeline->slices, span);
}
