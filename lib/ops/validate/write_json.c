/* The JSON and SARIF reports. */
#include "ops/validate/validator.h"

#include "report/json.h"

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

static json_t *total_array(const tk_outcome *outcome)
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

static json_t *file_object(const tk_outcome *outcome)
{
    json_t *findings = json_array();
    for (size_t at = 0; at < outcome->finding_count; at++)
        findings = tk_json_append(findings, finding_object(&outcome->findings[at]));
    return json_pack("{ss sb sI sI sI sI so so}", "file", outcome->file, "passed", outcome->passed,
                     "events", (json_int_t)outcome->events, "errors",
                     (json_int_t)outcome->counts[TRACEKIT_SEVERITY_ERROR], "warnings",
                     (json_int_t)outcome->counts[TRACEKIT_SEVERITY_WARNING], "notes",
                     (json_int_t)outcome->counts[TRACEKIT_SEVERITY_NOTE], "rules",
                     total_array(outcome), "findings", findings);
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

/* Turns the text into a string, and frees it. */
static json_t *string_of(tk_buffer *text)
{
    const char *data = tk_buffer_terminate(text);
    json_t *string = text->failed ? NULL : json_string(data);
    tk_buffer_free(text);
    return string;
}

static json_t *artifact_location(const char *path)
{
    tk_buffer uri = {0};
    tk_buffer_add_text(&uri, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        if (is_letter || strchr("0123456789-._~/", byte))
            tk_buffer_add_byte(&uri, byte);
        else
            tk_buffer_printf(&uri, "%%%02X", byte);
    }
    return json_pack("{so}", "uri", string_of(&uri));
}

static json_t *physical_location(const char *path, tk_place place)
{
    if (place.offset == TK_NO_OFFSET)
        return json_pack("{so}", "artifactLocation", artifact_location(path));
    json_t *region = place.line ? json_pack("{sI sI}", "startLine", (json_int_t)place.line,
                                            "startColumn", (json_int_t)place.column)
                                : json_pack("{sI}", "byteOffset", (json_int_t)place.offset);
    return json_pack("{so so}", "artifactLocation", artifact_location(path), "region", region);
}

static json_t *sarif_result(const tk_outcome *outcome, const tracekit_finding *finding)
{
    tk_buffer message = {0};
    tk_add_full_message(&message, finding);
    return json_pack(
        "{ss si ss s{so} s[{so}]}", "ruleId", tracekit_rule_name(tk_rule_of(finding->rule)),
        "ruleIndex", (int)tk_rule_index(finding->rule), "level",
        tracekit_severity_name(finding->severity), "message", "text", string_of(&message),
        "locations", "physicalLocation", physical_location(outcome->path, finding->place));
}

static json_t *sarif_tool(void)
{
    json_t *rules = json_array();
    const tracekit_rule *rule;
    for (size_t index = 0; (rule = tracekit_rule_at(index)); index++)
        rules = tk_json_append(
            rules, json_pack("{ss s{ss} s{ss} s{ss}}", "id", tracekit_rule_name(rule),
                             "shortDescription", "text", tracekit_rule_cause(rule), "help", "text",
                             tracekit_rule_cure(rule), "defaultConfiguration", "level",
                             tracekit_severity_name(tracekit_rule_severity(rule))));
    return json_pack("{s{ss ss so}}", "driver", "name", "tracekit", "version", tracekit_version(),
                     "rules", rules);
}

void tk_validator_write_sarif(const tracekit_validator *validator, tk_page *page)
{
    json_t *artifacts = json_array();
    json_t *results = json_array();
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        artifacts = tk_json_append(artifacts, json_pack("{so s{sb so}}", "location",
                                                        artifact_location(outcome->path),
                                                        "properties", "passed", outcome->passed,
                                                        "rules", total_array(outcome)));
        for (size_t at = 0; at < outcome->finding_count; at++)
            results = tk_json_append(results, sarif_result(outcome, &outcome->findings[at]));
    }
    tk_write_json(page,
                  json_pack("{ss s[{so so so}]}", "version", "2.1.0", "runs", "tool", sarif_tool(),
                            "artifacts", artifacts, "results", results),
                  NULL, 0);
}
