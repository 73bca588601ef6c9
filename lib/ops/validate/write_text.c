/* The reports that are plain text or embed it: for people, for GitHub and for JUnit. */
#include "ops/validate/validator.h"

#include <inttypes.h>

#include "report/xml.h"

#define NOTHING_SELECTED "no event is selected"

static const char *name_of(tk_rule rule)
{
    return tracekit_rule_name(tk_rule_of(rule));
}

void tk_add_full_message(tk_buffer *out, const tracekit_finding *finding)
{
    if (!finding->place.line && finding->place.offset != TK_NO_OFFSET)
        tk_buffer_printf(out, "byte %" PRIu64 ": ", finding->place.offset);
    tk_buffer_add_text(out, finding->message);
    if (*finding->event)
        tk_buffer_printf(out, " (%s; %s)", finding->event, finding->thread);
}

static void add_finding(tk_buffer *out, const tracekit_finding *finding)
{
    tk_place place = finding->place;
    tk_buffer_add_text(out, finding->file);
    if (place.line)
        tk_buffer_printf(out, ":%" PRIu32 ":%" PRIu64, place.line, place.column);
    else if (place.offset != TK_NO_OFFSET)
        tk_buffer_printf(out, ": byte %" PRIu64, place.offset);
    tk_buffer_printf(out, ": %s: %s [%s]\n", tracekit_severity_name(finding->severity),
                     finding->message, name_of(finding->rule));
    if (*finding->event)
        tk_buffer_printf(out, "    %s; %s\n", finding->event, finding->thread);
}

static void add_count(tk_buffer *out, uint64_t count, const char *noun)
{
    tk_buffer_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void add_total(tk_buffer *out, const tk_total *total)
{
    tk_buffer_printf(out, "%s: ", name_of(total->rule));
    add_count(out, total->count, tracekit_severity_name(total->severity));
    if (total->omitted)
        tk_buffer_printf(out, " (%" PRIu64 " not shown)", total->omitted);
}

static void add_counts(tk_buffer *out, const uint64_t *counts, const char *separator)
{
    size_t size = out->size;
    for (tracekit_severity severity = TRACEKIT_SEVERITY_ERROR; severity > 0; severity--) {
        if (counts[severity]) {
            tk_buffer_add_text(out, out->size > size ? ", " : separator);
            add_count(out, counts[severity], tracekit_severity_name(severity));
        }
    }
}

static void add_summary(tk_buffer *out, const tk_outcome *outcome)
{
    tk_buffer_add_text(out, outcome->passed ? "passed: " : "failed: ");
    if (outcome->has_selection)
        tk_buffer_printf(out, "%" PRIu64 " of ", outcome->selected);
    add_count(out, outcome->events, "event");
    add_counts(out, outcome->counts, ", ");
    add_counts(out, outcome->unselected, "; outside the selection: ");
}

void tk_validator_write_text(const tracekit_validator *validator, tk_buffer *out)
{
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        for (size_t at = 0; at < outcome->finding_count; at++)
            add_finding(out, &outcome->findings[at]);
        tk_buffer_printf(out, "%s: ", outcome->file);
        add_summary(out, outcome);
        tk_buffer_add_byte(out, '\n');
        for (size_t at = 0; at < outcome->total_count; at++) {
            tk_buffer_add_text(out, "    ");
            add_total(out, &outcome->totals[at]);
            tk_buffer_printf(out, "\n        cure: %s\n",
                             tracekit_rule_cure(tk_rule_of(outcome->totals[at].rule)));
        }
    }
    if (tk_selected_nothing(validator))
        tk_buffer_add_text(out, "failed: " NOTHING_SELECTED "\n");
}

/* Text is first put together in `raw`, and then moves to `out` with the format's escapes. */
typedef struct escaper {
    tk_buffer *out;
    tk_buffer raw;
} escaper;

static void finish(escaper *text)
{
    text->out->failed |= text->raw.failed;
    tk_buffer_free(&text->raw);
}

static void move_for_github(escaper *text, const char *special)
{
    for (size_t at = 0; at < text->raw.size; at++) {
        char byte = text->raw.data[at];
        if (strchr(special, byte))
            tk_buffer_printf(text->out, "%%%02X", (unsigned)byte);
        else
            tk_buffer_add_byte(text->out, byte);
    }
    text->raw.size = 0;
}

static void start_annotation(escaper *text, tracekit_severity severity, const char *file,
                             tk_place place, const char *title)
{
    const char *command =
        severity == TRACEKIT_SEVERITY_NOTE ? "notice" : tracekit_severity_name(severity);
    tk_buffer_printf(text->out, "::%s file=", command);
    tk_buffer_add_text(&text->raw, file);
    move_for_github(text, "%:,");
    if (place.line)
        tk_buffer_printf(text->out, ",line=%" PRIu32 ",col=%" PRIu64, place.line, place.column);
    tk_buffer_printf(text->out, ",title=%s::", title);
}

static void end_annotation(escaper *text)
{
    move_for_github(text, "%\r\n");
    tk_buffer_add_byte(text->out, '\n');
}

