#include "ops/filter/matcher.h"

#include "base/text_parts.h"
#include "model/arg_text.h"

#define MOST_REMEMBERED TK_MIB(4)

void tk_matcher_init(tk_matcher *matcher, tk_selection *selection, tk_error *error)
{
    tk_hits groups = selection->groups ? selection->groups : 1;
    *matcher = (tk_matcher){.selection = selection, .error = error, .all = groups | TK_ALLOWED};
    matcher->has_names_or_phases = tk_selection_has(selection, TRACEKIT_PROPERTY_NAME) ||
                                   tk_selection_has(selection, TRACEKIT_PROPERTY_PHASE);
    for (int subject = 0; subject < TK_SUBJECT_COUNT; subject++)
        matcher->known[subject] = TK_MAP_OF(tk_hits);
    for (int property = 0; property < TK_PROPERTY_COUNT; property++) {
        const tk_conditions *conditions = &selection->conditions[property];
        matcher->indifferent[property] = groups;
        for (size_t index = 0; index < conditions->count; index++)
            matcher->indifferent[property] &= ~conditions->items[index].hit;
    }
}

void tk_matcher_free(tk_matcher *matcher)
{
    for (int subject = 0; subject < TK_SUBJECT_COUNT; subject++)
        tk_map_free(&matcher->known[subject]);
    tk_buffer_free(&matcher->text);
}

tk_hits tk_try_condition(tk_matcher *matcher, tk_condition *condition, tk_str value)
{
    if (tk_is_comparison(&condition->comparison)
            ? !tk_comparison_holds(&condition->comparison, value)
            : !tk_pattern_matches(&condition->pattern, value, matcher->error))
        return 0;
    condition->used = true;
    return condition->hit;
}

tk_hits tk_match(tk_matcher *matcher, int subject, tk_str value)
{
    tk_conditions *conditions = &matcher->selection->conditions[subject];
    tk_hits hits = 0;
    for (size_t index = 0; index < conditions->count; index++)
        hits |= tk_try_condition(matcher, &conditions->items[index], value);
    return hits;
}

/* A span answers to the phases of both its halves, and an old phase to the modern one too. */
static tk_str phase_aliases(tk_str phase)
{
    static const char *const aliases[] = {"B,E",     "E,B", "b,e", "e,b", "S,F,b,e",
                                          "F,S,b,e", "T,n", "p,n", "I,i", "R,i"};
    for (size_t index = 0; phase.size && index < TK_COUNT(aliases); index++) {
        if (aliases[index][0] == phase.data[0])
            return tk_str_from(aliases[index]);
    }
    return phase;
}

static tk_hits match_list(tk_matcher *matcher, int subject, tk_str list)
{
    tk_hits hits = 0;
    tk_str member;
    for (size_t cursor = 0; tk_next_in_list(list, &cursor, &member);)
        hits |= tk_match(matcher, subject, member);
    return hits;
}

tk_hits tk_match_and_remember(tk_matcher *matcher, int subject, tk_str value)
{
    tk_hits hits;
    if (subject == TRACEKIT_PROPERTY_CATEGORY)
        hits = match_list(matcher, subject, value);
    else if (subject == TRACEKIT_PROPERTY_PHASE)
        hits = match_list(matcher, subject, phase_aliases(value));
    else
        hits = tk_match(matcher, subject, value);

    tk_map *known = &matcher->known[subject];
    matcher->latest[subject] = NULL;
    if (tk_map_bytes(known) > MOST_REMEMBERED) {
        tk_map_free(known);
        *known = TK_MAP_OF(tk_hits);
    }
    tk_hits *remembered = tk_map_get(known, value, NULL);
    if (remembered)
        *remembered = hits;
    else
        tk_fail_memory(matcher->error);
    return hits;
}

tk_hits tk_match_args(tk_matcher *matcher, const tk_event *event)
{
    tk_conditions *conditions = &matcher->selection->conditions[TRACEKIT_PROPERTY_ARG];
    tk_hits hits = 0;
    for (size_t index = 0; index < conditions->count; index++) {
        tk_str value;
        if (tk_arg_text_at(event, conditions->items[index].key, &matcher->text, &value))
            hits |= tk_try_condition(matcher, &conditions->items[index], value);
    }
    if (matcher->text.failed)
        tk_fail_memory(matcher->error);
    return hits;
}
