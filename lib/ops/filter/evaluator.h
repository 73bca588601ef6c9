/*
 * Deciding which events stay.
 *
 * With `marks`, the evaluator is looking ahead: it marks each event as soon as it knows, which for
 * a begin is at its end. Without, it decides at once, and says when that cannot be done.
 */
#ifndef TK_OPS_FILTER_EVALUATOR_H
#define TK_OPS_FILTER_EVALUATOR_H

#include "ops/cut/window.h"
#include "ops/filter/causes.h"
#include "ops/filter/prescan.h"

typedef struct tk_evaluator {
    tk_source *owner; /* which has the errors */
    tk_tracks *tracks;
    tk_matcher *matcher;
    const tk_selection *selection;
    bool has_window;

    bool goes_by_labels; /* of sorted events, which allows a short way at once */
    bool may_meet_flows; /* that no prescan has told of */
    tk_window window;
    tk_marks *marks;
    tk_causes *causes; /* a plan sets it, if the selection has any */
    unsigned features; /* of the timeline */
    tk_flow_points flows;
    tk_paged_array followers; /* events that stay if their slice does */
    uint64_t follower_count;
    tk_word_map carried; /* each counter series' latest value outside the window */
    tk_word_map objects; /* the creation of each that is alive and has not stayed */
    bool is_only_pass;   /* the input cannot be read again */
    bool matched;        /* some event stays in its own right */
    bool met_disorder;   /* an end had no begin, or time ran backwards for them */
    const char *unknown; /* what it had to know and could not see, or NULL */
} tk_evaluator;

/* `marks` may be NULL, and the prescan may have seen nothing. */
void tk_evaluator_init(tk_evaluator *evaluator, const tk_prescan *prescan, tk_window window,
                       tk_marks *marks);
void tk_evaluator_free(tk_evaluator *evaluator);

/* Removes from the batch what does not stay, but no metadata or member. For use without marks. */
tracekit_status tk_evaluate_at_once(tk_evaluator *evaluator, tk_batch *batch);

/* Marks a batch that has its events' ordinals as its keys. */
tracekit_status tk_evaluate_ahead(tk_evaluator *evaluator, const tk_batch *batch);

/* After the last batch: marks spans that never end, counters' last values and flows. */
tracekit_status tk_evaluator_conclude(tk_evaluator *evaluator);

#endif
