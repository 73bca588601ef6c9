#include "ops/validate/timeline.h"

#include <stdlib.h>

#include "base/time_text.h"
#include "model/lanes.h"
#include "ops/validate/budget.h"
#include "ops/validate/timeline_order.h"

void tk_timeline_init(tk_timeline *timeline, tk_findings *findings, tk_id_census *ids)
{
    *timeline = (tk_timeline){.findings = findings,
                              .ids = ids,
                              .latest_link = INT64_MIN,
                              .threads = TK_THREADS_OF(tk_timeline_thread),
                              .begins = TK_SPAN_POOL_OF(tk_open_begin),
                              .async = TK_ASYNC_STACKS_OF(tk_open_begin),
                              .lone_flows = TK_WORD_MAP_OF(tk_subject),
                              .flows = TK_WORD_SET};
}

void tk_timeline_strip(tk_event *event)
{
    event->arg_count = 0;
    event->flags &= (uint16_t)~TK_HAS_ARGS;
    uint32_t kept = 0;
    for (uint32_t index = 0; !tk_is_instant(event->phase) && index < event->field_count; index++) {
        if (event->fields[index].type != TRACEKIT_TYPE_TIME)
            event->fields[kept++] = event->fields[index];
    }
    event->field_count = kept;
}

static void flag_overlap(tk_timeline *timeline, const tk_timeline_thread *thread,
                         const tk_event *event)
{
    if (!tk_count_finding(timeline->findings, TK_RULE_SPAN_OVERLAP, event->offset))
        return;
    const tk_nested *other = &TK_LAST(thread->nest);
    tk_subject subject;
    tk_remember(&subject, event, thread->ids);
    tk_keep_finding(
        timeline->findings, TK_RULE_SPAN_OVERLAP, &subject,
        "an overlap of %s: the span starts inside the one from %s to %s, and ends %s after it",
        tk_duration_text(tk_subtract_clamped(other->end, event->time)).text,
        tk_instant_text(other->start).text, tk_instant_text(other->end).text,
        tk_duration_text(tk_subtract_clamped(tk_event_end(event), other->end)).text);
}

/* Viewers keep the file's order at equal times in FXT, where the sort has put parents first. */
static uint64_t check_fxt_ties(tk_timeline *timeline, tk_timeline_thread *thread,
                               const tk_event *event, int64_t end)
{
    uint64_t tied_offset = 0;
    if (thread->nest.count && TK_LAST(thread->nest).start == event->time &&
        TK_LAST(thread->nest).end > end)
        tied_offset = TK_LAST(thread->nest).tied_offset;
    bool follows_end = tk_is_written_before(event, thread->last_end);
    if (end > event->time && (tied_offset > event->offset || follows_end)) {
        tk_subject subject;
        tk_remember(&subject, event, thread->ids);
        if (tk_count_finding(timeline->findings, TK_RULE_FXT_TIE_ORDER, event->offset))
            tk_keep_finding(
                timeline->findings, TK_RULE_FXT_TIE_ORDER, &subject,
                follows_end ? "the span comes before the end of the previous one, at byte "
                              "%llu, so Perfetto draws it inside that one"
                            : "the span comes before its parent, at byte %llu, which starts at "
                              "the same time and which Perfetto drops",
                (unsigned long long)(follows_end ? thread->last_end.offset : tied_offset));
    }
    return TK_MAX(tied_offset, event->offset);
}

static void leave_ended(tk_timeline_thread *thread, int64_t time)
{
    while (thread->nest.count && TK_LAST(thread->nest).end <= time)
        thread->nest.count--;
}

/* A span that does not nest stays off the stack, as viewers keep it off the thread. */
static bool nest_span(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    int64_t end = tk_event_end(event);
    leave_ended(thread, event->time);
    if (TK_UNLIKELY(thread->nest.count && TK_LAST(thread->nest).end < end)) {
        /* A begin without an end has a finding of its own. */
        if (event->phase == 'X' || event->duration != TK_NEVER_ENDS)
            flag_overlap(timeline, thread, event);
        return true;
    }
    if (TK_UNLIKELY(thread->nest.count >= TK_DEEPEST_SHOWN)) {
        tk_flag_event(timeline->findings, TK_RULE_SPAN_TOO_DEEP, event, thread->ids);
        return true;
    }
    uint64_t tied_offset =
        timeline->viewer.keeps_tie_order ? check_fxt_ties(timeline, thread, event, end) : 0;
    if (!TK_COUNTED_ROOM(timeline->thread_bytes, thread->nest))
        return false;
    thread->nest.items[thread->nest.count++] = (tk_nested){event->time, end, tied_offset};
    return true;
}

