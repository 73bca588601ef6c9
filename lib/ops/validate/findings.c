#include "ops/validate/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int by_place(const void *left, const void *right)
{
    const tk_pending_finding *a = left;
    const tk_pending_finding *b = right;
    if (a->subject.place.offset != b->subject.place.offset)
        return a->subject.place.offset < b->subject.place.offset ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

void tk_findings_trim(tk_findings *findings, tk_rule rule)
{
    tk_rule_tally *tally = &findings->tallies[rule];
    size_t limit = findings->settings->max_findings;
    if (tally->kept.count < limit)
        return;
    qsort(tally->kept.items, tally->kept.count, sizeof(tk_pending_finding), by_place);
    while (tally->kept.count > limit)
        free(tally->kept.items[--tally->kept.count].message);
    tally->is_full = true;
    tally->last_offset = TK_LAST(tally->kept).subject.place.offset;
}

void tk_keep_finding(tk_findings *findings, tk_rule rule, const tk_subject *subject,
                     const char *format, ...)
{
    tk_rule_tally *tally = &findings->tallies[rule];
    /* Faults are met in time order, so an earlier one in the file may yet displace these. */
    if (tally->kept.count / 2 >= findings->settings->max_findings)
        tk_findings_trim(findings, rule);
    tk_pending_finding pending = {*subject, NULL, findings->kept_so_far++, rule};
    if (format) {
        char message[1024];
        va_list values;
        va_start(values, format);
        vsnprintf(message, sizeof message, format, values);
        va_end(values);
        pending.message = strdup(message);
    }
    if ((format && !pending.message) || !TK_PUSH(tally->kept, pending)) {
        free(pending.message);
        findings->failed = true;
    }
}

void tk_flag(tk_findings *findings, tk_rule rule, const tk_subject *subject)
{
    if (tk_count_finding(findings, rule, subject->place.offset))
        tk_keep_finding(findings, rule, subject, NULL);
}

void tk_flag_event(tk_findings *findings, tk_rule rule, const tk_event *event,
                   const struct tk_thread *thread)
{
    tk_subject subject;
    tk_remember(&subject, event, thread);
    tk_flag(findings, rule, &subject);
}

void tk_findings_blame_ring(tk_findings *findings)
{
    static const tk_rule explained[] = {TK_RULE_ASYNC_STRAY_END, TK_RULE_FLOW_NO_START};
    for (size_t index = 0; findings->ring_has_wrapped && index < TK_COUNT(explained); index++) {
        const tk_rule_tally *tally = &findings->tallies[explained[index]];
        for (size_t at = 0; at < tally->kept.count; at++)
            tk_keep_finding(findings, TK_RULE_RING_DROPPED_START, &tally->kept.items[at].subject,
                            NULL);
        findings->tallies[TK_RULE_RING_DROPPED_START].count += tally->count;
        findings->tallies[TK_RULE_RING_DROPPED_START].unselected += tally->unselected;
        tk_findings_forget(findings, explained[index]);
    }
}

void tk_findings_forget(tk_findings *findings, tk_rule rule)
{
    tk_rule_tally *tally = &findings->tallies[rule];
    for (size_t index = 0; index < tally->kept.count; index++)
        free(tally->kept.items[index].message);
    free(tally->kept.items);
    *tally = (tk_rule_tally){0};
}

void tk_findings_free(tk_findings *findings)
{
    for (tk_rule rule = 0; rule < TK_RULE_COUNT; rule++)
        tk_findings_forget(findings, rule);
}