static void annotate_failure(escaper *text, const tk_outcome *outcome)
{
    start_annotation(text, TRACEKIT_SEVERITY_ERROR, outcome->file, TK_NOWHERE, "tracekit validate");
    tk_buffer_printf(&text->raw, "%s ", outcome->file);
    add_summary(&text->raw, outcome);
    for (size_t at = 0; at < outcome->total_count && outcome->totals[at].fails; at++)
        tk_buffer_printf(&text->raw, "%s%s", at ? ", " : "; see ",
                         name_of(outcome->totals[at].rule));
    end_annotation(text);
}

void tk_validator_write_github(const tracekit_validator *validator, tk_buffer *out)
{
    escaper text = {.out = out};
    if (tk_selected_nothing(validator))
        tk_buffer_add_text(out, "::error title=tracekit validate::" NOTHING_SELECTED "\n");
    /* GitHub shows only ten annotations of each severity, so the failing files come first. */
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        if (!validator->outcomes.items[index].passed)
            annotate_failure(&text, &validator->outcomes.items[index]);
    }
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        for (size_t at = 0; at < outcome->finding_count; at++) {
            const tracekit_finding *finding = &outcome->findings[at];
            start_annotation(&text, finding->severity, outcome->file, finding->place,
                             name_of(finding->rule));
            tk_add_full_message(&text.raw, finding);
            end_annotation(&text);
        }
        for (size_t at = 0; at < outcome->total_count; at++) {
            const tk_total *total = &outcome->totals[at];
            if (!total->omitted)
                continue;
            start_annotation(&text, TRACEKIT_SEVERITY_NOTE, outcome->file, TK_NOWHERE,
                             name_of(total->rule));
            add_total(&text.raw, total);
            end_annotation(&text);
        }
    }
    finish(&text);
}

static void add_xml(escaper *text, const char *markup, const char *content)
{
    tk_buffer_add_text(text->out, markup);
    tk_buffer_add_text(&text->raw, content);
    tk_move_to_xml(text->out, &text->raw);
}

/* Jenkins shows what follows the last dot of a class name, so the file's own dots are replaced. */
static void start_test_case(escaper *text, const char *file, const char *name)
{
    tk_buffer_add_text(text->out, "    <testcase classname=\"tracekit.");
    for (const char *at = file; *at; at++)
        tk_buffer_add_byte(&text->raw, *at == '.' ? '_' : *at);
    tk_move_to_xml(text->out, &text->raw);
    add_xml(text, "\" file=\"", file);
    add_xml(text, "\" name=\"", name);
}

static void add_test_case(escaper *text, const tk_outcome *outcome, const tk_total *total)
{
    start_test_case(text, outcome->file, name_of(total->rule));
    tk_buffer_add_text(text->out, "\">\n      ");
    if (total->fails) {
        add_xml(text, "<failure type=\"", tracekit_severity_name(total->severity));
        add_xml(text, "\" message=\"", tracekit_rule_cause(tk_rule_of(total->rule)));
    }
    tk_buffer_add_text(text->out, total->fails ? "\">" : "<system-out>");
    for (size_t at = 0; at < outcome->finding_count; at++) {
        if (outcome->findings[at].rule == total->rule)
            add_finding(&text->raw, &outcome->findings[at]);
    }
    add_total(&text->raw, total);
    tk_buffer_printf(&text->raw, "\ncure: %s", tracekit_rule_cure(tk_rule_of(total->rule)));
    tk_move_to_xml(text->out, &text->raw);
    tk_buffer_printf(text->out, "</%s>\n    </testcase>\n",
                     total->fails ? "failure" : "system-out");
}

/* A case for each rule that was tripped. A clean input needs a passing one to be shown. */
static void add_test_suite(escaper *text, const tk_outcome *outcome)
{
    size_t failures = 0;
    for (size_t at = 0; at < outcome->total_count; at++)
        failures += outcome->totals[at].fails;
    add_xml(text, "  <testsuite name=\"", outcome->file);
    tk_buffer_printf(text->out, "\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                     TK_MAX(outcome->total_count, 1), failures);
    for (size_t at = 0; at < outcome->total_count; at++)
        add_test_case(text, outcome, &outcome->totals[at]);
    if (!outcome->total_count) {
        start_test_case(text, outcome->file, "valid");
        tk_buffer_add_text(text->out, "\"/>\n");
    }
    tk_buffer_add_text(text->out, "  </testsuite>\n");
}

void tk_validator_write_junit(const tracekit_validator *validator, tk_buffer *out)
{
    escaper text = {.out = out};
    tk_buffer_add_text(out, TK_XML_DECLARATION "<testsuites name=\"tracekit validate\">\n");
    for (size_t index = 0; index < validator->outcomes.count; index++)
        add_test_suite(&text, &validator->outcomes.items[index]);
    if (tk_selected_nothing(validator))
        tk_buffer_add_text(
            out, "  <testsuite name=\"selection\" tests=\"1\" failures=\"1\" errors=\"0\">\n"
                 "    <testcase classname=\"tracekit.selection\" name=\"no-match\">\n"
                 "      <failure type=\"error\" message=\"" NOTHING_SELECTED "\"/>\n"
                 "    </testcase>\n"
                 "  </testsuite>\n");
    tk_buffer_add_text(out, "</testsuites>\n");
    finish(&text);
}
