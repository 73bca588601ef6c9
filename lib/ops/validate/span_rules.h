/* The rules that need the timeline: spans, async spans and flows. */
#ifndef TK_OPS_VALIDATE_SPAN_RULES_H
#define TK_OPS_VALIDATE_SPAN_RULES_H

#include "model/paged_array.h"
#include "model/source.h"
#include "ops/validate/findings.h"
#include "ops/validate/id_table.h"

/* The data of a slice. All but `written` and `overlaps` is for begins, async ones too. */
typedef struct tk_checked_slice {
    tk_written_slice written;
    uint64_t key;         /* a hash of its category; for an async span, see id_clashes.h */
    uint64_t id_spelling; /* of an async span */
    bool overlaps;        /* so viewers keep it off its thread */
    bool is_tied;         /* it has been reported for json-tie-order */
    tk_subject subject;
} tk_checked_slice;

typedef struct tk_span_rules {
    tk_findings *findings;
    tk_viewer viewer;
    bool has_complete; /* the file has a complete event, which makes Perfetto reorder JSON ties */
    bool may_clash;
    bool in_file_order; /* until the timeline `needs_sort` */
    tk_timeline timeline;
    tk_word_map viewer_tracks;
    tk_paged_array points; /* of flows */
} tk_span_rules;

/* Errors are the source's. */
void tk_span_rules_init(tk_span_rules *rules, tk_findings *findings, tk_source *source,
                        tk_budget *budget);

/* Viewers drop a complete event without a valid length, which has a finding of its own. */
static inline bool tk_span_rules_want(const tk_event *event, tk_role role)
{
    if (role == TK_ROLE_COMPLETE)
        return (event->flags & TK_HAS_DURATION) && event->duration >= 0;
    return role == TK_ROLE_INSTANT ? tk_is_on_thread(event)
                                   : role > TK_ROLE_COMPLETE && role <= TK_ROLE_FLOW;
}

/* Those that return a bool return false if there is no memory. */

/* Takes events with their places, as a sort gives them or `in_file_order`. */
bool tk_span_rules_add(tk_span_rules *rules, const tk_batch *batch);

/* Takes back all its findings, and starts again for the events of a sort. */
void tk_span_rules_restart(tk_span_rules *rules);

/* Reports what is still open. */
bool tk_span_rules_finish(tk_span_rules *rules);

void tk_span_rules_free(tk_span_rules *rules);

/* The part in link_rules.c. */
bool tk_check_async(tk_span_rules *rules, const tk_event *event, const tk_step *step);
void tk_check_flows(tk_span_rules *rules, const tk_event *event, const tk_step *step);
void tk_finish_flows(tk_span_rules *rules);

#endif
