/*
 * Applies the rules to one input.
 *
 * Syntax, single events and ids are checked in file order. Only what the timeline needs then passes
 * through the sort, without its arguments. An FXT file is first tried without the sort, and read
 * again from its start if its order turns out not to serve.
 */
#include "ops/validate/validator.h"

#include <stdlib.h>

#include "base/time_text.h"
#include "model/edit.h"
#include "model/notice.h"
#include "model/omissions.h"
#include "model/samples.h"
#include "model/source.h"
#include "ops/validate/diversion.h"
#include "ops/validate/event_rules.h"
#include "ops/validate/id_clashes.h"
#include "ops/validate/profile_rules.h"
#include "ops/validate/span_rules.h"
#include "ops/validate/stray_times.h"
#include "sort/sort.h"

enum {
    LONGEST_QUOTE = 60
};

typedef struct diagnostic {
    tk_rule rule;
    tk_place place;
} diagnostic;

typedef struct inspection {
    tk_source *input;
    tk_source *sort;
    tk_batch batch;
    tk_findings findings;
    const tk_selection *selection; /* may be NULL */
    tk_paged_array selected_offsets;
    tk_stray_check strays;
    tk_budget budget;
    tk_span_rules rules;
    tk_v8_profiles profiles;
    TK_ARRAY(diagnostic) diagnostics; /* the reader's faults, until their batch has arrived */
    tracekit_notice_handler other_notices;
    void *other_context;
    uint64_t events;
    uint64_t selected;
    uint64_t checked; /* events and members */
    bool inside_member;
    bool has_samples;
} inspection;

static void take_notice(void *context, const tracekit_notice *notice)
{
    inspection *self = context;
    if (!notice->fault) {
        if (self->other_notices)
            self->other_notices(self->other_context, notice);
        return;
    }
    tk_rule rule = tk_rule_number(notice->fault);
    if (tk_count_finding(&self->findings, rule, notice->place.offset) &&
        !TK_PUSH(self->diagnostics, (diagnostic){rule, notice->place}))
        self->findings.failed = true;
    if (self->findings.tallies[rule].count)
        self->findings.tallies[rule].count += notice->count - 1;
}

/* The event of the batch that a fault lies in, or NULL. An FXT fault has its record's offset. */
static const tk_event *event_around(const tk_batch *batch, tk_place place)
{
    size_t low = 0;
    for (size_t high = batch->events.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (batch->events.items[middle].offset <= place.offset)
            low = middle + 1;
        else
            high = middle;
    }
    const tk_event *event = low ? &batch->events.items[low - 1] : NULL;
    if (!event || event->phase == TRACEKIT_PHASE_MEMBER ||
        (!place.line && event->offset != place.offset))
        return NULL;
    return event;
}

static void keep_diagnostics(inspection *self)
{
    for (size_t index = 0; index < self->diagnostics.count; index++) {
        diagnostic seen = self->diagnostics.items[index];
        const tk_event *event =
            tk_rule_of(seen.rule)->inside_event ? event_around(&self->batch, seen.place) : NULL;
        tk_subject subject = {0};
        if (event)
            tk_remember(&subject, event, tk_id_table_note(&self->rules.timeline, event));
        self->findings.failed |= event && !subject.thread;
        subject.place = seen.place;
        tk_keep_finding(&self->findings, seen.rule, &subject, NULL);
    }
    self->diagnostics.count = 0;
}

static void keep_event_fault(inspection *self, tk_rule rule, const tk_event *event,
                             const tk_subject *subject)
{
    tk_findings *findings = &self->findings;
    if (rule == TK_RULE_FIELD_TYPE) {
        const tk_arg *field = event->fields;
        while (!tk_field_wants(field))
            field++;
        tk_keep_finding(findings, rule, subject, "\"%.*s\" must be %s", TK_STR_ARGS(field->key),
                        tk_field_wants(field));
    } else if (rule == TK_RULE_COUNTER_VALUE) {
        const tk_arg *series = event->args;
        while (tk_is_plotted(series, self->rules.viewer.plots_numeric_strings))
            series++;
        tk_str key = tk_utf8_prefix(series->key, LONGEST_QUOTE);
        tk_keep_finding(findings, rule, subject,
                        "the series \"%.*s\" is not a number, so viewers cannot plot it",
                        TK_STR_ARGS(key));
    } else if (rule == TK_RULE_METADATA_VALUE) {
        tk_str key = tk_metadata_key(event);
        tk_keep_finding(
            findings, rule, subject, "Perfetto counts an error unless the argument \"%.*s\" is %s",
            TK_STR_ARGS(key),
            TK_STR_IS(key, "name") ? "a string that is not empty" : "a number without quotes");
    } else if (rule == TK_RULE_NEGATIVE_DURATION) {
        tk_keep_finding(findings, rule, subject, "the span ends %s before it starts",
                        tk_duration_text(tk_subtract_clamped(0, event->duration)).text);
    } else {
        tk_keep_finding(findings, rule, subject, NULL);
    }
}

