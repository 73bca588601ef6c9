#include "sort/flow_ids.h"

#include "model/threads.h"

/* The values of `uses`. Any other is the new id of an open flow. */
enum {
    UNUSED,
    OPEN,
    ENDED
};

/* Added to that of an open flow which had a start of its own. */
#define DECLARED (UINT64_C(1) << 63)

enum {
    MEMORY_PER_USE = 256 /* the two maps then take a quarter of the sort's budget */
};

/* A flow that is forgotten keeps its id, as every flow does in a file that is not sorted. */
void tk_flow_ids_init(tk_flow_ids *ids, const tk_options *options)
{
    *ids =
        (tk_flow_ids){.uses = {TK_WORD_MAP_OF(uint64_t), TK_WORD_MAP_OF(uint64_t)},
                      .most_uses = TK_MAX(options->memory, TK_LEAST_TABLE_MEMORY) / MEMORY_PER_USE};
    tk_flows_init(&ids->flows, NULL);
    ids->flows.most_ended = ids->flows.most_open = 1 << 17;
}

static bool separate(tk_flows *flows, tk_event *event, tk_link link, tk_arena *arena)
{
    tk_flow_point point = {.phase = event->phase, .link = link};
    if (!tk_flows_add(flows, &point, tk_process_id(event)))
        return false;
    if (point.new_id) {
        tk_arg old_id = tk_id_field(link.number, arena);
        old_id.key = TK_STR(TK_OLD_ID_FIELD);
        tk_set_id(event, TK_STR("id"), point.new_id, arena);
        tk_event_set_field(event, old_id, arena);
    }
    return true;
}

static uint64_t *find_use(tk_flow_ids *ids, uint64_t key)
{
    if (ids->uses[0].count >= ids->most_uses) {
        size_t cursor = 0;
        for (const uint64_t *use; (use = tk_word_map_next(&ids->uses[1], &cursor, NULL));)
            ids->forgotten += *use != UNUSED && *use != ENDED;
        tk_word_map_free(&ids->uses[1]);
        ids->uses[1] = ids->uses[0];
        ids->uses[0] = TK_WORD_MAP_OF(uint64_t);
    }
    bool is_new;
    uint64_t *use = tk_word_map_get(&ids->uses[0], key, &is_new);
    uint64_t *older = use && is_new ? tk_word_map_find(&ids->uses[1], key) : NULL;
    if (older) {
        *use = *older;
        *older = UNUSED;
    }
    return use;
}

/* Returns whether the event means something. */
static bool take_use(tk_flow_ids *ids, uint64_t *use, tk_event *event, tk_link link,
                     tk_arena *arena)
{
    bool is_open = *use != UNUSED && *use != ENDED;
    bool is_start = event->phase == TRACEKIT_PHASE_FLOW_BEGIN;
    if (is_open ? is_start && (*use & DECLARED) : event->phase == TRACEKIT_PHASE_FLOW_END)
        return false;
    if (!is_open || is_start) {
        event->phase = TRACEKIT_PHASE_FLOW_BEGIN;
        *use = *use == UNUSED ? OPEN : tk_made_up_id(tk_link_key(link), ++ids->renamed);
        *use |= is_start ? DECLARED : 0;
    }
    if ((*use & ~DECLARED) != OPEN)
        tk_set_id(event, TK_STR("id"), *use & ~DECLARED, arena);
    if (event->phase == TRACEKIT_PHASE_FLOW_END && !(*use & DECLARED))
        *use = ENDED;
    return true;
}

bool tk_separate_flow_ids(tk_flow_ids *ids, tk_batch *batch)
{
    tk_event *kept = batch->events.items;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        uint16_t flags = event->flags & (TK_MAY_SHARE_ID | TK_MAY_START_FLOW);
        tk_link link;
        if (flags && tk_is_flow(event->phase) && tk_flow_link(event, &link)) {
            event->flags &= (uint16_t)~flags;
            uint64_t *use = flags & TK_MAY_START_FLOW ? find_use(ids, tk_link_key(link)) : NULL;
            if (flags & TK_MAY_START_FLOW ? !use
                                          : !separate(&ids->flows, event, link, &batch->arena))
                return false;
            if (use && !take_use(ids, use, event, link, &batch->arena))
                continue;
        }
        if (kept != event)
            *kept = *event;
        kept++;
    }
    batch->events.count = (size_t)(kept - batch->events.items);
    return !batch->arena.failed;
}

bool tk_guess_flow_starts(tk_flow_ids *ids, tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_link link;
        if (TK_LIKELY(!(event->flags & TK_MAY_START_FLOW)) || !tk_flow_link(event, &link))
            continue;
        uint64_t *use = find_use(ids, tk_link_key(link));
        if (!use)
            return false;
        if (*use != OPEN && event->phase == TRACEKIT_PHASE_FLOW_STEP)
            event->phase = TRACEKIT_PHASE_FLOW_BEGIN;
        *use = event->phase == TRACEKIT_PHASE_FLOW_END ? ENDED : OPEN;
    }
    return true;
}

void tk_flow_ids_free(tk_flow_ids *ids)
{
    tk_flows_free(&ids->flows);
    tk_word_map_free(&ids->uses[0]);
    tk_word_map_free(&ids->uses[1]);
    ids->forgotten = ids->renamed = 0;
}
