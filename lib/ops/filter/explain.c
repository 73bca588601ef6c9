/* Saying why a selection matched nothing, and what would have. */
#include "base/text_parts.h"
#include "base/time_text.h"
#include "model/notice.h"
#include "ops/filter/nearest.h"
#include "ops/filter/stage.h"

static const char *const subject_words[] = {[TRACEKIT_PROPERTY_CATEGORY] = "category",
                                            [TRACEKIT_PROPERTY_NAME] = "name",
                                            [TRACEKIT_PROPERTY_PHASE] = "phase",
                                            [TRACEKIT_PROPERTY_THREAD] = "thread",
                                            [TRACEKIT_PROPERTY_PROCESS] = "process",
                                            [TRACEKIT_PROPERTY_ARG] = "argument",
                                            [TK_SUBJECT_DURING] = "span's name",
                                            [TK_SUBJECT_UNDER] = "span's name",
                                            [TK_SUBJECT_LAUNCHING] = "span's name",
                                            [TK_SUBJECT_DROPPED_ARG] =
                                                "argument that can be dropped",
                                            [TK_SUBJECT_DROPPED_MEMBER] = "top-level member"};

static void offer_known(tk_nearest *nearest, const tk_map *known, bool are_lists)
{
    for (size_t index = 0; index < known->entries.count; index++) {
        tk_str value = known->entries.items[index].key;
        tk_str member;
        if (!are_lists)
            tk_nearest_offer(nearest, value, value);
        for (size_t cursor = 0; are_lists && tk_next_in_list(value, &cursor, &member);)
            tk_nearest_offer(nearest, member, member);
    }
}

/* Each is shown as "pid:tid name" or "pid name", and ranked by the nearer of id and name. */
static void offer_owners(tk_nearest *nearest, const tk_threads *table, bool are_threads)
{
    tk_buffer shown = {0};
    for (size_t index = 0; index < tk_threads_count(table); index++) {
        const void *entry = tk_threads_at(table, index);
        tk_str name =
            are_threads ? ((const tk_thread *)entry)->name : ((const tk_process *)entry)->name;
        tk_id pid;
        tk_id tid;
        tk_threads_ids(table, index, &pid, &tid);
        shown.size = 0;
        tk_add_id(&shown, pid);
        if (are_threads) {
            tk_buffer_add_byte(&shown, ':');
            tk_add_id(&shown, tid);
        }
        size_t ids_size = shown.size;
        if (name.size)
            tk_buffer_printf(&shown, " (%.*s)", TK_STR_ARGS(name));
        tk_nearest_offer(nearest, tk_str_of(shown.data, ids_size), tk_buffer_str(&shown));
        tk_nearest_offer(nearest, name, tk_buffer_str(&shown));
    }
    tk_buffer_free(&shown);
}

static void explain_condition(const tk_filter *filter, int subject, const tk_condition *condition,
                              tk_buffer *out)
{
    tk_nearest nearest = {.typed = tk_str_from(condition->text)};
    if (subject == TRACEKIT_PROPERTY_THREAD)
        offer_owners(&nearest, &filter->tracks.timeline.threads, true);
    else if (subject == TRACEKIT_PROPERTY_PROCESS)
        offer_owners(&nearest, &filter->tracks.timeline.processes, false);
    else
        offer_known(&nearest, &filter->matcher.known[subject],
                    subject == TRACEKIT_PROPERTY_CATEGORY);

    tk_buffer_printf(out, "no %s matches '%.100s'", subject_words[subject], condition->text);
    if (nearest.has_literal) {
        tk_buffer_add_text(out, " as a pattern, but one does as fixed text (--fixed)");
    } else if (nearest.count) {
        tk_buffer_add_text(out, "; the nearest: ");
        tk_nearest_list(&nearest, out);
    } else if (subject == TRACEKIT_PROPERTY_CATEGORY) {
        tk_buffer_add_text(out, "; no event has a category");
    }
}

