#include "check/validator.h"

#include <stdlib.h>

enum {
    DEFAULT_MAX_FINDINGS = 5
};

tracekit_validator *tracekit_validator_new(void)
{
    tracekit_validator *validator = calloc(1, sizeof *validator);
    if (!validator)
        return NULL;
    validator->settings.max_findings = DEFAULT_MAX_FINDINGS;
    for (size_t rule = 0; rule < TK_RULE_COUNT; rule++)
        validator->settings.severities[rule] = tracekit_rule_severity(&tk_rules[rule]);
    return validator;
}

void tracekit_validator_free(tracekit_validator *validator)
{
    if (!validator)
        return;
    free(validator->outcomes.items);
    tk_arena_free(&validator->arena);
    tk_buffer_free(&validator->report);
    free(validator);
}

tracekit_status tracekit_validator_set_severity(tracekit_validator *validator, const char *rule,
                                                tracekit_severity severity)
{
    if (!validator)
        return TRACEKIT_ERROR_MEMORY;
    const tracekit_rule *found = tracekit_rule_find(rule);
    if (!found || (unsigned)severity > TRACEKIT_SEVERITY_ERROR)
        return TRACEKIT_ERROR_USAGE;
    if (tk_rule_number(found) == TK_RULE_UNREADABLE && severity != TRACEKIT_SEVERITY_ERROR)
        return TRACEKIT_ERROR_USAGE;
    validator->settings.severities[tk_rule_number(found)] = severity;
    return TRACEKIT_OK;
}

void tracekit_validator_set_strict(tracekit_validator *validator, bool strict)
{
    if (validator)
        validator->settings.strict = strict;
}

void tracekit_validator_set_max_findings(tracekit_validator *validator, size_t count)
{
    if (validator)
        validator->settings.max_findings = count ? count : SIZE_MAX;
}

tracekit_status tracekit_validate(tracekit_validator *validator, tracekit_source *input)
{
    if (validator && !input)
        validator->status = TRACEKIT_ERROR_MEMORY;
    if (tracekit_validator_status(validator) == TRACEKIT_OK)
        return tk_inspect(validator, input);
    tracekit_source_free(input);
    return tracekit_validator_status(validator);
}

tracekit_status tracekit_validator_status(const tracekit_validator *validator)
{
    return validator ? validator->status : TRACEKIT_ERROR_MEMORY;
}

bool tracekit_validator_passed(const tracekit_validator *validator)
{
    if (tracekit_validator_status(validator) != TRACEKIT_OK)
        return false;
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        if (!validator->outcomes.items[index].passed)
            return false;
    }
    return validator->outcomes.count > 0;
}

uint64_t tracekit_validator_count(const tracekit_validator *validator, const char *rule)
{
    const tracekit_rule *wanted = tracekit_rule_find(rule);
    uint64_t count = 0;
    for (size_t index = 0; validator && index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        for (size_t at = 0; at < outcome->total_count; at++) {
            if (!rule || wanted == &tk_rules[outcome->totals[at].rule])
                count += outcome->totals[at].count;
        }
    }
    return count;
}

const char *tracekit_validator_report(tracekit_validator *validator,
                                      tracekit_findings_format format)
{
    static void (*const reports[])(const tracekit_validator *,
                                   tk_buffer *) = {[TRACEKIT_FINDINGS_TEXT] = tk_report_text,
                                                   [TRACEKIT_FINDINGS_JSON] = tk_report_json,
                                                   [TRACEKIT_FINDINGS_SARIF] = tk_report_sarif,
                                                   [TRACEKIT_FINDINGS_JUNIT] = tk_report_junit,
                                                   [TRACEKIT_FINDINGS_GITHUB] = tk_report_github};
    if (validator && (unsigned)format >= TK_COUNT(reports))
        validator->status = TRACEKIT_ERROR_USAGE;
    if (tracekit_validator_status(validator) != TRACEKIT_OK)
        return "";
    validator->report.size = 0;
    reports[format](validator, &validator->report);
    const char *text = tk_buffer_terminate(&validator->report);
    if (!validator->report.failed)
        return text;
    validator->status = TRACEKIT_ERROR_MEMORY;
    return "";
}

const tracekit_finding *tracekit_validator_finding(const tracekit_validator *validator,
                                                   size_t index)
{
    for (size_t at = 0; validator && at < validator->outcomes.count; at++) {
        const tk_outcome *outcome = &validator->outcomes.items[at];
        if (index < outcome->finding_count)
            return &outcome->findings[index];
        index -= outcome->finding_count;
    }
    return NULL;
}

const tracekit_rule *tracekit_finding_rule(const tracekit_finding *finding)
{
    return finding ? &tk_rules[finding->rule] : NULL;
}

tracekit_severity tracekit_finding_severity(const tracekit_finding *finding)
{
    return finding ? finding->severity : TRACEKIT_SEVERITY_IGNORED;
}

const char *tracekit_finding_message(const tracekit_finding *finding)
{
    return finding ? finding->message : "";
}

const char *tracekit_finding_file(const tracekit_finding *finding)
{
    return finding ? finding->file : "";
}

const char *tracekit_finding_event(const tracekit_finding *finding)
{
    return finding ? finding->event : "";
}

const char *tracekit_finding_thread(const tracekit_finding *finding)
{
    return finding ? finding->thread : "";
}

uint64_t tracekit_finding_offset(const tracekit_finding *finding)
{
    return finding ? finding->place.offset : TK_NO_OFFSET;
}

uint64_t tracekit_finding_line(const tracekit_finding *finding)
{
    return finding ? finding->place.line : 0;
}

uint64_t tracekit_finding_column(const tracekit_finding *finding)
{
    return finding ? finding->place.column : 0;
}
