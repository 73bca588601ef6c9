#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <tracekit/validate.h>

#include "check/rule_lists.h"
#include "frame/cli.h"

static struct {
    cli_list ignored;
    cli_list errors;
    int format;
    int max_findings;
    bool strict;
    bool list_rules;
} given = {.max_findings = -1};

static const cli_option options[] = {
    {"strict", .help = "fail on a warning too", .take = cli_take_flag, .target = &given.strict},
    {"ignore", .value = "RULE",
     .help = "do not apply these rules (may repeat, or list with commas)", .take = cli_take_list,
     .target = &given.ignored},
    {"error", .value = "RULE", .help = "make these rules errors (likewise)", .take = cli_take_list,
     .target = &given.errors},
    {"format", 'f', "FORMAT", .choices = "text|json|sarif|junit|github",
     .help = "the form of the report (default: text)", .take = cli_take_choice,
     .target = &given.format},
    {"max-findings", .value = "N",
     .help = "show this many of each rule and input, or all for 0 (default: 5)",
     .take = cli_take_count, .target = &given.max_findings},
    {"list-rules", .help = "list the rules with cause and cure", .take = cli_take_flag,
     .target = &given.list_rules},
    {0},
};

static const cli_group group = {"Checking", options};

static int list_rules(void)
{
    const tracekit_rule *rule;
    for (size_t index = 0; (rule = tracekit_rule_at(index)); index++)
        printf("%s (%s)\n    cause: %s\n    cure: %s\n", tracekit_rule_name(rule),
               tracekit_severity_name(tracekit_rule_severity(rule)), tracekit_rule_cause(rule),
               tracekit_rule_cure(rule));
    return CLI_DONE;
}

static int ignore_rule(void *validator, const char *rule)
{
    if (tracekit_validator_set_severity(validator, rule, TRACEKIT_SEVERITY_IGNORED) ==
        TRACEKIT_ERROR_USAGE)
        return cli_usage_error("the rule '%s' cannot be ignored", rule);
    return CLI_DONE;
}

static int raise_rule(void *validator, const char *rule)
{
    return cli_report(tracekit_validator_set_severity(validator, rule, TRACEKIT_SEVERITY_ERROR),
                      NULL);
}

/* The report has these too, but it often goes to a file that only a program reads. */
static void show_unreadable(const tracekit_validator *validator)
{
    const tracekit_rule *unreadable = tracekit_rule_find("unreadable");
    const tracekit_finding *finding;
    for (size_t index = 0; (finding = tracekit_validator_finding(validator, index)); index++) {
        if (tracekit_finding_rule(finding) == unreadable)
            cli_error(CLI_FAILED, "%s: %s", tracekit_finding_file(finding),
                      tracekit_finding_message(finding));
    }
}

static int check_inputs(tracekit_validator *validator, char **operands)
{
    int worst = CLI_DONE;
    for (; *operands; operands++) {
        tracekit_status status = tracekit_validate(validator, cli_read(*operands));
        if (status == TRACEKIT_ERROR_IO || status == TRACEKIT_ERROR_MEMORY)
            worst = CLI_TROUBLE;
        else if (status != TRACEKIT_OK && worst == CLI_DONE)
            worst = CLI_FAILED;
    }
    const char *report =
        tracekit_validator_report(validator, (tracekit_findings_format)given.format);
    if (cli_report(tracekit_validator_status(validator), NULL) != CLI_DONE)
        return CLI_TROUBLE;
    bool passed = tracekit_validator_passed(validator);
    bool is_silent = passed && cli_settings.quiet && given.format == TRACEKIT_FINDINGS_TEXT;
    if (!is_silent && fputs(report, stdout) == EOF) {
        cli_error(CLI_TROUBLE, "cannot write standard output: %s", strerror(errno));
        clearerr(stdout);
        return CLI_TROUBLE;
    }
    if (worst != CLI_DONE && !isatty(STDOUT_FILENO))
        show_unreadable(validator);
    return worst != CLI_DONE || passed ? worst : CLI_FAILED;
}

static int run(int count, char **operands)
{
    if (given.list_rules)
        return count ? cli_usage_error("--list-rules takes no input") : list_rules();
    if (count == 0)
        return cli_usage_error("name a trace to validate, or '-' for standard input");
    tracekit_validator *validator = tracekit_validator_new();
    tracekit_validator_set_strict(validator, given.strict);
    if (given.max_findings >= 0)
        tracekit_validator_set_max_findings(validator, (size_t)given.max_findings);
    int status = cli_for_each_rule(&given.ignored, ignore_rule, validator);
    if (status == CLI_DONE)
        status = cli_for_each_rule(&given.errors, raise_rule, validator);
    if (status == CLI_DONE)
        status = check_inputs(validator, operands);
    tracekit_validator_free(validator);
    return status;
}

const cli_command cli_validate_command = {
    .name = "validate",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "find what is broken in traces, or what viewers would drop",
    .usage = "IN...\n"
             "--list-rules",
    .description =
        "Checks traces of either format, and says where each fault is and how to cure it. An "
        "error breaks the format, and gives exit status 1. A warning is legal, but a viewer "
        "will drop or misdraw something. A note is harmless. 'tracekit repair' mends what can be "
        "mended.",
    .examples = "tracekit validate trace.json\n"
                "# In CI, where spans that are still open at the end are expected:\n"
                "tracekit validate --strict --ignore span-unclosed --format github traces/*.fxt\n",
    .groups = {&group, &cli_reading_group, &cli_sorting_group},
    .least_operands = 0,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
