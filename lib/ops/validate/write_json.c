/* The report as JSON. */
#include "ops/validate/validator.h"

static json_t *event_object(const tracekit_finding *finding)
{
    if (!*finding->event)
        return json_null();
    return json_pack("{ss ss so}", "phase", finding->phase, "name", finding->name, "time_ns",
                     tk_json_int_if(finding->has_time, finding->time));
}

static json_t *thread_object(const tracekit_finding *finding)
{
    if (!*finding->thread)
        return json_null();
    return json_pack("{ss ss ss}", "pid", finding->pid, "tid", finding->tid, "name",
                     finding->thread_name);
}

static json_t *finding_object(const tracekit_finding *finding)
{
    tk_place place = finding->place;
    return json_pack("{ss ss ss so so so so so}", "rule",
                     tracekit_rule_name(tk_rule_of(finding->rule)), "severity",
                     tracekit_severity_name(finding->severity), "message", finding->message,
                     "offset", tk_json_int_if(place.offset != TK_NO_OFFSET, (int64_t)place.offset),
                     "line", tk_json_int_if(place.line, place.line), "column",
                     tk_json_int_if(place.line, (int64_t)place.column), "event",
                     event_object(finding), "thread", thread_object(finding));
}

json_t *tk_json_totals(const tk_outcome *outcome)
{
    json_t *totals = json_array();
    for (size_t at = 0; at < outcome->total_count; at++) {
        const tk_total *total = &outcome->totals[at];
        const tracekit_rule *rule = tk_rule_of(total->rule);
        totals = tk_json_append(
            totals, json_pack("{ss ss sI ss}", "rule", tracekit_rule_name(rule), "severity",
                              tracekit_severity_name(total->severity), "count",
                              (json_int_t)total->count, "cure", tracekit_rule_cure(rule)));
    }
    return totals;
}

static json_t *selection_object(const tk_outcome *outcome)
{
    const uint64_t *counts = outcome->unselected;
    return json_pack("{sI sI sI sI}", "events", (json_int_t)outcome->selected, "errors_outside",
                     (json_int_t)counts[TRACEKIT_SEVERITY_ERROR], "warnings_outside",
                     (json_int_t)counts[TRACEKIT_SEVERITY_WARNING], "notes_outside",
                     (json_int_t)counts[TRACEKIT_SEVERITY_NOTE]);
}

static json_t *file_object(const tk_outcome *outcome)
{
    json_t *findings = json_array();
    for (size_t at = 0; at < outcome->finding_count; at++)
        findings = tk_json_append(findings, finding_object(&outcome->findings[at]));
    json_t *file = json_pack("{ss sb sI sI sI sI so so}", "file", outcome->file, "passed",
                             outcome->passed, "events", (json_int_t)outcome->events, "errors",
                             (json_int_t)outcome->counts[TRACEKIT_SEVERITY_ERROR], "warnings",
                             (json_int_t)outcome->counts[TRACEKIT_SEVERITY_WARNING], "notes",
                             (json_int_t)outcome->counts[TRACEKIT_SEVERITY_NOTE], "rules",
                             tk_json_totals(outcome), "findings", findings);
    if (!outcome->has_selection ||
        json_object_set_new(file, "selection", selection_object(outcome)) == 0)
        return file;
    json_decref(file);
    return NULL;
}

void tk_validator_write_json(const tracekit_validator *validator, tk_page *page)
{
    json_t *files = json_array();
    for (size_t index = 0; index < validator->outcomes.count; index++)
        files = tk_json_append(files, file_object(&validator->outcomes.items[index]));
    tk_write_json(
        page, json_pack("{sb so}", "passed", tracekit_validator_passed(validator), "files", files),
        NULL, 0);
}
