#include "ops/cut/arrows.h"

#include "model/link_fields.h"
#include "model/phase.h"
#include "ops/cut/limit.h"

/* Further ends may follow a flow's first, each with an arrow, so this many ended ones are kept. */
enum {
    MOST_ENDED = 1 << 18
};

/* Each has the index plus 1 of a flow's latest point that an arrow can leave, or of a lone end. */
typedef struct flow_tables {
    tk_word_map open;
    tk_word_map ended;
} flow_tables;

_Static_assert(sizeof(tk_point) <= 64, "a point must fit a ledger");

static tk_point *point_at(tk_arrows *arrows, uint64_t index)
{
    return TK_LEDGER_AT(&arrows->points, tk_point, index);
}

static tk_point *add_point(tk_arrows *arrows, tk_point point)
{
    tk_point *added = point_at(arrows, arrows->count++);
    *added = point;
    added->wanted = true;
    added->stays = true;
    return added;
}

static uint64_t slice_around(tk_spans *spans, tk_anchors *anchors, int64_t time)
{
    const tk_span *span = tk_spans_around(spans, &anchors->nest, time);
    if (span)
        return span->ordinal;
    return anchors->instant && anchors->instant_time == time ? anchors->instant - 1 : TK_NO_SLICE;
}

tk_point *tk_arrows_add_flow(tk_arrows *arrows, tk_spans *spans, tk_anchors *anchors,
                             const tk_event *flow, uint64_t ordinal)
{
    tk_point point = {.ordinal = ordinal, .time = flow->time};
    tk_link link;
    if (tk_flow_link(flow, &link)) {
        point.key = tk_link_key(link);
        point.phase = flow->phase;
    }
    if (flow->phase != TRACEKIT_PHASE_FLOW_END || tk_flow_binds_enclosing(flow)) {
        point.slice = slice_around(spans, anchors, flow->time);
        return add_point(arrows, point);
    }
    /* The sort puts spans before flows, so the next slice may have started at this very time. */
    const tk_span *span = tk_spans_around(spans, &anchors->nest, flow->time);
    point.waits = !span || span->start != flow->time;
    point.slice = point.waits ? anchors->waiting : span->ordinal;
    if (point.waits)
        anchors->waiting = arrows->count + 1;
    return add_point(arrows, point);
}

tk_point *tk_arrows_add_step(tk_arrows *arrows, const tk_span *span, uint64_t ordinal)
{
    return add_point(arrows, (tk_point){.ordinal = ordinal, .slice = span->ordinal});
}

void tk_arrows_add_slice(tk_arrows *arrows, tk_anchors *anchors, const tk_event *event,
                         uint64_t ordinal)
{
    if (event->phase == TRACEKIT_PHASE_BEGIN || event->phase == TRACEKIT_PHASE_COMPLETE) {
        while (anchors->waiting) {
            tk_point *point = point_at(arrows, anchors->waiting - 1);
            anchors->waiting = point->slice;
            point->slice = ordinal;
            point->waits = false;
        }
    } else if (tk_is_instant(event->phase)) {
        anchors->instant = ordinal + 1;
        anchors->instant_time = event->time;
    }
    tk_link link;
    char phase = tk_carries_arrow(event) ? tk_bound_flow(event, &link) : 0;
    if (phase)
        add_point(arrows, (tk_point){.ordinal = ordinal,
                                     .slice = ordinal,
                                     .key = tk_link_key(link),
                                     .time = event->time,
                                     .phase = phase,
                                     .bound = true});
}

static void draw_arrow(tk_arrows *arrows, tk_arrow_rules rules, tk_point *from, tk_point *to)
{
    from->had |= TK_MARK_CUT_OUT;
    to->had |= TK_MARK_CUT_IN;
    if (from->stays && to->stays && rules.joins(rules.context, from, to)) {
        if (!from->has)
            from->run = from->runs++;
        from->has |= TK_MARK_CUT_OUT;
        to->has |= TK_MARK_CUT_IN;
        to->run = from->run;
    } else {
        arrows->cut++;
    }
    to->runs = from->runs;
}

static bool remember_ended(flow_tables *flows, uint64_t key, uint64_t link)
{
    if (flows->ended.count >= MOST_ENDED)
        tk_word_map_free(&flows->ended);
    uint64_t *ended = tk_word_map_get(&flows->ended, key, NULL);
    if (ended)
        *ended = link;
    return ended;
}

