#include "ops/repair/flows.h"

#include <stdlib.h>

#include "model/link_fields.h"
#include "ops/repair/edit.h"
#include "ops/validate/budget.h"
#include "ops/validate/slices.h"

typedef struct flow_state {
    uint64_t word;  /* first pass: the number of its last event; second: its new id, or 0 */
    bool has_ended; /* for certain, so that FXT can use its id again */
} flow_state;

typedef struct flow_thread {
    TK_ARRAY(uint64_t) waiting; /* first pass: the numbers of ends that wait for the next slice */
    tk_cover cover;             /* second pass */
} flow_thread;

void tk_flow_fixer_init(tk_flow_fixer *fixer, tk_changes *changes, const tk_word_map *lane_origins)
{
    *fixer = (tk_flow_fixer){.changes = changes,
                             .lane_origins = lane_origins,
                             .next_slices = TK_WORD_MAP_OF(int64_t),
                             .flows = TK_WORD_MAP_OF(flow_state),
                             .threads = TK_WORD_MAP_OF(flow_thread)};
}

static bool is_slice(const tk_event *event)
{
    return event->phase == 'B' || tk_is_whole_span(event) || tk_is_thread_instant(event);
}

static bool send_waiting_to(tk_flow_fixer *fixer, const flow_thread *thread, int64_t lane)
{
    for (size_t index = 0; index < thread->waiting.count; index++) {
        int64_t *slice = tk_word_map_get(&fixer->next_slices, thread->waiting.items[index], NULL);
        if (!slice)
            return false;
        *slice = lane;
    }
    return true;
}

static bool survey_slice(tk_flow_fixer *fixer, const tk_event *slice)
{
    const uint64_t *origin =
        slice->tid.kind == TK_ID_NUMBER
            ? tk_word_map_find(fixer->lane_origins, (uint64_t)slice->tid.number)
            : NULL;
    flow_thread *thread =
        tk_word_map_find(&fixer->threads, origin ? *origin : tk_thread_hash(slice, 0));
    if (!thread)
        return true;
    bool succeeded = !origin || send_waiting_to(fixer, thread, slice->tid.number);
    thread->waiting.count = 0;
    return succeeded;
}

bool tk_flow_fixer_survey(tk_flow_fixer *fixer, const tk_event *event)
{
    if (fixer->threads.count && is_slice(event) && !survey_slice(fixer, event))
        return false;
    tk_link link;
    char role = tk_flow_role(event, fixer->viewer, &link);
    if (!role)
        return true;
    uint64_t number = fixer->count++;
    bool is_new;
    flow_state *flow = tk_word_map_get(&fixer->flows, tk_link_key(link), &is_new);
    if (!flow || (number % 8 == 0 && !TK_PUSH(fixer->followed, 0)))
        return false;
    if (!is_new && role != 's')
        fixer->followed.items[flow->word / 8] |= (uint8_t)(1U << flow->word % 8);
    flow->word = number;
    if (!tk_flow_binds_next(event))
        return true;
    flow_thread *thread = tk_word_map_get(&fixer->threads, tk_thread_hash(event, 0), NULL);
    return thread && TK_COUNTED_PUSH(fixer->bytes, thread->waiting, number);
}

bool tk_flow_fixer_end_survey(tk_flow_fixer *fixer)
{
    size_t cursor = 0;
    for (const flow_thread *thread; (thread = tk_word_map_next(&fixer->threads, &cursor, NULL));) {
        if (!send_waiting_to(fixer, thread, 0))
            return false;
    }
    tk_flow_fixer_restart(fixer);
    return true;
}

static void set_role(tk_event *event, char role, tk_arena *arena)
{
    if (tk_is_flow(event->phase)) {
        event->phase = role;
        tk_event_remove_field(event, TK_STR("bp"));
    } else if (role == 's') {
        tk_event_remove_field(event, TK_STR("flow_in"));
    } else {
        tk_event_set_field(event, tk_arg_of_word(TK_STR("flow_out"), TRACEKIT_TYPE_BOOL, 1), arena);
    }
}

/* Drops a flow event, or only the flow where a slice carries it. */
static bool drop_flow(tk_event *event, tk_batch *out)
{
    if (tk_is_flow(event->phase))
        return true;
    tk_move_bound_flow(event, NULL, NULL);
    return TK_PUSH(out->events, *event);
}

