/*
 * The filter stage, as its parts share it.
 *
 *     input -> unpack -> prescan -> sort -> filter -> pack
 *
 * With keep-order it reads the input directly. So it does to select by labels from a file that is
 * known to be sorted, after a prescan of as much of it as need be; and to cut a window from such a
 * file, whose index then leaves out most other events.
 *
 * Where it can, the filter decides at once, in one pass. Else it first makes a plan: it runs the
 * evaluator over all events, which leaves a mark for each, and then reads them again to apply
 * those.
 */
#ifndef TK_OPS_FILTER_STAGE_H
#define TK_OPS_FILTER_STAGE_H

#include "ops/cut/ends.h"
#include "ops/cut/look_ahead.h"
#include "ops/cut/samples.h"
#include "ops/filter/evaluator.h"
#include "ops/filter/prescan.h"

typedef struct tk_filter {
    tk_source base;
    tk_selection selection;
    tk_matcher matcher;
    tk_tracks tracks;
    tk_prescan prescan;
    tk_evaluator evaluator;
    tk_interval bounds; /* from the start, end and duration */
    tk_causes causes;   /* with the spans that narrow those */
    tk_window window;   /* one of the two */
    tk_marks marks;
    tk_end_keeper ends;
    tk_sample_store samples;
    tk_index *index; /* of the input, if that gives only what a window needs */
    bool connected;  /* the stages before it have been chosen */
    bool started;
    bool passes_all;
    bool planned;
    bool concluded;
    bool asked_for_metadata; /* and got some */
    bool matched_nothing;    /* known at the end */
    uint64_t ordinal;        /* of the next event of the input, members included */
    uint64_t decided;        /* how many were decided at once before there was a plan */
    uint64_t kept;
    uint64_t total;
} tk_filter;

/* Before the first pull: puts a prescan and a sort before the filter, unless it can do without. */
tracekit_status tk_filter_connect(tk_filter *filter);

/* After a window has been read through the index: prescans the whole trace, for a message. */
tracekit_status tk_filter_prescan_rest(tk_filter *filter);

/* Whether every event but metadata is known to stay. A sort has been filled. */
bool tk_filter_removes_nothing(const tk_filter *filter);

/* What must be known before the first event can be decided, or NULL. A sort has been filled. */
const char *tk_filter_unknown(const tk_filter *filter);

/* Sets the window from the start, end and duration. */
void tk_filter_set_bounds(tk_filter *filter);

/* Marks every event, and rewinds the input. `unknown` is why, for the message if it cannot. */
tracekit_status tk_filter_plan(tk_filter *filter, const char *unknown);

/* After the last event: tells of patterns that matched nothing, and fails if that is asked for. */
tracekit_status tk_filter_explain(tk_filter *filter);

#endif