/* False if there is no memory. */
static bool follow_flow(tk_arrows *arrows, tk_arrow_rules rules, flow_tables *flows,
                        tk_point *point, uint64_t index)
{
    uint64_t *open = tk_word_map_get(&flows->open, point->key, NULL);
    if (!open)
        return false;
    bool starts = point->phase == TRACEKIT_PHASE_FLOW_BEGIN;
    const uint64_t *ended = *open || starts ? NULL : tk_word_map_find(&flows->ended, point->key);
    uint64_t link = ended ? *ended : *open;
    tk_point *previous = link ? point_at(arrows, link - 1) : NULL;
    bool leads_here = previous && previous->phase != TRACEKIT_PHASE_FLOW_END;
    if (starts)
        point->twin = leads_here ? 0 : link;
    else if (leads_here)
        draw_arrow(arrows, rules, previous, point);

    if (point->phase != TRACEKIT_PHASE_FLOW_END || !leads_here) {
        *open = index + 1;
        return true;
    }
    tk_word_map_remove(&flows->open, open);
    return remember_ended(flows, point->key, link);
}

static tracekit_status follow_flows(tk_arrows *arrows, tk_arrow_rules rules, flow_tables *flows,
                                    tk_source *owner)
{
    for (uint64_t index = 0; index < arrows->count; index++) {
        tk_point point = *point_at(arrows, index);
        if (point.waits)
            point.slice = TK_NO_SLICE;
        point.stays = point.stays && rules.stays(rules.context, &point);
        if (point.phase && !follow_flow(arrows, rules, flows, &point, index))
            return tk_fail_memory(&owner->error);
        *point_at(arrows, index) = point;
        TK_TRY(tk_check_followed(owner, flows->open.count));
    }
    return TRACEKIT_OK;
}

static void mark_point(tk_arrows *arrows, tk_marks *marks, tk_point point)
{
    bool remains = point.had ? point.has : point.stays && point.wanted;
    /* Where clocks disagree, an end comes before its start. They still go together. */
    if (!point.had && point.twin) {
        const tk_point *twin = point_at(arrows, point.twin - 1);
        remains = remains && twin->stays && twin->wanted;
        if (!remains)
            *tk_mark_of(marks, twin->ordinal) |= TK_MARK_CUT;
    }
    *tk_mark_of(marks, point.ordinal) |= (uint8_t)(remains ? point.had ^ point.has : TK_MARK_CUT);
    /* Viewers would draw a second run with the same id from the first one's slice. */
    if (point.run) {
        *tk_mark_of(marks, point.ordinal) |= TK_MARK_NEW_ID;
        *TK_LEDGER_AT(&marks->ids, uint64_t, point.ordinal) =
            tk_hash_pair(point.key, point.run) >> 11;
    }
}

tracekit_status tk_arrows_join(tk_arrows *arrows, tk_arrow_rules rules, tk_marks *marks,
                               tk_source *owner)
{
    flow_tables flows = {TK_WORD_MAP_OF(uint64_t), TK_WORD_MAP_OF(uint64_t)};
    tracekit_status status = follow_flows(arrows, rules, &flows, owner);
    tk_word_map_free(&flows.open);
    tk_word_map_free(&flows.ended);
    for (uint64_t index = 0; status == TRACEKIT_OK && index < arrows->count; index++)
        mark_point(arrows, marks, *point_at(arrows, index));
    return owner->error.status;
}

void tk_cut_bound_arrows(tk_event *event, unsigned mark)
{
    if (mark & TK_MARK_CUT_IN)
        tk_event_remove_field(event, TK_STR("flow_in"));
    if (mark & TK_MARK_CUT_OUT)
        tk_event_remove_field(event, TK_STR("flow_out"));
    if (!tk_carries_arrow(event))
        tk_event_remove_field(event, TK_STR("bind_id"));
}

bool tk_cut_arrows(tk_event *event, tk_marks *marks, uint64_t ordinal, tk_arena *arena)
{
    unsigned mark = *tk_mark_of(marks, ordinal);
    if (mark & TK_MARK_NEW_ID) {
        uint64_t id = *TK_LEDGER_AT(&marks->ids, uint64_t, ordinal);
        if (!tk_event_set_field(event, tk_arg_of_uint(tk_flow_id_key(event), id), arena))
            return false;
    }
    mark &= TK_MARK_CUT;
    if (mark == 0)
        return true;
    if (!tk_is_flow(event->phase) && tk_carries_arrow(event)) {
        tk_cut_bound_arrows(event, mark);
        return true;
    }
    if (mark == TK_MARK_CUT)
        return false;
    /* Only a flow's step has two arrows to lose one of. */
    event->phase = mark == TK_MARK_CUT_IN ? TRACEKIT_PHASE_FLOW_BEGIN : TRACEKIT_PHASE_FLOW_END;
    return mark == TK_MARK_CUT_IN || tk_bind_to_enclosing(event, arena);
}
