/* What the spans of a name select: the time during them, what they hold, and what they launch. */
#ifndef TK_OPS_FILTER_CAUSES_H
#define TK_OPS_FILTER_CAUSES_H

#include "ops/cut/named_spans.h"
#include "ops/filter/matcher.h"

/* A span that is selected by cause takes what it holds up to some time. This is for no span. */
#define TK_NOT_CAUSED INT64_MIN

typedef struct tk_causes {
    tk_intervals during;
    tk_paged_array reaches; /* by ordinal: that time, with its sign flipped */
    uint64_t count;         /* of the spans that have one */
} tk_causes;

static inline int64_t tk_reach_of(tk_causes *causes, uint64_t ordinal)
{
    return *TK_PAGED_AT(&causes->reaches, int64_t, ordinal) ^ INT64_MIN;
}

/* The pass that finds them. All is borrowed, and failures go to the budget's error. */
typedef struct tk_cause_finder {
    tk_causes *causes;
    tk_matcher *matcher;
    tk_budget *budget;
    tk_interval bounds; /* of the window */
    tk_span_search search;
} tk_cause_finder;

/* Set the first four members before. It must not move. */
void tk_cause_finder_init(tk_cause_finder *finder, const tk_options *options);

/* Takes sorted events that have their ordinals as keys. */
tracekit_status tk_cause_finder_add(tk_cause_finder *finder, const tk_batch *batch);

/* Completes the causes, unless there has been a failure, and frees the finder. */
tracekit_status tk_cause_finder_finish(tk_cause_finder *finder, const tk_source *source);

#endif
