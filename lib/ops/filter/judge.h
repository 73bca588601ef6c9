/*
 * Deciding which events stay.
 *
 * With `marks`, the judge is looking ahead: it marks each event as soon as it knows, which for a
 * begin is at its end. Without, it decides on sight, and says when that cannot be done.
 */
#ifndef TK_OPS_FILTER_JUDGE_H
#define TK_OPS_FILTER_JUDGE_H

#include "ops/cut/window.h"
#include "ops/filter/survey.h"

typedef struct tk_judge {
    tk_source *owner; /* which has the errors */
    tk_tracks *tracks;
    tk_matcher *matcher;
    const tk_selection *selection;
    bool has_window;
    bool needs_nesting;
    bool pairs_async;     /* else async ends fare as their begins do by themselves */
    bool goes_by_labels;  /* of sorted events, which allows a short way on sight */
    bool may_meet_arrows; /* that no survey has told of */
    tk_window window;
    tk_marks *marks;
    tk_spans spans;
    tk_arrows arrows;
    tk_word_map carried; /* each counter series' latest value outside the window */
    bool matched;        /* some event stays in its own right */
    bool met_disorder;   /* an end had no begin, or time ran backwards for them */
    const char *unknown; /* what it had to know and could not see, or NULL */
} tk_judge;

/* `marks` may be NULL, and the survey may have seen nothing. */
void tk_judge_init(tk_judge *judge, const tk_survey *survey, tk_window window, tk_marks *marks);
void tk_judge_free(tk_judge *judge);

/* Removes from the batch what does not stay, but no metadata or member. For use without marks. */
tracekit_status tk_judge_on_sight(tk_judge *judge, tk_batch *batch);

/* Marks a batch whose events have their ordinals as their offsets. */
tracekit_status tk_judge_ahead(tk_judge *judge, const tk_batch *batch);

/* After the last batch: marks spans that never end, counters' last values and arrows. */
tracekit_status tk_judge_conclude(tk_judge *judge);

#endif