static void start_slice(const tk_timeline *timeline, tk_timeline_thread *thread,
                        const tk_event *event)
{
    thread->waiting_flows.count = 0;
    bool keeps_place = !timeline->viewer.reorders_ties || event->phase != 'X';
    uint64_t offset = keeps_place ? event->offset : 0;
    if (thread->first_slice.time == event->time && thread->has_slices)
        thread->first_slice.offset = TK_MIN(thread->first_slice.offset, offset);
    else
        thread->first_slice =
            (tk_moment){event->time, tk_covers(&thread->cover, event->time) ? 0 : offset};
    thread->has_slices = true;
}

static void flag_json_tie(tk_timeline *timeline, tk_open_begin *begin, const char *why)
{
    if (!begin->is_tied &&
        tk_count_finding(timeline->findings, TK_RULE_JSON_TIE_ORDER, begin->subject.place.offset))
        tk_keep_finding(timeline->findings, TK_RULE_JSON_TIE_ORDER, &begin->subject, "%s", why);
    begin->is_tied = true;
}

static bool add_complete(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    start_slice(timeline, thread, event);
    tk_cover_extend(&thread->cover, tk_event_end(event));
    for (tk_span_number at = thread->begins; at && timeline->viewer.reorders_ties;) {
        tk_open_begin *begin = tk_span_pool_at(&timeline->begins, at);
        at = begin->stacked.below;
        if (begin->subject.time != event->time || begin->is_tied)
            break;
        flag_json_tie(
            timeline, begin,
            "a complete event inside this span starts with it, and Perfetto puts that one outside");
    }
    return nest_span(timeline, thread, event);
}

static bool add_begin(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    start_slice(timeline, thread, event);
    tk_open_begin *begin = tk_span_pool_push(&timeline->begins, &thread->begins);
    if (!begin)
        return false;
    tk_remember(&begin->subject, event, thread->ids);
    begin->stacked.name_hash = tk_str_hash(event->name);
    begin->stacked.category_hash = tk_str_hash(event->category);
    begin->is_tied = false;
    thread->cover.open_begins++;
    thread->last_begin = (tk_moment){event->time, event->offset};
    if (event->flags & TK_MEASURED)
        return nest_span(timeline, thread, event);
    leave_ended(thread, event->time);
    begin->earliest_end = event->time;
    begin->latest_end = thread->nest.count ? TK_LAST(thread->nest).end : INT64_MAX;
    /* Begins are unmeasured only where no complete event overlaps them. */
    if (TK_UNLIKELY(thread->cover.open_begins > TK_DEEPEST_SHOWN))
        tk_flag(timeline->findings, TK_RULE_SPAN_TOO_DEEP, &begin->subject);
    return true;
}

static void flag_misnamed(tk_timeline *timeline, const tk_subject *begin, const tk_event *end,
                          bool same_name)
{
    tk_rule rule = timeline->viewer.matches_ends_by_name ? TK_RULE_SPAN_MISNAMED_END
                                                         : TK_RULE_FXT_MISNAMED_END;
    if (!tk_count_finding(timeline->findings, rule, end->offset))
        return;
    tk_subject subject;
    tk_remember(&subject, end, begin->thread);
    tk_keep_finding(timeline->findings, rule, &subject,
                    "the end has another %s than the innermost open span, \"%.*s%s\" from %s",
                    same_name ? "category" : "name", TK_SUBJECT_NAME(begin),
                    tk_instant_text(begin->time).text);
}

static void add_end(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    if (TK_UNLIKELY(!thread->begins)) {
        tk_flag_event(timeline->findings, TK_RULE_SPAN_STRAY_END, event, thread->ids);
        return;
    }
    tk_open_begin *begin = tk_span_pool_pop(&timeline->begins, &thread->begins);
    bool same_name = !event->name.size || tk_str_hash(event->name) == begin->stacked.name_hash;
    bool same_category = !event->category.size || !timeline->viewer.matches_ends_by_name ||
                         tk_str_hash(event->category) == begin->stacked.category_hash;
    if (TK_UNLIKELY(!same_name || !same_category))
        flag_misnamed(timeline, &begin->subject, event, same_name);
    bool is_empty = begin->subject.time == event->time;
    *(is_empty ? &thread->last_empty_end : &thread->last_end) =
        (tk_moment){event->time, event->offset};
    if (is_empty && timeline->viewer.reorders_ties && timeline->has_complete)
        flag_json_tie(
            timeline, begin,
            "the span has length 0, and Perfetto puts its end first, so that it stays open");
    tk_cover_end(&thread->cover, event->time);
}

