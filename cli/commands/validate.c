#include <stdio.h>
#include <unistd.h>

#include <tracekit/validate.h>

#include "check/rule_lists.h"
#include "frame/cli.h"
#include "report/page.h"
#include "selection/selection.h"

static const char formats[] = "text|json|sarif|junit|github";

static struct {
    cli_list ignored;
    cli_list errors;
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
    {"max-findings", .value = "N",
     .help = "show this many of each rule and input, or all for 0 (default: 5)",
     .take = cli_take_count, .target = &given.max_findings},
    {"list-rules", .help = "list the rules with cause and cure", .take = cli_take_flag,
     .target = &given.list_rules},
    {0},
};

static const cli_option report_options[] = {CLI_REPORT_FORMAT(formats), {0}};

static const cli_group group = {"Checking", options};
static const cli_group report_group = {"Report", report_options};

static int list_rules(void)
{
    const tracekit_rule *rule;
    for (size_t index = 0; (rule = tracekit_rule_at(index)); index++)
        printf("%s (%s)\n    cause: %s\n    cure: %s\n", tracekit_rule_name(rule),
               tracekit_severity_name(tracekit_rule_severity(rule)), tracekit_rule_cause(rule),
               tracekit_rule_cure(rule));
    return CLI_DONE;
}

static int set_severity(tracekit_validator *validator, const char *rule, tracekit_severity severity)
{
    tracekit_validator_set_severity(validator, rule, severity);
    if (tracekit_validator_status(validator) == TRACEKIT_ERROR_USAGE)
        return cli_usage_error("%s", tracekit_validator_message(validator));
    return CLI_DONE;
}

static int ignore_rule(void *validator, const char *rule)
{
    return set_severity(validator, rule, TRACEKIT_SEVERITY_IGNORED);
}

static int raise_rule(void *validator, const char *rule)
{
    return set_severity(validator, rule, TRACEKIT_SEVERITY_ERROR);
}

/* The report has these too, but it often goes to a file that only a program reads. */
static void show_unreadable(const tracekit_validator *validator)
{
    const tracekit_rule *unreadable = tracekit_rule_find("unreadable");
    const tracekit_finding *finding;
    for (size_t index = 0; (finding = tracekit_validator_finding_at(validator, index)); index++) {
        if (tracekit_finding_rule(finding) == unreadable)
            cli_error(CLI_FAILED, "%s: %s", tracekit_finding_file(finding),
                      tracekit_finding_message(finding));
    }
}

static int select_events(tracekit_validator *validator)
{
    tracekit_selection *selection;
    int status = cli_make_selection(&selection);
    if (status == CLI_DONE)
        tracekit_validator_select(validator, selection);
    tracekit_selection_free(selection);
    return status;
}

static int check_inputs(tracekit_validator *validator, const cli_inputs *inputs)
{
    int worst = CLI_DONE;
    for (size_t index = 0; index < inputs->count; index++) {
        const char *path = inputs->items[index].path;
        int copy = -1;
        if (cli_has_selection() && cli_copy_if_pipe(path, &copy) != CLI_DONE)
            return CLI_TROUBLE;
        tracekit_status status = tracekit_validator_add(
            validator, copy < 0 ? cli_read(path)
                                : tracekit_read_fd(copy, cli_input_name(path), cli_options()));
        if (copy >= 0)
            close(copy);
        if (status == TRACEKIT_ERROR_IO || status == TRACEKIT_ERROR_MEMORY)
            worst = CLI_TROUBLE;
        else if (status != TRACEKIT_OK && worst == CLI_DONE)
            worst = CLI_FAILED;
    }
    bool passed = tracekit_validator_passed(validator);
    if (passed && cli_settings.quiet && cli_layout_format() == TRACEKIT_LAYOUT_TEXT &&
        cli_is_standard_stream(cli_settings.output))
        return CLI_DONE;
    tracekit_status written =
        tracekit_validator_write(validator, cli_layout(0), cli_write_report, NULL);
    if (cli_finish_report(written, tracekit_validator_message(validator)) != CLI_DONE)
        return CLI_TROUBLE;
    if (worst != CLI_DONE && !cli_report_is_on_terminal())
        show_unreadable(validator);
    return worst != CLI_DONE || passed ? worst : CLI_FAILED;
}

static int report(int count, char **operands)
{
    tracekit_validator *validator = tracekit_validator_new();
    tracekit_validator_set_strict(validator, given.strict);
    if (given.max_findings >= 0)
        tracekit_validator_set_max_findings(validator, (size_t)given.max_findings);
    int status = cli_for_each_rule(&given.ignored, ignore_rule, validator);
    if (status == CLI_DONE)
        status = cli_for_each_rule(&given.errors, raise_rule, validator);
    if (status == CLI_DONE && cli_has_selection())
        status = select_events(validator);
    cli_inputs inputs = {0};
    if (status == CLI_DONE)
        status = cli_list_traces_to_check(CLI_OPERANDS(count, operands), &inputs);
    if (status == CLI_DONE)
        status = check_inputs(validator, &inputs);
    cli_free_inputs(&inputs);
    tracekit_validator_free(validator);
    return status;
}

static int run(int count, char **operands)
{
    if (given.list_rules)
        return count ? cli_usage_error("--list-rules takes no input") : list_rules();
    if (count == 0)
        return cli_usage_error("name a trace to validate, or '-' for standard input");
    return cli_run_report(formats, report, count, operands);
}

const cli_command cli_validate_command = {
    .name = "validate",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "find what is broken in traces, or what viewers would drop",
    .usage = "IN...\n"
             "--list-rules",
    .description =
        "Checks traces of any format, and says where each fault is and how to cure it. An "
        "error breaks the format, and gives exit status 1. A warning is legal, but a viewer "
        "will drop or misdraw something. A note is harmless. 'tracekit repair' fixes what can be "
        "fixed.\n"
        "IN is a file, '-', a folder to search for traces, or @LIST for a file that names inputs. "
        "With a selection, each trace is still judged whole, but findings at other events only get "
        "counted.",
    .examples = "tracekit validate trace.json\n"
                "# In CI, where spans that are still open at the end are expected:\n"
                "tracekit validate --strict --ignore span-unclosed --format github traces/*.fxt\n",
    .groups = {&group, &report_group, &cli_report_output_group, &cli_selection_group,
               &cli_reading_group, &cli_sorting_group},
    .least_operands = 0,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
