/* Makes every flow draw its arrows, and drops those that have none. */
#include "model/edit.h"
#include "ops/repair/fixer.h"
#include "ops/validate/event_rules.h"

/* What the prescan finds of a point. */
typedef struct scanned_point {
    tk_thread *thread; /* these two are for a flow event, and for any start */
    tk_moment moment;
    uint64_t slice;  /* its ordinal; 0 for none, or for one that it still waits for */
    int64_t arrival; /* the start of the slice that it has waited for */
    uint64_t late;   /* of a lone step or end: the start that came after it */
    int64_t start;   /* the time of that */
    unsigned lane;
    bool is_start;
    bool waits;
    bool is_followed;
    bool can_follow_start; /* its slice still holds that time */
    bool waits_at_start;
} scanned_point;

static scanned_point *point_at(tk_fixer *fixer, uint64_t number)
{
    return TK_PAGED_AT(&fixer->points, scanned_point, number);
}

static void prescan_early_end(tk_fixer *fixer, const tk_flow_point *start, int64_t time)
{
    scanned_point *end = point_at(fixer, start->early);
    const tk_slice *slice =
        end->thread ? tk_timeline_around(&fixer->timeline, end->thread, time) : NULL;
    end->late = start->number;
    end->start = time;
    end->waits_at_start = end->waits;
    end->can_follow_start =
        end->waits || (slice && slice->ordinal == end->slice && slice->end > time);
}

void tk_prescan_flows(tk_fixer *fixer, const tk_event *event, const tk_step *step)
{
    for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next) {
        scanned_point *point = point_at(fixer, flow->point.number);
        point->waits = false;
        point->slice = step->slice->ordinal;
        point->arrival = event->time;
        point->can_follow_start &= event->time > tk_add_clamped(point->start, 1);
        point->lane = tk_lane_of(step->slice);
    }
    const tk_flow_point *flow = step->flow;
    if (!flow)
        return;
    if (flow->from) {
        scanned_point *from = point_at(fixer, flow->from);
        from->is_followed = true;
        /* The sort has put that right already. */
        if (from->is_start &&
            tk_precedes_tied_start(event, step, from->thread, from->moment, fixer->from))
            tk_fix(fixer->changes, TK_RULE_FLOW_BACKWARDS, event);
    }
    if (flow->early)
        prescan_early_end(fixer, flow, event->time);
    if (step->role == TK_ROLE_FLOW || flow->phase == 's')
        *point_at(fixer, flow->number) =
            (scanned_point){.thread = step->thread,
                            .moment = {event->time, event->offset},
                            .slice = step->slice ? step->slice->ordinal : 0,
                            .is_start = flow->phase == 's',
                            .waits = flow->waits};
}

static void make_start(tk_event *event)
{
    if (tk_is_flow(event->phase))
        event->phase = 's';
    tk_event_remove_field(event, tk_is_flow(event->phase) ? TK_STR("bp") : TK_STR("flow_in"));
}

/* Clocks disagree. No slice may move, but a flow event can within its slice. */
static void fix_backwards(tk_fixer *fixer, tk_event *end, const scanned_point *point)
{
    if (!point->can_follow_start) {
        fixer->backward_flows += !fixer->changes->ignored[TK_RULE_FLOW_BACKWARDS];
    } else if (tk_fix(fixer->changes, TK_RULE_FLOW_BACKWARDS, end)) {
        if (!point->waits_at_start && end->phase == 'f')
            tk_bind_to_enclosing(end, &fixer->out.arena);
        end->time = tk_add_clamped(point->start, 1);
    }
}

/* Fixes how the point is linked to others. Returns whether it stays. */
static bool fix_link(tk_fixer *fixer, tk_event *event, const tk_flow_point *flow)
{
    tk_changes *changes = fixer->changes;
    scanned_point point = *point_at(fixer, flow->number);
    if (flow->phase == 's') {
        if (!point.is_followed && !flow->early && tk_fix(changes, TK_RULE_FLOW_NO_END, event))
            return false;
        if (flow->new_id)
            tk_fix(changes, TK_RULE_FLOW_DUPLICATE_ID, event);
    } else if (point.late && !point_at(fixer, point.late)->is_followed) {
        fix_backwards(fixer, event, &point);
    } else if (!flow->from && tk_fix(changes, TK_RULE_FLOW_NO_START, event)) {
        if (!point.is_followed)
            return false;
        make_start(event);
    }
    if (flow->new_id && !changes->ignored[TK_RULE_FLOW_DUPLICATE_ID])
        tk_set_id(event, tk_flow_id_key(event), flow->new_id, &fixer->out.arena);
    return true;
}

