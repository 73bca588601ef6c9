/* Collecting the findings of one input: all are counted, and the first of each rule are kept. */
#ifndef TK_OPS_VALIDATE_FINDINGS_H
#define TK_OPS_VALIDATE_FINDINGS_H

#include "base/array.h"
#include "ops/validate/rules.h"
#include "ops/validate/selected.h"
#include "ops/validate/subject.h"

typedef struct tk_check_settings {
    tracekit_severity severities[TK_RULE_COUNT];
    size_t max_findings;
    bool strict;
} tk_check_settings;

/* A finding until its input has been read, when threads have their names. */
typedef struct tk_pending_finding {
    tk_subject subject;
    char *message; /* owned; NULL for the rule's cause */
    uint64_t order;
    tk_rule rule;
} tk_pending_finding;

typedef struct tk_rule_tally {
    uint64_t count;
    uint64_t unselected; /* not part of the count */
    bool is_full;
    uint64_t last_offset; /* once it is full, only what lies before this is kept */
    TK_ARRAY(tk_pending_finding) kept;
} tk_rule_tally;

/* Start with all zeros but `settings`. A failed allocation sets `failed`. */
typedef struct tk_findings {
    const tk_check_settings *settings;
    tk_paged_array *selected; /* see selected.h; NULL for all events */
    tk_rule_tally tallies[TK_RULE_COUNT];
    uint64_t kept_so_far;
    bool ring_has_wrapped;
    bool failed;
} tk_findings;

/*
 * Whether a selection decides on the rule's findings by their events. It does not on faults of the
 * file or of ids, on losses, or on an event that no window can hold.
 */
static inline bool tk_goes_with_event(tk_rule rule)
{
    return rule > TK_RULE_NO_EVENTS && rule != TK_RULE_MISSING_TIME &&
           (rule < TK_RULE_LOST_EVENTS || rule > TK_RULE_STRING_ID_NAME);
}

/* Counts a fault at that offset. If it returns true, describe the fault with tk_keep_finding. */
static inline bool tk_count_finding(tk_findings *findings, tk_rule rule, uint64_t offset)
{
    tk_rule_tally *tally = &findings->tallies[rule];
    if (findings->settings->severities[rule] == TRACEKIT_SEVERITY_IGNORED)
        return false;
    if (findings->selected && tk_goes_with_event(rule) &&
        !tk_is_selected(findings->selected, offset)) {
        tally->unselected++;
        return false;
    }
    tally->count++;
    return !tally->is_full || offset < tally->last_offset;
}

/* The message may quote the trace. A NULL format stands for the rule's cause. */
void tk_keep_finding(tk_findings *findings, tk_rule rule, const tk_subject *subject,
                     const char *format, ...) TK_PRINTF(4, 5);

/* Both steps, for a fault of an event that has a message of its own. */
#define TK_FLAG_EVENT(findings, rule, event, thread, ...)                                          \
    do {                                                                                           \
        tk_subject subject_;                                                                       \
        if (tk_count_finding(findings, rule, (event)->offset)) {                                   \
            tk_remember(&subject_, event, thread);                                                 \
            tk_keep_finding(findings, rule, &subject_, __VA_ARGS__);                               \
        }                                                                                          \
    } while (0)

/* Likewise for a subject. */
#define TK_FLAG(findings, rule, subject, ...)                                                      \
    do {                                                                                           \
        if (tk_count_finding(findings, rule, (subject)->place.offset))                             \
            tk_keep_finding(findings, rule, subject, __VA_ARGS__);                                 \
    } while (0)

/* Both steps, for a fault that the rule's cause describes. */
void tk_flag(tk_findings *findings, tk_rule rule, const tk_subject *subject);
void tk_flag_event(tk_findings *findings, tk_rule rule, const tk_event *event,
                   const struct tk_thread *thread);

/* Orders what a rule has kept by place, and drops all but the first. */
void tk_findings_trim(tk_findings *findings, tk_rule rule);

/* At the end: if a flight recorder has wrapped, that explains the missing starts. */
void tk_findings_blame_ring(tk_findings *findings);

/* As if the rule had never been tripped. */
void tk_findings_forget(tk_findings *findings, tk_rule rule);

void tk_findings_free(tk_findings *findings);

#endif
