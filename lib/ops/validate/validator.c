#include "ops/validate/validator.h"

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
    for (tk_rule rule = 0; rule < TK_RULE_COUNT; rule++)
        validator->settings.severities[rule] = tracekit_rule_severity(tk_rule_of(rule));
    return validator;
}

void tracekit_validator_free(tracekit_validator *validator)
{
    if (!validator)
        return;
    tk_selection_release(&validator->selection);
    free(validator->outcomes.items);
    tk_arena_free(&validator->arena);
    free(validator);
}

void tracekit_validator_set_severity(tracekit_validator *validator, const char *rule,
                                     tracekit_severity severity)
{
    if (!validator)
        return;
    const tracekit_rule *found = tracekit_rule_find(rule);
    if (!found)
        tk_fail(&validator->error, TRACEKIT_ERROR_USAGE, "there is no rule '%s'", rule ? rule : "");
    else if ((unsigned)severity > TRACEKIT_SEVERITY_ERROR)
        tk_fail(&validator->error, TRACEKIT_ERROR_USAGE, "there is no severity %d", (int)severity);
    else if (tk_rule_number(found) == TK_RULE_UNREADABLE && severity != TRACEKIT_SEVERITY_ERROR)
        tk_fail(&validator->error, TRACEKIT_ERROR_USAGE,
                "the rule '%s' cannot be ignored or lowered", rule);
    else
        validator->settings.severities[tk_rule_number(found)] = severity;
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

void tracekit_validator_select(tracekit_validator *validator, const tracekit_selection *selection)
{
    if (validator && !selection)
        tk_fail_memory(&validator->error);
    if (tracekit_validator_status(validator) != TRACEKIT_OK)
        return;
    tk_selection *own = &validator->selection;
    tk_selection_release(own);
    *own = (tk_selection){0};
    tk_selection_copy(own, selection);
    tk_fail_like(&validator->error, &own->error);
    validator->has_selection = true;
    validator->must_select = own->limits.must_match;
    own->limits.must_match = own->limits.clip = false;
}

bool tk_selected_nothing(const tracekit_validator *validator)
{
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        if (validator->outcomes.items[index].selected)
            return false;
    }
    return validator->must_select;
}

tracekit_status tracekit_validator_add(tracekit_validator *validator, tracekit_source *input)
{
    if (validator && !input)
        tk_fail_memory(&validator->error);
    if (tracekit_validator_status(validator) == TRACEKIT_OK)
        return tk_inspect(validator, input);
    tracekit_source_free(input);
    return tracekit_validator_status(validator);
}

tracekit_status tracekit_validator_status(const tracekit_validator *validator)
{
    return validator ? validator->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_validator_message(const tracekit_validator *validator)
{
    return validator ? validator->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

bool tracekit_validator_passed(const tracekit_validator *validator)
{
    if (tracekit_validator_status(validator) != TRACEKIT_OK)
        return false;
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        if (!validator->outcomes.items[index].passed)
            return false;
    }
    return validator->outcomes.count > 0 && !tk_selected_nothing(validator);
}

uint64_t tracekit_validator_count(const tracekit_validator *validator, const char *rule)
{
    const tracekit_rule *wanted = tracekit_rule_find(rule);
    uint64_t count = 0;
    for (size_t index = 0; validator && index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        for (size_t at = 0; at < outcome->total_count; at++) {
            if (!rule || wanted == tk_rule_of(outcome->totals[at].rule))
                count += outcome->totals[at].count;
        }
    }
    return count;
}

tracekit_status tracekit_validator_write(tracekit_validator *validator,
                                         const tracekit_layout *layout,
                                         tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_validator_status(validator));
    tk_page page = tk_page_open(layout, write, context, &validator->error);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT)
        tk_validator_write_text(validator, &page.text);
    else if (format == TRACEKIT_LAYOUT_JSON)
        tk_validator_write_json(validator, &page);
    else if (format == TRACEKIT_LAYOUT_SARIF)
        tk_validator_write_sarif(validator, &page);
    else if (format == TRACEKIT_LAYOUT_JUNIT)
        tk_validator_write_junit(validator, &page.text);
    else if (format == TRACEKIT_LAYOUT_GITHUB)
        tk_validator_write_github(validator, &page.text);
    else
        tk_page_refuse_format(&page, "a report of findings");
    return tk_page_close(&page);
}

const tracekit_finding *tracekit_validator_finding_at(const tracekit_validator *validator,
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
    return finding ? tk_rule_of(finding->rule) : NULL;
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