/* Where viewers draw no flow from such an event, a slice of length 0 takes it over. */
bool tk_fix_carried_flow(tk_fixer *fixer, tk_event *event, const tk_step *step)
{
    if (!fix_link(fixer, event, step->flow)) {
        tk_move_bound_flow(event, NULL, NULL);
        return true;
    }
    if (tk_draws_carried_flow(step->role, fixer->to) ||
        !tk_fix(fixer->changes, TK_RULE_FLOW_OUTSIDE_SLICE, event))
        return true;
    tk_event anchor = tk_bare_copy(event, 'X');
    anchor.flags |= TK_HAS_DURATION;
    tk_ids_of(step->thread)->after_anchor = tk_add_clamped(anchor.time, 1);
    tk_move_bound_flow(event, &anchor, &fixer->out.arena);
    tk_slice *around = step->thread->nest;
    while (around && (around == step->slice || around->end <= event->time))
        around = around->parent;
    return tk_move_to_lane(fixer, &anchor, step->thread, tk_lane_of(around)) &&
           TK_PUSH(fixer->out.events, anchor);
}

/* Viewers take a span off at its end, so a flow of that time must come just before. */
static bool move_into_slice(tk_fixer *fixer, tk_event *flow, const tk_step *step)
{
    int64_t room = tk_subtract_clamped(flow->time, step->slice->start);
    int64_t least = flow->time >= TK_COARSE_TIME && fixer->to->rounds_times ? 1000 : 1;
    bool follows_its_start =
        step->flow->from && point_at(fixer, step->flow->from)->moment.time == flow->time;
    if (room == 0 || follows_its_start)
        return false;
    flow->time -= TK_MIN(room, least);
    return true;
}

/* Whether an end that repair adds takes the slice off at that time: its own, or a parent's. */
static bool gains_end_at(const tk_slice *slice, const tk_thread *thread, int64_t time)
{
    for (; slice && slice->end == time; slice = slice->parent) {
        if (slice->is_passed_over || tk_ids_of(thread)->has_empty_end)
            return true;
    }
    return false;
}

bool tk_fix_flow(tk_fixer *fixer, tk_event *flow, const tk_step *step)
{
    tk_changes *changes = fixer->changes;
    if (!step->flow)
        return TK_PUSH(fixer->out.events, *flow);
    tk_slice *slice = step->slice;
    bool gains_end = gains_end_at(slice, step->thread, flow->time);
    bool is_alike =
        step->flow->waits || (!gains_end && tk_viewers_bind_alike(&tk_ids_of(step->thread)->written,
                                                                  flow, step, fixer->from));
    if (!fix_link(fixer, flow, step->flow))
        return true;
    scanned_point point = *point_at(fixer, step->flow->number);
    bool is_unbound = step->flow->waits ? point.waits : !slice;
    bool follows_end = gains_end || (slice && (step->oddities & TK_FOLLOWS_END));
    bool fixes = (is_unbound || !is_alike) ? tk_fix(changes, TK_RULE_FLOW_OUTSIDE_SLICE, flow)
                                           : !changes->ignored[TK_RULE_FLOW_OUTSIDE_SLICE];
    /* A slice that was added at its time must not take it from the one that it waits for. */
    if (step->flow->waits && !point.waits &&
        tk_ids_of(step->thread)->after_anchor == tk_add_clamped(flow->time, 1)) {
        flow->time = point.arrival;
        tk_bind_to_enclosing(flow, &fixer->out.arena);
    }
    if (fixes && point.waits)
        slice = tk_timeline_around(&fixer->timeline, step->thread, flow->time);
    if (flow->phase == 'f' && (point.waits ? fixes : !step->flow->waits))
        tk_bind_to_enclosing(flow, &fixer->out.arena);
    if (!tk_move_to_lane(fixer, flow, step->thread, slice ? tk_lane_of(slice) : point.lane))
        return false;
    bool needs_anchor = fixes && (follows_end ? !move_into_slice(fixer, flow, step)
                                              : is_unbound && (!slice || slice->end == flow->time));
    if (needs_anchor) /* so that the sort does not put it before that */
        flow->flags &= (uint16_t) ~(TK_FOLLOWS_ITS_BEGIN | TK_PRECEDES_ITS_END);
    tk_event anchor = tk_bare_copy(flow, 'i');
    anchor.tid = tk_thread_id(flow);
    return (!needs_anchor || TK_PUSH(fixer->out.events, anchor)) &&
           TK_PUSH(fixer->out.events, *flow);
}
