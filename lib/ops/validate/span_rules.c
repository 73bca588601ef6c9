#include "ops/validate/span_rules.h"

#include <stdlib.h>

#include "base/time_text.h"
#include "ops/validate/id_clashes.h"

enum {
    FEATURES = TK_PAIRS | TK_NESTING | TK_ASYNC | TK_FLOWS
};

void tk_span_rules_init(tk_span_rules *rules, tk_findings *findings, tk_source *source,
                        tk_budget *budget)
{
    *rules = (tk_span_rules){.findings = findings,
                             .viewer_tracks = TK_WORD_MAP_WITHIN(budget, tk_viewer_track)};
    tk_id_table_init(&rules->timeline, sizeof(tk_checked_slice), budget);
    tk_paged_array_init(&rules->points, &source->options, &source->error);
}

static TK_NEVER_INLINE void check_oddities(tk_span_rules *rules, const tk_event *span,
                                           const tk_step *step)
{
    if (span->flags & TK_DISPUTED)
        tk_flag_event(rules->findings, TK_RULE_SPAN_AMBIGUOUS_ORDER, span, step->thread);
    if (step->slice->depth > TK_DEEPEST_SHOWN)
        tk_flag_event(rules->findings, TK_RULE_SPAN_TOO_DEEP, span, step->thread);
    tk_written_order *written = &tk_ids_of(step->thread)->written;
    if ((step->oddities & TK_OVERLAPS) && !TK_DATA(tk_checked_slice, step->other)->overlaps) {
        written->outlasted_start = step->other->start;
        written->outlasted_end = step->other->end;
    }
    int64_t end = written->outlasted_end;
    if (written->outlasted_start >= end || span->time >= end || step->slice->end <= end)
        return;
    TK_DATA(tk_checked_slice, step->slice)->overlaps = true;
    /* A begin without an end has a finding of its own. */
    if (step->slice->end != TK_NEVER_ENDS)
        TK_FLAG_EVENT(
            rules->findings, TK_RULE_SPAN_OVERLAP, span, step->thread,
            "an overlap of %s: the span starts inside the one from %s to %s, and ends %s after it",
            tk_duration_text(tk_subtract_clamped(end, span->time)).text,
            tk_instant_text(written->outlasted_start).text, tk_instant_text(end).text,
            tk_duration_text(tk_subtract_clamped(step->slice->end, end)).text);
}

static TK_NEVER_INLINE void flag_written_tie(tk_span_rules *rules, const tk_event *span,
                                             const tk_thread *thread, uint64_t needed)
{
    tk_rule rule = rules->viewer.keeps_tie_order ? TK_RULE_FXT_TIE_ORDER : TK_RULE_JSON_TIE_ORDER;
    TK_FLAG_EVENT(rules->findings, rule, span, thread,
                  needed == tk_ids_of(thread)->written.last_end.offset
                      ? "the span comes before the end of the previous one, at byte %llu, so "
                        "Perfetto draws it inside that one"
                      : "the span comes before its parent, at byte %llu, which starts at the same "
                        "time and which Perfetto drops or puts inside it",
                  (unsigned long long)needed);
}

static void flag_json_tie(tk_span_rules *rules, tk_slice *begin, const char *why)
{
    tk_checked_slice *checked = TK_DATA(tk_checked_slice, begin);
    if (!checked->is_tied)
        TK_FLAG(rules->findings, TK_RULE_JSON_TIE_ORDER, &checked->subject, "%s", why);
    checked->is_tied = true;
}

TK_ALWAYS_INLINE void check_slice(tk_span_rules *rules, const tk_event *event, tk_role role,
                                  const tk_step *step)
{
    tk_slice *slice = step->slice;
    uint64_t needed =
        tk_note_written_slice(&tk_ids_of(step->thread)->written, event, slice, &rules->viewer);
    if (role == TK_ROLE_INSTANT)
        return;
    if (TK_UNLIKELY(needed))
        flag_written_tie(rules, event, step->thread, needed);
    TK_DATA(tk_checked_slice, slice)->overlaps = false;
    bool may_overlap = event->time < tk_ids_of(step->thread)->written.outlasted_end;
    /* An unmeasured begin may turn out to overlap. */
    rules->timeline.needs_sort |= may_overlap && rules->in_file_order && role == TK_ROLE_BEGIN;
    if (TK_UNLIKELY(step->oddities || may_overlap || slice->depth > TK_DEEPEST_SHOWN ||
                    (event->flags & TK_DISPUTED)))
        check_oddities(rules, event, step);
    if (role == TK_ROLE_BEGIN) {
        tk_checked_slice *checked = TK_DATA(tk_checked_slice, slice);
        tk_remember(&checked->subject, event, step->thread);
        checked->key = rules->viewer.matches_ends_by_name ? tk_name_hash(event->category) : 0;
        checked->is_tied = false;
        return;
    }
    for (tk_slice *begin = step->thread->begins;
         rules->viewer.reorders_ties && begin && begin->start == event->time &&
         !TK_DATA(tk_checked_slice, begin)->is_tied;
         begin = begin->below) {
        if (begin->end > event->time)
            flag_json_tie(rules, begin,
                          "a complete event inside this span starts with it, and Perfetto puts "
                          "that one outside");
    }
}