static tk_rule take_first_rule(tk_rule_set *rules)
{
    tk_rule rule = (tk_rule)(TK_RULE_UNREADABLE + __builtin_ctzll(*rules));
    *rules &= *rules - 1;
    return rule;
}

static void flag_event_faults(inspection *self, tk_rule_set faults, const tk_event *event,
                              const tk_thread *thread)
{
    while (faults) {
        tk_rule rule = take_first_rule(&faults);
        if (tk_count_finding(&self->findings, rule, event->offset)) {
            tk_subject subject;
            tk_remember(&subject, event, thread);
            keep_event_fault(self, rule, event, &subject);
        }
    }
}

static void check_member(inspection *self, const tk_event *piece)
{
    if (!self->inside_member && self->rules.viewer.reads_system_trace &&
        tk_starts_system_object(piece))
        tk_flag_event(&self->findings, TK_RULE_SYSTEM_TRACE_OBJECT, piece, NULL);
    self->has_samples |= !self->inside_member && tk_starts_samples(piece);
    self->inside_member = piece->flags & TK_MEMBER_CONTINUES;
}

static void note_if_selected(inspection *self, const tk_event *event, const tk_thread *thread)
{
    if (!tk_is_selected(&self->selected_offsets, event->offset))
        return;
    self->selected++;
    tk_ids_of(thread)->is_selected = tk_process_ids_of(thread)->is_selected = true;
}

/* Checks the batch's events from `first` on. False if there is no memory. */
static bool check_batch(inspection *self, size_t first)
{
    const tk_event *end = self->batch.events.items + self->batch.events.count;
    const tk_viewer *viewer = &self->rules.viewer;
    for (const tk_event *event = self->batch.events.items + first; event < end; event++) {
        if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_MEMBER)) {
            check_member(self, event);
            continue;
        }
        const tk_thread *thread = tk_id_table_note(&self->rules.timeline, event);
        if (TK_UNLIKELY(!thread))
            return false;
        if (tk_v8_kind_of(event))
            tk_v8_profiles_add(&self->profiles, event);
        tk_rule_set faults = tk_is_plain_span(event) ? 0 : tk_event_faults(event, viewer);
        if (TK_UNLIKELY(faults))
            flag_event_faults(self, faults, event, thread);
        self->events++;
        if (TK_UNLIKELY(self->selection))
            note_if_selected(self, event, thread);
        if (tk_event_is_timed(event))
            tk_stray_check_add(&self->strays, event, thread);
        if (TK_UNLIKELY(tk_marks_ring_wrap(event)))
            self->findings.ring_has_wrapped = true;
        self->rules.has_complete |= event->phase == 'X';
        self->rules.may_clash |= event->field_count > 1 && tk_may_clash(event);
    }
    return true;
}

static tracekit_status sort_batch(inspection *self)
{
    tk_event *events = self->batch.events.items;
    size_t kept = 0;
    for (size_t index = 0; index < self->batch.events.count; index++) {
        if (!tk_span_rules_want(&events[index], tk_role_of(&events[index])))
            continue;
        events[index].arg_count = 0;
        events[index].flags &= (uint16_t)~TK_HAS_ARGS;
        tk_strip_times(&events[index]);
        if (kept++ != index)
            events[kept - 1] = events[index];
    }
    self->batch.events.count = kept;
    return tk_sort_add(self->sort, &self->batch);
}

/* The reader gives the events before its own error, so that one is left to the next pull. */
static tracekit_status check_memory(inspection *self, bool succeeded)
{
    return succeeded && !self->findings.failed ? TRACEKIT_OK : tk_fail_memory(&self->input->error);
}

static bool needs_sort(const inspection *self)
{
    return self->rules.in_file_order && self->rules.timeline.needs_sort;
}

/* Reads to the end, or until the timeline needs a sort. No event is checked twice. */
static tracekit_status check_in_file_order(inspection *self)
{
    for (uint64_t read = 0; !needs_sort(self);) {
        tracekit_status status = tk_pull(self->input, &self->batch);
        keep_diagnostics(self);
        if (status != TRACEKIT_OK)
            return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
        size_t count = self->batch.events.count;
        TK_TRY(check_memory(self, check_batch(self, (size_t)TK_MIN(self->checked - read, count))));
        read += count;
        self->checked = TK_MAX(self->checked, read);
        TK_TRY(self->rules.in_file_order
                   ? check_memory(self, tk_span_rules_add(&self->rules, &self->batch))
                   : sort_batch(self));
    }
    return TRACEKIT_OK;
}

static void flag_id_faults(inspection *self, tk_rule_set faults, const tk_thread *thread,
                           const char *key, bool is_selected)
{
    while (faults) {
        tk_rule rule = take_first_rule(&faults);
        if (self->selection && !is_selected) {
            self->findings.tallies[rule].unselected++;
            continue;
        }
        if (!tk_count_finding(&self->findings, rule, tk_ids_of(thread)->first.place.offset))
            continue;
        if (rule == TK_RULE_TID_ZERO || rule == TK_RULE_STRING_ID_NAME)
            tk_keep_finding(&self->findings, rule, &tk_ids_of(thread)->first, NULL);
        else
            tk_keep_finding(
                &self->findings, rule, &tk_ids_of(thread)->first, "this %s is %s", key,
                rule == TK_RULE_WIDE_ID
                    ? "not an unsigned 32-bit number, so viewers take it for another"
                    : "spelled both as a number and as a string, which Perfetto shows apart");
    }
}

