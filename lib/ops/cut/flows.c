#include "ops/cut/flows.h"

tk_point *tk_note_flows(tk_flow_points *flows, const tk_event *event, const tk_step *step,
                        uint64_t ordinal)
{
    for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next)
        tk_point_at(flows, flow->point.number)->slice = ordinal;
    const tk_flow_point *flow = step->flow;
    if (!flow)
        return NULL;
    bool is_carried = step->role != TK_ROLE_FLOW;
    uint64_t around = step->slice ? *TK_DATA(uint64_t, step->slice) : TK_NO_SLICE;
    uint64_t key = flow->from ? tk_point_at(flows, flow->from)->key
                              : tk_hash_pair(tk_thread_hash(event, tk_link_key(flow->link)),
                                             (uint64_t)event->time);
    tk_point *point = tk_point_at(flows, flows->count = flow->number);
    *point = (tk_point){.ordinal = ordinal,
                        .slice = is_carried ? ordinal : around,
                        .key = key,
                        .from = flow->phase == 's' ? flow->early : flow->from,
                        .time = event->time,
                        .thread = step->thread,
                        .is_start = flow->phase == 's',
                        .is_carried = is_carried,
                        .wanted = true,
                        .stays = true};
    return point;
}

static void draw_arrow(tk_flow_points *flows, tk_flow_rules rules, tk_point *from, tk_point *to)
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
        flows->cut++;
    }
    to->runs = from->runs;
}

static void mark_point(tk_flow_points *flows, tk_flow_rules rules, tk_marks *marks, tk_point point)
{
    bool remains = point.had ? point.has : point.stays && point.wanted;
    /* Where clocks disagree, an end comes before its start. They still go together. */
    if (!point.had && point.is_start && point.from) {
        const tk_point *end = tk_point_at(flows, point.from);
        remains = point.stays && end->stays && (point.slice != TK_NO_SLICE || point.wanted) &&
                  rules.joins(rules.context, end, &point);
        *tk_mark_of(marks, end->ordinal) &= (uint8_t)~TK_MARK_CUT;
        *tk_mark_of(marks, end->ordinal) |= remains ? 0 : TK_MARK_CUT;
    }
    *tk_mark_of(marks, point.ordinal) |= (uint8_t)(remains ? point.had ^ point.has : TK_MARK_CUT);
    /* Viewers would draw a second run with the same id from the first one's slice. */
    if (point.run) {
        *tk_mark_of(marks, point.ordinal) |= TK_MARK_NEW_ID;
        *TK_PAGED_AT(&marks->ids, uint64_t, point.ordinal) = tk_made_up_id(point.key, point.run);
    }
}

void tk_join_flows(tk_flow_points *flows, tk_flow_rules rules, tk_marks *marks)
{
    for (uint64_t number = 1; number <= flows->count; number++) {
        tk_point point = *tk_point_at(flows, number);
        point.stays = point.stays && rules.stays(rules.context, &point);
        if (point.from && !point.is_start)
            draw_arrow(flows, rules, tk_point_at(flows, point.from), &point);
        *tk_point_at(flows, number) = point;
    }
    for (uint64_t number = 1; number <= flows->count; number++)
        mark_point(flows, rules, marks, *tk_point_at(flows, number));
}

void tk_cut_carried_flow(tk_event *event, unsigned mark)
{
    if (mark & TK_MARK_CUT_IN)
        tk_event_remove_field(event, TK_STR("flow_in"));
    if (mark & TK_MARK_CUT_OUT)
        tk_event_remove_field(event, TK_STR("flow_out"));
    if (!tk_carries_flow(event))
        tk_event_remove_field(event, TK_STR("bind_id"));
}

bool tk_cut_flows(tk_event *event, tk_marks *marks, uint64_t ordinal, tk_arena *arena)
{
    unsigned mark = *tk_mark_of(marks, ordinal);
    if (mark & TK_MARK_NEW_ID) {
        uint64_t id = *TK_PAGED_AT(&marks->ids, uint64_t, ordinal);
        if (!tk_event_set_field(event, tk_arg_of_uint(tk_flow_id_key(event), id), arena))
            return false;
    }
    mark &= TK_MARK_CUT;
    if (mark == 0)
        return true;
    if (!tk_is_flow(event->phase) && tk_carries_flow(event)) {
        tk_cut_carried_flow(event, mark);
        return true;
    }
    if (mark == TK_MARK_CUT)
        return false;
    /* Only a flow's step has two arrows to lose one of. */
    event->phase = mark == TK_MARK_CUT_IN ? TRACEKIT_PHASE_FLOW_BEGIN : TRACEKIT_PHASE_FLOW_END;
    return mark == TK_MARK_CUT_IN || tk_bind_to_enclosing(event, arena);
}