static TK_NEVER_INLINE void flag_misnamed(tk_span_rules *rules, const tk_event *end,
                                          const tk_step *step)
{
    tk_slice *innermost = step->oddities & TK_CROSSES ? step->other : step->slice;
    const tk_subject *begin = &TK_DATA(tk_checked_slice, innermost)->subject;
    tk_rule rule =
        rules->viewer.matches_ends_by_name ? TK_RULE_SPAN_MISNAMED_END : TK_RULE_FXT_MISNAMED_END;
    TK_FLAG_EVENT(rules->findings, rule, end, step->thread,
                  "the end has another %s than the innermost open span, \"%.*s%s\" from %s",
                  step->oddities ? "name" : "category", TK_SUBJECT_NAME(begin),
                  tk_instant_text(begin->time).text);
}

TK_ALWAYS_INLINE void check_end(tk_span_rules *rules, const tk_event *end, const tk_step *step)
{
    if (TK_UNLIKELY(!step->slice)) {
        tk_flag_event(rules->findings, TK_RULE_SPAN_STRAY_END, end, step->thread);
        return;
    }
    if (TK_UNLIKELY(step->oddities) ||
        (rules->viewer.matches_ends_by_name && end->category.size &&
         tk_name_hash(end->category) != TK_DATA(tk_checked_slice, step->slice)->key))
        flag_misnamed(rules, end, step);
    tk_note_written_end(&tk_ids_of(step->thread)->written, end, step->slice);
    if (step->slice->start == end->time && rules->viewer.reorders_ties && rules->has_complete)
        flag_json_tie(
            rules, step->slice,
            "the span has length 0, and Perfetto puts its end first, so that it stays open");
}

TK_ALWAYS_INLINE bool add_event(tk_span_rules *rules, const tk_event *event, unsigned features,
                                tk_role role)
{
    if ((features & TK_CHECK_ORDER) && !tk_span_rules_want(event, role))
        return true;
    tk_timeline *timeline = &rules->timeline;
    tk_thread *thread = tk_timeline_thread(timeline, event, TK_NAMES);
    tk_step step;
    if (TK_UNLIKELY(!thread ||
                    !tk_timeline_step_on(timeline, event, role, thread, &step, features)))
        return false;
    if (role == TK_ROLE_END)
        check_end(rules, event, &step);
    else if (role < TK_ROLE_END)
        check_slice(rules, event, role, &step);
    else if (role != TK_ROLE_FLOW && !tk_check_async(rules, event, &step))
        return false;
    if (role != TK_ROLE_END && (step.flow || step.arrived))
        tk_check_flows(rules, event, &step);
    return true;
}

TK_ALWAYS_INLINE bool add_events(tk_span_rules *rules, const tk_batch *batch, unsigned features)
{
    const tk_event *event = batch->events.items;
    for (size_t left = batch->events.count; left; left--, event++) {
        tk_expect_later_flows(&rules->timeline.flows, event, left);
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, add_event, rules, event, features)))
            return false;
    }
    return true;
}

bool tk_span_rules_add(tk_span_rules *rules, const tk_batch *batch)
{
    return rules->in_file_order ? add_events(rules, batch, FEATURES | TK_CHECK_ORDER)
                                : add_events(rules, batch, FEATURES);
}

void tk_span_rules_restart(tk_span_rules *rules)
{
    rules->in_file_order = false;
    tk_id_table_restart(&rules->timeline);
    tk_word_map_free(&rules->viewer_tracks);
    tk_paged_array_free(&rules->points);
    for (tk_rule rule = TK_RULE_SPAN_UNCLOSED; rule < TK_RULE_COUNT; rule++) {
        /* These go by single events, which are not checked again. */
        if (rule != TK_RULE_FLOW_UNREADABLE_ID && rule != TK_RULE_FLOW_NO_DIRECTION &&
            rule != TK_RULE_FLOW_NUMBER_FLAG && rule != TK_RULE_ASYNC_UNREADABLE_ID)
            tk_findings_forget(rules->findings, rule);
    }
}

bool tk_span_rules_finish(tk_span_rules *rules)
{
    tk_slices open = {0};
    bool succeeded = tk_timeline_list_open(&rules->timeline, &open);
    for (size_t index = 0; index < open.count; index++)
        tk_flag(rules->findings,
                open.items[index]->is_async ? TK_RULE_ASYNC_UNCLOSED : TK_RULE_SPAN_UNCLOSED,
                &TK_DATA(tk_checked_slice, open.items[index])->subject);
    free(open.items);
    tk_finish_flows(rules);
    return succeeded;
}

void tk_span_rules_free(tk_span_rules *rules)
{
    tk_timeline_free(&rules->timeline);
    tk_word_map_free(&rules->viewer_tracks);
    tk_paged_array_free(&rules->points);
}
