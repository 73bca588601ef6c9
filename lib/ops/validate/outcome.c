/* Turns what was found in an input into results that outlast it, and that are safe to print. */
#include "ops/validate/validator.h"

#include <stdlib.h>

#include "base/printable.h"
#include "base/time_text.h"
#include "model/notice.h"
#include "ops/validate/id_table.h"

typedef struct describer {
    tk_arena *arena;
    tk_buffer text;
    tk_buffer id;
} describer;

/* Moves the text so far to the arena. */
static const char *take_text(describer *self)
{
    tk_buffer_add_byte(&self->text, '\0');
    tk_str text = tk_buffer_str(&self->text);
    self->text.size = 0;
    return self->text.failed ? "" : tk_arena_copy(self->arena, text).data;
}

static const char *printable(describer *self, tk_str text)
{
    tk_add_printable(&self->text, text);
    return take_text(self);
}

static const char *id_text(describer *self, tk_id id)
{
    self->id.size = 0;
    tk_add_id(&self->id, id);
    return printable(self, tk_utf8_prefix(tk_buffer_str(&self->id), 200));
}

static void describe_thread(describer *self, tracekit_finding *finding, const tk_thread *thread)
{
    finding->pid = id_text(self, tk_ids_of(thread)->pid);
    finding->tid = id_text(self, tk_ids_of(thread)->tid);
    finding->thread_name = printable(self, tk_utf8_prefix(thread->name, 200));
    tk_buffer_printf(&self->text, "pid %s, tid %s", finding->pid, finding->tid);
    if (thread->name.size)
        tk_buffer_printf(&self->text, " (%s)", finding->thread_name);
    finding->thread = take_text(self);
}

static void describe_event(describer *self, tracekit_finding *finding, const tk_subject *subject)
{
    finding->phase = printable(self, tk_str_of(&subject->phase, subject->phase != 0));
    tk_add_printable(&self->text, tk_str_of(subject->name, subject->name_size));
    tk_buffer_add_text(&self->text, subject->name_is_cut ? "..." : "");
    finding->name = take_text(self);
    finding->time = subject->time;
    finding->has_time = subject->has_time;

    tk_buffer_printf(&self->text, "%s%sevent", finding->phase, subject->phase ? " " : "");
    if (subject->name_size)
        tk_buffer_printf(&self->text, " \"%s\"", finding->name);
    if (subject->has_time)
        tk_buffer_printf(&self->text, " at %s", tk_instant_text(subject->time).text);
    finding->event = take_text(self);
}

static tracekit_finding describe(describer *self, const tk_pending_finding *pending,
                                 const tk_total *total, const char *file)
{
    tracekit_finding finding = {.rule = total->rule,
                                .severity = total->severity,
                                .place = pending->subject.place,
                                .file = file};
    finding.event = finding.phase = finding.name = "";
    finding.thread = finding.pid = finding.tid = finding.thread_name = "";
    finding.message = pending->message ? printable(self, tk_str_from(pending->message))
                                       : tracekit_rule_cause(tk_rule_of(total->rule));
    if (pending->subject.thread) {
        describe_event(self, &finding, &pending->subject);
        describe_thread(self, &finding, pending->subject.thread);
    }
    return finding;
}

static size_t list_totals(tk_findings *findings, tk_total *totals)
{
    const tk_check_settings *settings = findings->settings;
    tracekit_severity failing =
        settings->strict ? TRACEKIT_SEVERITY_WARNING : TRACEKIT_SEVERITY_ERROR;
    size_t count = 0;
    for (tracekit_severity severity = TRACEKIT_SEVERITY_ERROR; severity > 0; severity--) {
        for (tk_rule rule = 0; rule < TK_RULE_COUNT; rule++) {
            const tk_rule_tally *tally = &findings->tallies[rule];
            if (!tally->count || settings->severities[rule] != severity)
                continue;
            tk_findings_trim(findings, rule);
            totals[count++] = (tk_total){rule, severity, severity >= failing, tally->count,
                                         tally->count - tally->kept.count};
        }
    }
    return count;
}

static int by_place_then_rule(const void *left, const void *right)
{
    const tracekit_finding *a = left;
    const tracekit_finding *b = right;
    if (a->place.offset != b->place.offset)
        return a->place.offset < b->place.offset ? -1 : 1;
    return a->rule != b->rule ? (int)a->rule - (int)b->rule : strcmp(a->message, b->message);
}

static void fill_outcome(describer *self, tk_outcome *outcome, const tk_findings *findings)
{
    for (size_t index = 0; index < outcome->total_count; index++) {
        const tk_total *total = &outcome->totals[index];
        outcome->passed &= !total->fails;
        outcome->counts[total->severity] += total->count;
        outcome->finding_count += findings->tallies[total->rule].kept.count;
    }
    tracekit_finding *list = tk_arena_take(self->arena, outcome->finding_count * sizeof *list);
    if (!list)
        return;
    size_t count = 0;
    for (size_t index = 0; index < outcome->total_count; index++) {
        const tk_total *total = &outcome->totals[index];
        const tk_rule_tally *tally = &findings->tallies[total->rule];
        for (size_t at = 0; at < tally->kept.count; at++)
            list[count++] = describe(self, &tally->kept.items[at], total, outcome->file);
    }
    qsort(list, count, sizeof *list, by_place_then_rule);
    outcome->findings = list;
}

static bool is_named_file(const tk_source *input)
{
    const struct stat *read = input->files.items;
    struct stat named;
    return input->files.count == 1 && stat(input->name, &named) == 0 && S_ISREG(named.st_mode) &&
           named.st_dev == read->st_dev && named.st_ino == read->st_ino;
}

static void count_unselected(tk_outcome *outcome, const tk_findings *findings,
                             const tk_source *input)
{
    uint64_t *counts = outcome->unselected;
    for (tk_rule rule = 0; rule < TK_RULE_COUNT; rule++)
        counts[findings->settings->severities[rule]] += findings->tallies[rule].unselected;
    uint64_t failing = counts[TRACEKIT_SEVERITY_ERROR] +
                       (findings->settings->strict ? counts[TRACEKIT_SEVERITY_WARNING] : 0);
    if (failing && outcome->passed)
        tk_notify(&input->options, TRACEKIT_NOTICE_WARNING, "validate-unselected", input->name,
                  "the selection passes, but the whole trace would fail on %llu finding%s",
                  (unsigned long long)failing, failing == 1 ? "" : "s");
}

bool tk_add_outcome(tracekit_validator *validator, const tk_source *input, uint64_t events,
                    uint64_t selected, tk_findings *findings)
{
    describer self = {.arena = &validator->arena};
    tk_findings_blame_ring(findings);
    tk_total totals[TK_RULE_COUNT];
    tk_outcome outcome = {.file = printable(&self, tk_str_from(input->name)),
                          .path = tk_arena_copy_text(self.arena, input->name),
                          .is_file = is_named_file(input),
                          .passed = true,
                          .events = events,
                          .has_selection = findings->selected,
                          .selected = selected,
                          .total_count = list_totals(findings, totals)};
    tk_total *kept = tk_arena_take(self.arena, outcome.total_count * sizeof *kept);
    if (kept) {
        outcome.totals = memcpy(kept, totals, outcome.total_count * sizeof *kept);
        fill_outcome(&self, &outcome, findings);
    }
    count_unselected(&outcome, findings, input);
    bool failed = findings->failed || self.arena->failed || self.text.failed || self.id.failed;
    tk_buffer_free(&self.text);
    tk_buffer_free(&self.id);
    return !failed && TK_PUSH(validator->outcomes, outcome);
}