static bool add_event(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    switch (tk_modern_phase(event->phase)) {
    case 'X':
        return add_complete(timeline, thread, event);
    case 'B':
        return add_begin(timeline, thread, event);
    case 'E':
        add_end(timeline, thread, event);
        return true;
    case 'i':
        start_slice(timeline, thread, event);
        tk_cover_extend(&thread->cover, event->time);
        return true;
    default:
        return tk_is_flow(event->phase) || tk_timeline_async(timeline, thread, event);
    }
}

static bool meet_thread(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event)
{
    thread->ids = tk_thread_of(&timeline->ids->threads, event);
    thread->latest.time = INT64_MIN;
    return thread->ids;
}

bool tk_timeline_add(tk_timeline *timeline, const tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        if (timeline->in_file_order && !tk_timeline_wants(event))
            continue;
        tk_timeline_thread *thread = tk_thread_of(&timeline->threads, event);
        if (TK_UNLIKELY(!thread || (!thread->ids && !meet_thread(timeline, thread, event))))
            return false;
        if (timeline->in_file_order &&
            TK_UNLIKELY(!tk_is_in_timeline_order(timeline, thread, event))) {
            timeline->needs_sort = true;
            return true;
        }
        if (!add_event(timeline, thread, event))
            return false;
        if (tk_may_be_in_flow(event) && !tk_timeline_flow(timeline, thread, event))
            return false;
    }
    return true;
}

void tk_timeline_restart(tk_timeline *timeline)
{
    static const tk_rule rules[] = {TK_RULE_SPAN_STRAY_END,     TK_RULE_FXT_MISNAMED_END,
                                    TK_RULE_SPAN_OVERLAP,       TK_RULE_ASYNC_STRAY_END,
                                    TK_RULE_ASYNC_MISNAMED_END, TK_RULE_ASYNC_OVERLAP,
                                    TK_RULE_FLOW_NO_START,      TK_RULE_FLOW_NO_END,
                                    TK_RULE_FLOW_DUPLICATE_ID,  TK_RULE_FLOW_OUTSIDE_SLICE};
    tk_timeline old = *timeline;
    tk_timeline_free(timeline);
    tk_timeline_init(timeline, old.findings, old.ids);
    timeline->viewer = old.viewer;
    timeline->links_by_id = old.links_by_id;
    for (size_t index = 0; index < TK_COUNT(rules); index++)
        tk_findings_forget(timeline->findings, rules[index]);
}

void tk_timeline_finish(tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_threads_count(&timeline->threads); index++) {
        const tk_timeline_thread *thread = tk_threads_at(&timeline->threads, index);
        for (tk_span_number at = thread->begins; at;) {
            const tk_open_begin *begin = tk_span_pool_at(&timeline->begins, at);
            tk_flag(timeline->findings, TK_RULE_SPAN_UNCLOSED, &begin->subject);
            at = begin->stacked.below;
        }
    }
    tk_timeline_finish_links(timeline);
}

size_t tk_timeline_bytes(const tk_timeline *timeline)
{
    return tk_map_bytes(&timeline->threads.map) + timeline->thread_bytes +
           tk_async_stacks_bytes(&timeline->async) + tk_span_pool_bytes(&timeline->begins) +
           tk_word_map_bytes(&timeline->lone_flows) + tk_word_map_bytes(&timeline->flows);
}

void tk_timeline_free(tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_threads_count(&timeline->threads); index++) {
        tk_timeline_thread *thread = tk_threads_at(&timeline->threads, index);
        free(thread->nest.items);
        free(thread->waiting_flows.items);
    }
    tk_threads_free(&timeline->threads);
    tk_async_stacks_free(&timeline->async);
    tk_span_pool_free(&timeline->begins);
    tk_word_map_free(&timeline->lone_flows);
    tk_word_map_free(&timeline->flows);
}
