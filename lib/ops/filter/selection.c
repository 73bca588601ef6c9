#include "ops/filter/selection.h"

#include <stdlib.h>

tracekit_selection *tracekit_selection_new(void)
{
    tk_selection *selection = calloc(1, sizeof *selection);
    if (selection)
        selection->group = 1;
    return selection;
}

void tk_selection_release(tk_selection *selection)
{
    for (int subject = 0; subject < TK_SUBJECT_COUNT; subject++) {
        tk_conditions *conditions = &selection->conditions[subject];
        for (size_t index = 0; index < conditions->count; index++)
            tk_pattern_free(&conditions->items[index].pattern);
        free(conditions->items);
    }
    free(selection->chains.items);
    tk_arena_free(&selection->texts);
}

void tracekit_selection_free(tracekit_selection *selection)
{
    if (selection)
        tk_selection_release(selection);
    free(selection);
}

tracekit_status tracekit_selection_status(const tracekit_selection *selection)
{
    return selection ? selection->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_selection_message(const tracekit_selection *selection)
{
    return selection ? selection->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

/* Whether a call may go on. Where its values are not `valid`, `complaint` becomes the error. */
static bool accept(tk_selection *selection, bool valid, const char *complaint)
{
    if (selection && !valid)
        tk_fail(&selection->error, TRACEKIT_ERROR_USAGE, "%s", complaint);
    return valid && tracekit_selection_status(selection) == TRACEKIT_OK;
}

void tracekit_selection_set_syntax(tracekit_selection *selection, tracekit_syntax syntax)
{
    if (accept(selection, (unsigned)syntax <= TRACEKIT_SYNTAX_REGEX, "unknown pattern syntax"))
        selection->syntax = syntax;
}

static tracekit_status add_condition(tk_selection *selection, int subject, const char *text,
                                     tracekit_syntax syntax, tk_hits hit)
{
    tk_conditions *conditions = &selection->conditions[subject];
    text = tk_arena_copy_text(&selection->texts, text);
    if (selection->texts.failed || !TK_RESERVE(*conditions, 1))
        return tk_fail_memory(&selection->error);

    tk_condition condition = {.text = text, .hit = hit};
    if (subject == TRACEKIT_PROPERTY_ARG &&
        tk_parse_comparison(text, &condition.key, &condition.comparison)) {
        for (size_t index = conditions->count; index-- > 0;) {
            tk_condition *other = &conditions->items[index];
            if (other->hit == hit && tk_str_equal(other->key, condition.key))
                tk_join_comparisons(&other->comparison, &condition.comparison);
        }
        syntax = TRACEKIT_SYNTAX_FIXED;
    } else if (subject == TRACEKIT_PROPERTY_ARG) {
        condition.key = tk_str_of(text, strcspn(text, "="));
        bool has_value = text[condition.key.size] == '=';
        text = has_value ? text + condition.key.size + 1 : "*";
        syntax = has_value ? syntax : TRACEKIT_SYNTAX_GLOB;
    }
    TK_TRY(tk_pattern_compile(&condition.pattern, text, syntax, &selection->error));
    conditions->items[conditions->count++] = condition;
    return TRACEKIT_OK;
}

static bool accept_condition(tk_selection *selection, tracekit_property property,
                             const char *pattern)
{
    return accept(selection, (unsigned)property < TK_PROPERTY_COUNT, "unknown event property") &&
           accept(selection, pattern != NULL, "a pattern is NULL");
}

void tracekit_selection_include(tracekit_selection *selection, tracekit_property property,
                                const char *pattern)
{
    if (accept_condition(selection, property, pattern) &&
        accept(selection, selection->group != TK_EXCLUDED, "a selection has at most 63 groups")) {
        add_condition(selection, (int)property, pattern, selection->syntax, selection->group);
        selection->groups |= selection->group;
    }
}

void tracekit_selection_exclude(tracekit_selection *selection, tracekit_property property,
                                const char *pattern)
{
    if (accept_condition(selection, property, pattern))
        add_condition(selection, (int)property, pattern, selection->syntax, TK_EXCLUDED);
}

void tracekit_selection_next_group(tracekit_selection *selection)
{
    if (selection && (selection->groups & selection->group))
        selection->group <<= 1;
}

static bool accept_origin(tk_selection *selection, tracekit_origin origin)
{
    return accept(selection, (unsigned)origin <= TRACEKIT_ORIGIN_FIRST_EVENT,
                  "unknown origin of a time");
}

static void check_window(tk_selection *selection)
{
    tk_bound start = selection->limits.start;
    tk_bound end = selection->limits.end;
    if (!start.is_set || !end.is_set)
        return;
    accept(selection, selection->limits.duration == 0,
           "a window takes only two of start, end and duration");
    accept(selection, start.origin != end.origin || start.time < end.time,
           "the window must end after it starts");
}

void tracekit_selection_set_start(tracekit_selection *selection, int64_t time,
                                  tracekit_origin origin)
{
    if (accept_origin(selection, origin)) {
        selection->limits.start = (tk_bound){time, origin, true};
        check_window(selection);
    }
}

void tracekit_selection_set_end(tracekit_selection *selection, int64_t time, tracekit_origin origin)
{
    if (accept_origin(selection, origin)) {
        selection->limits.end = (tk_bound){time, origin, true};
        check_window(selection);
    }
}

void tracekit_selection_set_duration(tracekit_selection *selection, int64_t duration)
{
    if (accept(selection, duration > 0, "the window's duration must be above 0")) {
        selection->limits.duration = duration;
        check_window(selection);
    }
}

/* NULL matches everything. */
static void add_plain_condition(tk_selection *selection, int subject, const char *pattern)
{
    if (tracekit_selection_status(selection) == TRACEKIT_OK)
        add_condition(selection, subject, pattern ? pattern : "*",
                      pattern ? selection->syntax : TRACEKIT_SYNTAX_GLOB, 1);
}

void tracekit_selection_during(tracekit_selection *selection, const char *pattern)
{
    add_plain_condition(selection, TK_SUBJECT_DURING, pattern);
}

void tracekit_selection_under(tracekit_selection *selection, const char *pattern)
{
    add_plain_condition(selection, TK_SUBJECT_UNDER, pattern);
}

void tracekit_selection_launched_during(tracekit_selection *selection, const char *pattern)
{
    add_plain_condition(selection, TK_SUBJECT_LAUNCHING, pattern);
}

void tracekit_selection_drop_args(tracekit_selection *selection, const char *pattern)
{
    add_plain_condition(selection, TK_SUBJECT_DROPPED_ARG, pattern);
}

void tracekit_selection_drop_members(tracekit_selection *selection, const char *pattern)
{
    add_plain_condition(selection, TK_SUBJECT_DROPPED_MEMBER, pattern);
}

static bool accept_length(tk_selection *selection, int64_t duration)
{
    return accept(selection, duration >= 0, "a least duration cannot be negative");
}

void tracekit_selection_set_during_min(tracekit_selection *selection, int64_t duration)
{
    if (accept_length(selection, duration))
        selection->limits.during_min = duration;
}

void tracekit_selection_set_under_min(tracekit_selection *selection, int64_t duration)
{
    if (accept_length(selection, duration))
        selection->limits.under_min = duration;
}

static void check_durations(tk_selection *selection)
{
    const tk_limits *limits = &selection->limits;
    accept(selection, !limits->too_long || (uint64_t)limits->min_duration < limits->too_long,
           "the least duration is above the greatest");
}

void tracekit_selection_set_min_duration(tracekit_selection *selection, int64_t duration)
{
    if (accept_length(selection, duration)) {
        selection->limits.min_duration = duration;
        check_durations(selection);
    }
}

void tracekit_selection_set_max_duration(tracekit_selection *selection, int64_t duration)
{
    if (accept(selection, duration >= 0, "a greatest duration cannot be negative")) {
        selection->limits.too_long = (uint64_t)duration + 1;
        check_durations(selection);
    }
}

void tracekit_selection_set_max_depth(tracekit_selection *selection, uint64_t depth)
{
    if (selection)
        selection->limits.max_depth = depth;
}

void tracekit_selection_set_clip(tracekit_selection *selection, bool clip)
{
    if (selection)
        selection->limits.clip = clip;
}

void tracekit_selection_set_must_match(tracekit_selection *selection, bool must_match)
{
    if (selection)
        selection->limits.must_match = must_match;
}

void tracekit_selection_include_chain(tracekit_selection *selection, uint64_t source)
{
    if (selection && !TK_PUSH(selection->chains, source))
        tk_fail_memory(&selection->error);
}

void tk_selection_copy(tk_selection *copy, const tk_selection *original)
{
    tk_fail_like(&copy->error, &original->error);
    copy->limits = original->limits;
    copy->groups = original->groups;
    for (int subject = 0; subject < TK_SUBJECT_COUNT; subject++) {
        const tk_conditions *conditions = &original->conditions[subject];
        for (size_t index = 0; index < conditions->count; index++) {
            const tk_condition *condition = &conditions->items[index];
            add_condition(copy, subject, condition->text, condition->pattern.syntax,
                          condition->hit);
        }
    }
    for (size_t index = 0; index < original->chains.count; index++)
        tracekit_selection_include_chain(copy, original->chains.items[index]);
}

bool tk_selection_has_window(const tk_selection *selection)
{
    const tk_limits *limits = &selection->limits;
    return limits->start.is_set || limits->end.is_set || limits->duration ||
           tk_selection_has(selection, TK_SUBJECT_DURING);
}

static int64_t time_of(tk_bound bound, int64_t first_time)
{
    return tk_add_clamped(bound.time, bound.origin == TRACEKIT_ORIGIN_TRACE ? 0 : first_time);
}

tk_interval tk_selection_bounds(const tk_selection *selection, int64_t first_time)
{
    const tk_limits *limits = &selection->limits;
    int64_t start = limits->start.is_set ? time_of(limits->start, first_time) : INT64_MIN;
    int64_t end = limits->end.is_set ? time_of(limits->end, first_time) : INT64_MAX;
    if (limits->duration == 0)
        return (tk_interval){start, end};
    if (limits->end.is_set)
        return (tk_interval){tk_subtract_clamped(end, limits->duration), end};
    start = limits->start.is_set ? start : first_time;
    return (tk_interval){start, tk_add_clamped(start, limits->duration)};
}

bool tk_selection_has_limits(const tk_selection *selection)
{
    return tk_selection_has_window(selection) || selection->limits.min_duration ||
           selection->limits.too_long || selection->limits.max_depth || selection->chains.count ||
           tk_selection_has_causes(selection);
}

bool tk_selection_has_more_than(const tk_selection *selection, int spared)
{
    for (int property = 0; property < TK_PROPERTY_COUNT; property++) {
        if (property != spared && tk_selection_has(selection, property))
            return true;
    }
    return tk_selection_has_limits(selection);
}

bool tk_selection_narrows(const tk_selection *selection)
{
    return tk_selection_has_more_than(selection, TK_PROPERTY_COUNT);
}

bool tk_selection_goes_by_labels(const tk_selection *selection)
{
    return tk_selection_narrows(selection) && !tk_selection_has_limits(selection) &&
           !tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD) &&
           !tk_selection_has(selection, TRACEKIT_PROPERTY_PROCESS) &&
           !tk_selection_has(selection, TRACEKIT_PROPERTY_ARG);
}
