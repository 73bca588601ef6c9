/* The rules for events that ids link: async spans and flows. */
#include "base/time_text.h"
#include "ops/validate/id_clashes.h"
#include "ops/validate/span_rules.h"

/* What is kept of a flow's point, since only later events tell whether it is at fault. */
typedef struct checked_point {
    tk_subject subject;
    uint64_t early; /* of a start: see tk_flow_point */
    bool is_lone;   /* a start that nothing follows, or a step or end without a start */
    bool is_start;
    bool waits;
} checked_point;

static bool check_async_begin(tk_span_rules *rules, const tk_event *begin, const tk_step *step)
{
    tk_checked_slice *checked = TK_DATA(tk_checked_slice, step->slice);
    tk_remember(&checked->subject, begin, step->thread);
    checked->key = 0;
    checked->id_spelling = rules->viewer.reads_ids_as_text ? tk_id_text_hash(begin) : 0;
    if (!rules->may_clash || !rules->viewer.ignores_async_scope || begin->phase != 'b')
        return true;
    if (!tk_enter_viewer_track(&rules->viewer_tracks, begin, step->slice, &checked->key))
        return false;
    if (!checked->key)
        tk_flag(rules->findings, TK_RULE_ASYNC_SCOPE, &checked->subject);
    return true;
}

bool tk_check_async(tk_span_rules *rules, const tk_event *event, const tk_step *step)
{
    tk_findings *findings = rules->findings;
    if (step->role != TK_ROLE_ASYNC_END)
        return step->role == TK_ROLE_ASYNC_STEP || check_async_begin(rules, event, step);
    if (step->slice)
        tk_leave_viewer_track(&rules->viewer_tracks, TK_DATA(tk_checked_slice, step->slice)->key);
    if (step->oddities & TK_MISNAMED) {
        const tk_subject *begin = &TK_DATA(tk_checked_slice, step->other)->subject;
        TK_FLAG_EVENT(findings, TK_RULE_ASYNC_MISNAMED_END, event, step->thread,
                      "the open span of this id is \"%.*s%s\" from %s, so the end closes nothing",
                      TK_SUBJECT_NAME(begin), tk_instant_text(begin->time).text);
    } else if (step->oddities & TK_STRAY) {
        tk_flag_event(findings, TK_RULE_ASYNC_STRAY_END, event, step->thread);
    }
    if (step->slice && rules->viewer.reads_ids_as_text &&
        TK_DATA(tk_checked_slice, step->slice)->id_spelling != tk_id_text_hash(event))
        tk_flag_event(findings, TK_RULE_ASYNC_ID_SPELLING, event, step->thread);
    if (step->oddities & TK_CROSSES)
        tk_flag_event(findings, TK_RULE_ASYNC_OVERLAP, event, step->thread);
    if (step->oddities & TK_NO_CATEGORY)
        tk_flag_event(findings, TK_RULE_ASYNC_END_CATEGORY, event, step->thread);
    return true;
}

static checked_point *point_at(tk_span_rules *rules, uint64_t number)
{
    return TK_PAGED_AT(&rules->points, checked_point, number);
}

static void check_binding(tk_span_rules *rules, const tk_event *event, const tk_step *step)
{
    const tk_written_order *written = &tk_ids_of(step->thread)->written;
    if (step->role != TK_ROLE_FLOW) {
        if (!tk_draws_carried_flow(step->role, &rules->viewer))
            TK_FLAG_EVENT(rules->findings, TK_RULE_FLOW_OUTSIDE_SLICE, event, step->thread,
                          "Perfetto reads no \"bind_id\" on an event of this phase");
    } else if (!step->flow->waits && !tk_viewers_bind_alike(written, event, step, &rules->viewer)) {
        tk_flag_event(rules->findings, TK_RULE_FLOW_OUTSIDE_SLICE, event, step->thread);
    }
}

void tk_check_flows(tk_span_rules *rules, const tk_event *event, const tk_step *step)
{
    for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next)
        point_at(rules, flow->point.number)->waits = false;
    const tk_flow_point *flow = step->flow;
    if (!flow)
        return;
    bool frees_ids = rules->viewer.flow_end_frees_id;
    if (frees_ids ? flow->reuse == TK_ID_IS_OPEN : flow->reuse != TK_ID_IS_NEW)
        tk_flag_event(rules->findings, TK_RULE_FLOW_DUPLICATE_ID, event, step->thread);
    if (frees_ids && flow->fans_out)
        tk_flag_event(rules->findings, TK_RULE_FLOW_NO_START, event, step->thread);
    check_binding(rules, event, step);
    if (flow->from) {
        checked_point *from = point_at(rules, flow->from);
        from->is_lone &= !from->is_start;
        tk_moment start = {from->subject.time, from->subject.place.offset};
        if (from->is_start &&
            tk_precedes_tied_start(event, step, from->subject.thread, start, &rules->viewer))
            TK_FLAG_EVENT(
                rules->findings, TK_RULE_FLOW_BACKWARDS, event, step->thread,
                "the flow's start has the same time but is written later, so no arrow is drawn");
    }
    if (flow->from && !flow->waits)
        return;
    checked_point *point = point_at(rules, flow->number);
    tk_remember(&point->subject, event, step->thread);
    point->early = flow->early;
    point->is_lone = !flow->from;
    point->is_start = flow->phase == 's';
    point->waits = flow->waits;
}

/* From the last, so that a start can claim the end that came too early for it. */
void tk_finish_flows(tk_span_rules *rules)
{
    tk_findings *findings = rules->findings;
    for (uint64_t number = rules->timeline.flows.count; number; number--) {
        checked_point point = *point_at(rules, number);
        if (point.waits)
            TK_FLAG(
                findings, TK_RULE_FLOW_OUTSIDE_SLICE, &point.subject,
                "without \"bp\":\"e\" the flow ends at the thread's next slice, and there is none");
        if (point.is_lone && point.early) {
            checked_point *end = point_at(rules, point.early);
            end->is_lone = false;
            TK_FLAG(
                findings, TK_RULE_FLOW_BACKWARDS, &end->subject,
                "the flow ends %s before it starts, so no arrow is drawn; the clocks of its "
                "threads disagree",
                tk_duration_text(tk_subtract_clamped(point.subject.time, end->subject.time)).text);
        } else if (point.is_lone) {
            tk_flag(findings, point.is_start ? TK_RULE_FLOW_NO_END : TK_RULE_FLOW_NO_START,
                    &point.subject);
        }
    }
}