static void explain_limits(const tk_filter *filter, tk_buffer *out)
{
    const tk_selection *selection = &filter->selection;
    const tk_prescan *prescan = &filter->prescan;
    if (filter->total == 0 && !filter->index) {
        tk_buffer_add_text(out, "the trace has no events");
    } else if (tk_selection_has(selection, TK_SUBJECT_LAUNCHING) && !filter->causes.count) {
        tk_buffer_add_text(out, "no GPU work is launched during those spans");
    } else if (selection->limits.under_min && tk_selection_has_causes(selection) &&
               !filter->causes.count) {
        tk_buffer_printf(out, "no matching span lasts %s",
                         tk_duration_text(selection->limits.under_min).text);
    } else if (selection->limits.during_min && filter->window.count == 0) {
        tk_buffer_printf(out, "no matching span in the window lasts %s",
                         tk_duration_text(selection->limits.during_min).text);
    } else if (tk_selection_has_window(selection) && prescan->first_time <= prescan->last_time) {
        tk_buffer_printf(out,
                         "the window holds no match; the trace runs from %s to %s, and a time with "
                         "+ counts from its start",
                         tk_duration_text(prescan->first_time).text,
                         tk_duration_text(prescan->last_time).text);
        tk_strays strays = tk_find_strays(&prescan->clusters);
        if (strays.count) {
            tk_buffer_add_text(out, "; but ");
            tk_describe_strays(out, &prescan->clusters, &strays);
        }
    } else if (selection->chains.count) {
        tk_buffer_add_text(out, "that source has no match; 'tracekit stats --tasks' lists "
                                "the sources");
    } else {
        tk_buffer_add_text(out, "none meets all the conditions");
        if (prescan->has_flows)
            tk_buffer_add_text(out, " (a flow stays only with its slices)");
    }
}

/* Gives the next inclusion that never matched. Both cursors start at 0. */
static const tk_condition *next_unused(const tk_selection *selection, int *subject, size_t *cursor)
{
    for (; *subject <= TK_SUBJECT_LAUNCHING; ++*subject, *cursor = 0) {
        const tk_conditions *conditions = &selection->conditions[*subject];
        while (*cursor < conditions->count) {
            const tk_condition *condition = &conditions->items[(*cursor)++];
            if (!condition->used && condition->hit != TK_EXCLUDED)
                return condition;
        }
    }
    return NULL;
}

static void warn(tk_filter *filter, const char *rule, tk_buffer *message)
{
    tk_source *base = &filter->base;
    tk_buffer_add_byte(message, 0);
    if (message->failed)
        tk_fail_memory(&base->error);
    else
        tk_notify(&base->options, TRACEKIT_NOTICE_WARNING, rule, base->name, "%s", message->data);
    message->size = 0;
}

/* Whoever drops something to keep it private must learn that nothing was dropped. */
static void warn_of_unused_drops(tk_filter *filter, tk_buffer *message)
{
    for (int subject = TK_SUBJECT_DROPPED_ARG; subject <= TK_SUBJECT_DROPPED_MEMBER; subject++) {
        const tk_conditions *conditions = &filter->selection.conditions[subject];
        for (size_t index = 0; index < conditions->count; index++) {
            const tk_condition *condition = &conditions->items[index];
            if (condition->used || strcmp(condition->text, "*") == 0)
                continue;
            explain_condition(filter, subject, condition, message);
            warn(filter, "filter-unused-pattern", message);
        }
    }
}

tracekit_status tk_filter_explain(tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    tk_source *base = &filter->base;
    tk_buffer message = {0};
    int subject = 0;
    size_t cursor = 0;
    warn_of_unused_drops(filter, &message);
    bool has_matched = filter->evaluator.matched || filter->passes_all ||
                       filter->asked_for_metadata || !tk_selection_narrows(selection);
    filter->matched_nothing = !has_matched;
    /* What the index has left out may match a pattern. Only a failure is worth a pass to see. */
    bool knows_all = !filter->index || (!has_matched && selection->limits.must_match);
    if (filter->index && knows_all)
        TK_TRY(tk_filter_prescan_rest(filter));
    const tk_condition *unused = knows_all ? next_unused(selection, &subject, &cursor) : NULL;
    if (has_matched) {
        for (; unused; unused = next_unused(selection, &subject, &cursor)) {
            explain_condition(filter, subject, unused, &message);
            warn(filter, "filter-unused-pattern", &message);
        }
    } else {
        tk_buffer_add_text(&message, "no event is selected: ");
        if (unused && filter->total)
            explain_condition(filter, subject, unused, &message);
        else
            explain_limits(filter, &message);
        if (selection->limits.must_match && !message.failed)
            tk_fail(&base->error, TRACEKIT_ERROR_MISSING, "%s: %.*s", base->name,
                    TK_STR_ARGS(tk_buffer_str(&message)));
        else
            warn(filter, "filter-no-match", &message);
    }
    tk_buffer_free(&message);
    return base->error.status;
}
