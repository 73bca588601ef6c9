#include "filter/arrows.h"

#include "model/phase.h"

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
        from->has |= TK_MARK_CUT_OUT;
        to->has |= TK_MARK_CUT_IN;
    } else {
        arrows->cut++;
    }
}

/* `latest` has the index plus 1 of each flow's latest point. False if there is no memory. */
static bool follow_flow(tk_arrows *arrows, tk_arrow_rules rules, tk_word_map *latest,
                        tk_point *point, uint64_t index)
{
    uint64_t *link = tk_word_map_get(latest, point->key, NULL);
    if (!link)
        return false;
    tk_point *previous = *link ? point_at(arrows, *link - 1) : NULL;
    bool is_open = previous && previous->phase != TRACEKIT_PHASE_FLOW_END;
    if (point->phase == TRACEKIT_PHASE_FLOW_BEGIN)
        point->twin = is_open ? 0 : *link;
    else if (is_open)
        draw_arrow(arrows, rules, previous, point);

    /* Any number of arrows may leave a slice with a "bind_id", so an end leaves that flow open. */
    if (point->phase != TRACEKIT_PHASE_FLOW_END || !is_open)
        *link = index + 1;
    else if (!point->bound)
        tk_word_map_remove(latest, link);
    return true;
}

static tracekit_status follow_flows(tk_arrows *arrows, tk_arrow_rules rules, tk_word_map *latest,
                                    tk_source *owner)
{
    for (uint64_t index = 0; index < arrows->count; index++) {
        tk_point point = *point_at(arrows, index);
        if (point.waits)
            point.slice = TK_NO_SLICE;
        point.stays = point.stays && rules.stays(rules.context, &point);
        if (point.phase && !follow_flow(arrows, rules, latest, &point, index))
            return tk_fail_memory(&owner->error);
        *point_at(arrows, index) = point;
        TK_TRY(tk_check_followed(owner, latest->count));
    }
    return TRACEKIT_OK;
}

static void mark_point(tk_arrows *arrows, tk_ledger *marks, tk_point point)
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
}

tracekit_status tk_arrows_join(tk_arrows *arrows, tk_arrow_rules rules, tk_ledger *marks,
                               tk_source *owner)
{
    tk_word_map latest = TK_WORD_MAP_OF(uint64_t);
    tracekit_status status = follow_flows(arrows, rules, &latest, owner);
    tk_word_map_free(&latest);
    for (uint64_t index = 0; status == TRACEKIT_OK && index < arrows->count; index++)
        mark_point(arrows, marks, *point_at(arrows, index));
    return owner->error.status;
}

static void cut_bound_arrows(tk_event *event, unsigned mark)
{
    if (mark & TK_MARK_CUT_IN)
        tk_event_remove_field(event, TK_STR("flow_in"));
    if (mark & TK_MARK_CUT_OUT)
        tk_event_remove_field(event, TK_STR("flow_out"));
    if (!tk_carries_arrow(event))
        tk_event_remove_field(event, TK_STR("bind_id"));
}

bool tk_cut_arrows(tk_event *event, unsigned mark, tk_arena *arena)
{
    mark &= TK_MARK_CUT;
    if (mark == 0)
        return true;
    if (!tk_is_flow(event->phase)) {
        if (!tk_carries_arrow(event))
            return false;
        cut_bound_arrows(event, mark);
        return true;
    }
    if (mark == TK_MARK_CUT)
        return false;
    /* Only a step has two arrows to lose one of. */
    event->phase = mark == TK_MARK_CUT_IN ? TRACEKIT_PHASE_FLOW_BEGIN : TRACEKIT_PHASE_FLOW_END;
    return mark == TK_MARK_CUT_IN ||
           tk_event_set_field(event, tk_arg_of_string(TK_STR("bp"), TK_STR("e")), arena);
}