/* Sees that a flow event has its slice, and adds it to `out`. */
static bool attach(tk_flow_fixer *fixer, tk_event *flow, uint64_t number, tk_batch *out)
{
    const int64_t *lane = tk_word_map_find(&fixer->next_slices, number);
    bool binds_next = tk_flow_binds_next(flow);
    if (binds_next && lane && *lane)
        flow->tid = tk_id_of(*lane);
    flow_thread *thread = tk_word_map_get(&fixer->threads, tk_thread_hash(flow, 0), NULL);
    if (!thread)
        return false;
    bool is_covered = tk_covers(&thread->cover, flow->time);
    bool has_slice = binds_next ? !lane || *lane : is_covered;
    if (has_slice || !tk_fix(fixer->changes, TK_RULE_FLOW_OUTSIDE_SLICE, flow))
        return TK_PUSH(out->events, *flow);
    if (binds_next)
        tk_bind_to_enclosing(flow, &out->arena);
    tk_event anchor = tk_bare_copy(flow, 'i');
    anchor.tid = tk_thread_id(flow);
    tk_cover_extend(&thread->cover, flow->time);
    return (is_covered || TK_PUSH(out->events, anchor)) && TK_PUSH(out->events, *flow);
}

static bool add_flow(tk_flow_fixer *fixer, tk_event *event, char role, uint64_t key, tk_batch *out)
{
    uint64_t number = fixer->count++;
    bool is_followed = fixer->followed.items[number / 8] >> number % 8 & 1;
    flow_state *flow = tk_word_map_find(&fixer->flows, key);
    if (role == 's' && !is_followed && tk_fix(fixer->changes, TK_RULE_FLOW_NO_END, event))
        return drop_flow(event, out);
    if (role != 's' && !flow && tk_fix(fixer->changes, TK_RULE_FLOW_NO_START, event)) {
        if (role == 'f' || !is_followed)
            return drop_flow(event, out);
        role = 's';
        set_role(event, role, &out->arena);
    }
    /* JSON can draw several arrows from one start. In FXT an end is the last, so they form a chain.
     */
    if (role == 'f' && is_followed && fixer->viewer->flow_end_frees_id &&
        tk_fix(fixer->changes, TK_RULE_FLOW_NO_START, event)) {
        role = 't';
        set_role(event, role, &out->arena);
    }
    if (role == 's') {
        bool renumbers =
            flow && !flow->has_ended && tk_fix(fixer->changes, TK_RULE_FLOW_DUPLICATE_ID, event);
        flow = tk_word_map_get(&fixer->flows, key, NULL);
        if (!flow)
            return false;
        *flow = (flow_state){.word = renumbers ? tk_made_up_id(key, number) : 0};
    }
    if (flow && flow->word)
        tk_set_id(event, tk_flow_id_key(event), flow->word, &out->arena);
    else if (flow)
        flow->has_ended =
            role == 'f' && fixer->viewer->flow_end_frees_id && !tk_flow_binds_next(event);
    return tk_is_flow(event->phase) ? attach(fixer, event, number, out)
                                    : TK_PUSH(out->events, *event);
}

static bool follow_cover(tk_flow_fixer *fixer, const tk_event *event)
{
    flow_thread *thread = tk_word_map_get(&fixer->threads, tk_thread_hash(event, 0), NULL);
    if (!thread)
        return false;
    if (event->phase == 'B')
        thread->cover.open_begins++;
    else if (event->phase == 'E')
        tk_cover_end(&thread->cover, event->time);
    else
        tk_cover_extend(&thread->cover, tk_event_end(event));
    return true;
}

bool tk_flow_fixer_add(tk_flow_fixer *fixer, tk_event *event, tk_batch *out)
{
    if ((event->phase == 'E' || is_slice(event)) && !follow_cover(fixer, event))
        return false;
    tk_link link;
    char role = tk_flow_role(event, fixer->viewer, &link);
    return role ? add_flow(fixer, event, role, tk_link_key(link), out)
                : TK_PUSH(out->events, *event);
}

void tk_flow_fixer_restart(tk_flow_fixer *fixer)
{
    size_t cursor = 0;
    for (flow_thread *thread; (thread = tk_word_map_next(&fixer->threads, &cursor, NULL));)
        free(thread->waiting.items);
    tk_word_map_free(&fixer->threads);
    tk_word_map_free(&fixer->flows);
    fixer->count = 0;
    fixer->bytes = 0;
}

size_t tk_flow_fixer_bytes(const tk_flow_fixer *fixer)
{
    return fixer->bytes + fixer->followed.capacity + tk_word_map_bytes(&fixer->next_slices) +
           tk_word_map_bytes(&fixer->flows) + tk_word_map_bytes(&fixer->threads);
}

void tk_flow_fixer_free(tk_flow_fixer *fixer)
{
    tk_flow_fixer_restart(fixer);
    free(fixer->followed.items);
    tk_word_map_free(&fixer->next_slices);
}
