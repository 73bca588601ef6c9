/* The timeline's rules for events that ids link: async spans and flows. */
#include "ops/validate/timeline.h"

#include "base/time_text.h"
#include "ops/validate/budget.h"

static uint64_t key_of(const tk_timeline *timeline, tk_link link)
{
    return timeline->links_by_id ? link.number : tk_link_key(link);
}

static bool open_async(tk_timeline *timeline, const tk_timeline_thread *thread,
                       const tk_event *event, uint64_t key)
{
    tk_open_begin *begin = tk_async_open(&timeline->async, key, event->name);
    if (begin)
        tk_remember(&begin->subject, event, thread->ids);
    return begin;
}

static void close_async(tk_timeline *timeline, const tk_timeline_thread *thread,
                        const tk_event *event, uint64_t key)
{
    tk_findings *findings = timeline->findings;
    tk_async_match match;
    const tk_open_begin *open = tk_async_find(&timeline->async, key, event->name, true, &match);
    if (match == TK_ASYNC_STRAY) {
        tk_flag_event(findings, TK_RULE_ASYNC_STRAY_END, event, thread->ids);
    } else if (match == TK_ASYNC_OUTER) {
        tk_flag_event(findings, TK_RULE_ASYNC_OVERLAP, event, thread->ids);
    } else if (match == TK_ASYNC_MISNAMED &&
               tk_count_finding(findings, TK_RULE_ASYNC_MISNAMED_END, event->offset)) {
        const tk_subject *begin = &open->subject;
        tk_subject subject;
        tk_remember(&subject, event, thread->ids);
        tk_keep_finding(
            findings, TK_RULE_ASYNC_MISNAMED_END, &subject,
            "the open span of this id is \"%.*s%s\" from %s, which Perfetto leaves open",
            TK_SUBJECT_NAME(begin), tk_instant_text(begin->time).text);
    }
}

bool tk_timeline_async(tk_timeline *timeline, const tk_timeline_thread *thread,
                       const tk_event *event)
{
    tk_link link;
    char phase = tk_modern_phase(event->phase);
    if (phase == 'n' || !tk_async_link(event, &link))
        return true;
    if (phase == 'b')
        return open_async(timeline, thread, event, key_of(timeline, link));
    close_async(timeline, thread, event, key_of(timeline, link));
    return true;
}

/* The sort has put ends and slices before the flows of their time, where viewers may not. */
static bool has_slice(const tk_timeline *timeline, const tk_timeline_thread *thread,
                      const tk_event *flow)
{
    if (timeline->viewer.keeps_tie_order && tk_is_written_before(flow, thread->last_end))
        return true;
    bool is_in_empty_pair =
        timeline->viewer.keeps_tie_order && tk_is_written_before(flow, thread->last_empty_end);
    return (is_in_empty_pair || tk_covers(&thread->cover, flow->time)) &&
           !tk_is_written_before(flow, thread->first_slice);
}

static bool attach_flow(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    if (tk_flow_binds_next(event)) {
        if (tk_is_written_before(event, thread->last_begin))
            return true;
        if (!TK_COUNTED_ROOM(timeline->thread_bytes, thread->waiting_flows))
            return false;
        tk_remember(&thread->waiting_flows.items[thread->waiting_flows.count++], event,
                    thread->ids);
    } else if (tk_is_flow(event->phase) && !has_slice(timeline, thread, event)) {
        tk_flag_event(timeline->findings, TK_RULE_FLOW_OUTSIDE_SLICE, event, thread->ids);
    }
    return true;
}

static bool start_flow(tk_timeline *timeline, const tk_timeline_thread *thread,
                       const tk_event *event, uint64_t key)
{
    bool is_new;
    bool is_alone;
    tk_subject *start = tk_word_map_get(&timeline->flows, key, &is_new)
                            ? tk_word_map_get(&timeline->lone_flows, key, &is_alone)
                            : NULL;
    if (!start)
        return false;
    if (!is_alone)
        tk_flag(timeline->findings, TK_RULE_FLOW_NO_END, start);
    tk_remember(start, event, thread->ids);
    if (!is_new)
        tk_flag(timeline->findings, TK_RULE_FLOW_DUPLICATE_ID, start);
    return true;
}

/* An end frees its id in FXT. In JSON, Perfetto keeps it for further ends. */
static void continue_flow(tk_timeline *timeline, const tk_timeline_thread *thread,
                          const tk_event *event, uint64_t key, char role)
{
    void *flow = tk_word_map_find(&timeline->flows, key);
    if (!flow) {
        tk_flag_event(timeline->findings, TK_RULE_FLOW_NO_START, event, thread->ids);
        return;
    }
    if (role == 'f' && timeline->viewer.flow_end_frees_id)
        tk_word_map_remove(&timeline->flows, flow);
    tk_subject *start = tk_word_map_find(&timeline->lone_flows, key);
    if (start)
        tk_word_map_remove(&timeline->lone_flows, start);
}

bool tk_timeline_flow(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    tk_link link;
    char role = tk_flow_role(event, &timeline->viewer, &link);
    if (!role)
        return true;
    uint64_t key = key_of(timeline, link);
    if (role != 's')
        continue_flow(timeline, thread, event, key, role);
    else if (!start_flow(timeline, thread, event, key))
        return false;
    return attach_flow(timeline, thread, event);
}

void tk_timeline_finish_links(tk_timeline *timeline)
{
    tk_findings *findings = timeline->findings;
    tk_async_walk walk = {0};
    for (const tk_open_begin *begin; (begin = tk_async_next_open(&timeline->async, &walk));)
        tk_flag(findings, TK_RULE_ASYNC_UNCLOSED, &begin->subject);

    size_t cursor = 0;
    for (const tk_subject *start; (start = tk_word_map_next(&timeline->lone_flows, &cursor, NULL));)
        tk_flag(findings, TK_RULE_FLOW_NO_END, start);

    for (size_t index = 0; index < tk_threads_count(&timeline->threads); index++) {
        const tk_timeline_thread *thread = tk_threads_at(&timeline->threads, index);
        for (size_t at = 0; at < thread->waiting_flows.count; at++) {
            const tk_subject *end = &thread->waiting_flows.items[at];
            if (tk_count_finding(findings, TK_RULE_FLOW_OUTSIDE_SLICE, end->place.offset))
                tk_keep_finding(
                    findings, TK_RULE_FLOW_OUTSIDE_SLICE, end,
                    "without \"bp\":\"e\" the flow ends at the thread's next slice, and there "
                    "is none");
        }
    }
}
