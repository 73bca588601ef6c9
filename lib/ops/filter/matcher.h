/* Which of a selection's patterns an event's own properties match. */
#ifndef TK_OPS_FILTER_MATCHER_H
#define TK_OPS_FILTER_MATCHER_H

#include "base/buffer.h"
#include "base/map.h"
#include "model/event.h"
#include "ops/filter/selection.h"

/*
 * A bit for each group whose patterns hold so far, and TK_ALLOWED while no exclusion has matched.
 * The match sets on an event's properties combine with &.
 */
typedef uint64_t tk_match_set;

#define TK_ALLOWED TK_EXCLUDED

static inline bool tk_accepts(tk_match_set groups)
{
    return groups > TK_ALLOWED;
}

/* A failure goes to `error`, and the call that met it matches nothing. */
typedef struct tk_matcher {
    tk_selection *selection;
    tk_error *error;
    tk_match_set all;
    bool has_names_or_phases;
    tk_hits indifferent[TK_PROPERTY_COUNT];       /* the groups without a pattern for a property */
    tk_map known[TK_SUBJECT_COUNT];               /* the hits of recent values */
    const tk_map_entry *latest[TK_SUBJECT_COUNT]; /* among those, as the next is often the same */
    tk_buffer text;
} tk_matcher;

void tk_matcher_init(tk_matcher *matcher, tk_selection *selection, tk_error *error);
void tk_matcher_free(tk_matcher *matcher);

tk_hits tk_try_condition(tk_matcher *matcher, tk_condition *condition, tk_str value);

/* Tries each pattern of the subject on the value. */
tk_hits tk_match(tk_matcher *matcher, int subject, tk_str value);

/* Likewise, for a list of categories or a phase too, and remembers the answer. */
tk_hits tk_match_and_remember(tk_matcher *matcher, int subject, tk_str value);

TK_ALWAYS_INLINE tk_hits tk_hits_of(tk_matcher *matcher, int subject, tk_str value)
{
    if (!tk_selection_has(matcher->selection, subject))
        return 0;
    const tk_map_entry *latest = matcher->latest[subject];
    if (latest && tk_str_equal(latest->key, value))
        return *(const tk_hits *)latest->value;
    const tk_map *known = &matcher->known[subject];
    uint32_t index = tk_map_index(known, value, tk_str_hash(value));
    if (TK_UNLIKELY(index == TK_MAP_ABSENT))
        return tk_match_and_remember(matcher, subject, value);
    matcher->latest[subject] = &known->entries.items[index];
    return *(const tk_hits *)known->entries.items[index].value;
}

tk_hits tk_match_args(tk_matcher *matcher, const tk_event *event);

static inline tk_hits tk_arg_hits(tk_matcher *matcher, const tk_event *event)
{
    bool matters = tk_selection_has(matcher->selection, TRACEKIT_PROPERTY_ARG);
    return matters ? tk_match_args(matcher, event) : 0;
}

static inline tk_match_set tk_groups_of(const tk_matcher *matcher, int property, tk_hits hits)
{
    return (hits | matcher->indifferent[property]) ^ TK_EXCLUDED;
}

TK_ALWAYS_INLINE tk_match_set tk_groups_on(tk_matcher *matcher, int property, tk_str value)
{
    return tk_groups_of(matcher, property, tk_hits_of(matcher, property, value));
}

static inline tk_match_set tk_groups_on_phase(tk_matcher *matcher, const tk_event *event)
{
    return tk_groups_on(matcher, TRACEKIT_PROPERTY_PHASE,
                        tk_str_of(&event->phase, event->phase != 0));
}

/* On category, name and phase. */
TK_ALWAYS_INLINE tk_match_set tk_groups_on_labels(tk_matcher *matcher, const tk_event *event)
{
    tk_match_set groups = tk_groups_on(matcher, TRACEKIT_PROPERTY_CATEGORY, event->category);
    if (!matcher->has_names_or_phases)
        return groups;
    return groups & tk_groups_on(matcher, TRACEKIT_PROPERTY_NAME, event->name) &
           tk_groups_on_phase(matcher, event);
}

#endif