static void check_ids(inspection *self)
{
    tk_timeline *timeline = &self->rules.timeline;
    tk_id_table_check(timeline, &self->rules.viewer);
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        const tk_thread *thread = tk_timeline_thread_at(timeline, index);
        if (tk_process_ids_of(thread)->first_thread == thread)
            flag_id_faults(self, tk_process_ids_of(thread)->faults, thread, "pid",
                           tk_process_ids_of(thread)->is_selected);
        flag_id_faults(self, tk_ids_of(thread)->faults, thread, "tid",
                       tk_ids_of(thread)->is_selected);
    }
}

static tracekit_status check_in_time_order(inspection *self)
{
    tracekit_status status;
    while ((status = tk_pull(self->sort, &self->batch)) == TRACEKIT_OK)
        TK_TRY(check_memory(self, tk_span_rules_add(&self->rules, &self->batch)));
    if (status != TRACEKIT_EOF)
        return status;
    return tk_timeline_check_lengths(&self->rules.timeline, self->input, &self->input->error);
}

/* Faults come here rather than to the caller's handler, and none ends the reading. */
static void take_over_options(inspection *self)
{
    self->other_notices = self->input->options.notice_handler;
    self->other_context = self->input->options.notice_context;
    tk_divert_notices(self->input, take_notice, self);
    self->input->options.strict = false;
    self->input->options.as_displayed = !self->input->input;
}

static tracekit_status check_all(inspection *self)
{
    take_over_options(self);
    self->rules.viewer = *tk_format_row(tracekit_source_format(self->input))->viewer;
    if (self->selection) {
        self->findings.selected = &self->selected_offsets;
        TK_TRY(tk_find_selected(&self->selected_offsets, self->input, self->selection));
    }
    self->sort = tk_sort_new(&self->input->options, TK_SORT_PLACES | TK_SORT_QUIET);
    if (!self->sort)
        return tk_fail_memory(&self->input->error);
    self->sort->name = self->input->name;
    self->rules.in_file_order =
        self->rules.viewer.keeps_tie_order && tk_is_unread_file(self->input);
    TK_TRY(check_in_file_order(self));
    tk_timeline_finish(&self->rules.timeline);
    if (needs_sort(self)) {
        tk_span_rules_restart(&self->rules);
        TK_TRY(tracekit_source_rewind(self->input));
        TK_TRY(check_in_file_order(self));
    }
    check_ids(self);
    TK_TRY(tk_check_profiles(&self->profiles, &self->rules.timeline, &self->findings));
    if (!self->rules.in_file_order)
        TK_TRY(check_in_time_order(self));
    TK_TRY(check_memory(self, tk_span_rules_finish(&self->rules)));
    TK_TRY(self->input->error.status);
    tk_flag_strays(&self->strays, &self->findings);
    if (!self->strays.clusters.count && !self->has_samples)
        tk_flag(&self->findings, TK_RULE_NO_EVENTS, &(tk_subject){.place = TK_NOWHERE});
    return TRACEKIT_OK;
}

static void flag_failure(inspection *self)
{
    if (self->sort)
        tk_fail_like(&self->input->error, &self->sort->error);
    const tk_error *error = &self->input->error;
    /* Reports give the file themselves. */
    const char *message = error->message;
    size_t size = strlen(self->input->name);
    if (strncmp(message, self->input->name, size) == 0 && strncmp(message + size, ": ", 2) == 0)
        message += size + 2;
    if (tk_count_finding(&self->findings, TK_RULE_UNREADABLE, error->offset))
        tk_keep_finding(&self->findings, TK_RULE_UNREADABLE,
                        &(tk_subject){.place.offset = error->offset}, "%s", message);
}

tracekit_status tk_inspect(tracekit_validator *validator, tk_source *input)
{
    inspection self = {.input = input,
                       .findings.settings = &validator->settings,
                       .selection = validator->has_selection ? &validator->selection : NULL,
                       .budget = tk_table_budget(&input->options, &input->error, input->name)};
    tk_paged_array_init(&self.selected_offsets, &input->options, &input->error);
    tk_span_rules_init(&self.rules, &self.findings, input, &self.budget);
    tk_v8_profiles_init(&self.profiles, input, &input->error);
    tracekit_status status = check_all(&self);
    if (status != TRACEKIT_OK)
        flag_failure(&self);
    if (!tk_add_outcome(validator, input, self.events, self.selected, &self.findings))
        status = tk_fail_memory(&validator->error);
    tk_batch_free(&self.batch);
    tracekit_source_free(self.sort);
    tracekit_source_free(input);
    tk_span_rules_free(&self.rules);
    tk_findings_free(&self.findings);
    tk_v8_profiles_free(&self.profiles);
    tk_paged_array_free(&self.selected_offsets);
    free(self.diagnostics.items);
    return status;
}
