/* A selection as the filter reads it. */
#ifndef TK_OPS_FILTER_SELECTION_H
#define TK_OPS_FILTER_SELECTION_H

#include <tracekit/filter.h>

#include "base/arena.h"
#include "base/array.h"
#include "ops/cut/window.h"
#include "ops/filter/comparison.h"
#include "ops/filter/pattern.h"

/* What a pattern applies to: a tracekit_property, or one of these. */
enum {
    TK_PROPERTY_COUNT = TRACEKIT_PROPERTY_ARG + 1,
    TK_SUBJECT_DURING = TK_PROPERTY_COUNT,
    TK_SUBJECT_UNDER,
    TK_SUBJECT_LAUNCHING,
    TK_SUBJECT_DROPPED_ARG,
    TK_SUBJECT_DROPPED_MEMBER,
    TK_SUBJECT_COUNT
};

/* A bit for each group with a pattern that matched, and TK_EXCLUDED for an exclusion. */
typedef uint64_t tk_hits;

#define TK_EXCLUDED ((tk_hits)1 << 63)

typedef struct tk_condition {
    const char *text; /* as it was given; for an argument, with the key */
    tk_str key;       /* of an argument */
    tk_pattern pattern;
    tk_comparison comparison; /* which, if it is one, stands in for the pattern */
    tk_hits hit;
    bool used; /* it has matched something */
} tk_condition;

typedef TK_ARRAY(tk_condition) tk_conditions;

typedef struct tk_bound {
    int64_t time;
    tracekit_origin origin;
    bool is_set;
} tk_bound;

/* All that is copied by assignment. */
typedef struct tk_limits {
    tk_bound start;
    tk_bound end;
    int64_t duration; /* 0 if it is not set */
    int64_t during_min;
    int64_t under_min;
    int64_t min_duration;
    uint64_t too_long; /* the greatest duration plus 1, or 0 */
    uint64_t max_depth;
    bool clip;
    bool must_match;
} tk_limits;

typedef struct tracekit_selection {
    tk_conditions conditions[TK_SUBJECT_COUNT];
    TK_ARRAY(uint64_t) chains; /* the ids of source events */
    tk_limits limits;
    tracekit_syntax syntax;
    tk_hits group;  /* the one that inclusions go to */
    tk_hits groups; /* those that have an inclusion */
    tk_arena texts;
    tk_error error;
} tk_selection;

/* Fills a zeroed selection with a copy, or with the error that makes the original unusable. */
void tk_selection_copy(tk_selection *copy, const tk_selection *original);
void tk_selection_release(tk_selection *selection);

static inline bool tk_selection_has(const tk_selection *selection, int subject)
{
    return selection->conditions[subject].count != 0;
}

/* Whether events stay only under some spans, or if those launched them. */
static inline bool tk_selection_has_causes(const tk_selection *selection)
{
    return tk_selection_has(selection, TK_SUBJECT_UNDER) ||
           tk_selection_has(selection, TK_SUBJECT_LAUNCHING);
}

/* Whether spans of some name decide on other events. */
static inline bool tk_selection_names_spans(const tk_selection *selection)
{
    return tk_selection_has(selection, TK_SUBJECT_DURING) || tk_selection_has_causes(selection);
}

bool tk_selection_has_window(const tk_selection *selection);

/* What the start, end and duration amount to, in a trace whose first timed event is then. */
tk_interval tk_selection_bounds(const tk_selection *selection, int64_t first_time);

/* Whether events stay or go by more than their own properties. */
bool tk_selection_has_limits(const tk_selection *selection);

/* Whether it has limits, or patterns of another property than that. */
bool tk_selection_has_more_than(const tk_selection *selection, int spared);

/* Whether it narrows by category, name or phase, and by nothing else. */
bool tk_selection_goes_by_labels(const tk_selection *selection);

/* Whether it may remove an event at all. */
bool tk_selection_narrows(const tk_selection *selection);

#endif
