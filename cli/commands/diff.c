#include <stdlib.h>
#include <string.h>

#include <tracekit/diff.h>

#include "frame/cli.h"
#include "report/figures.h"
#include "report/page.h"
#include "selection/selection.h"

enum {
    NOT_GIVEN = -1
};

static const char formats[] = "text|json|markdown";

static int metric = TRACEKIT_METRIC_TOTAL;
static double fail_above = NOT_GIVEN;
static int64_t noise = NOT_GIVEN;
static bool allow_missing;

/* The sign is required, since 0.1 could be meant as 10% or as 0.1%. */
static const char *take_percentage(const cli_option *option, const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || strcmp(end, "%") != 0)
        return "give a percentage, such as 10% or 2.5%";
    *(double *)option->target = percent;
    return NULL;
}

static int compare(const tracekit_stats *before, const tracekit_stats *after)
{
    const tracekit_layout *layout = cli_layout(CLI_DEFAULT_GROUPS);
    tracekit_diff *diff = tracekit_diff_new(before, after);
    tracekit_metric order;
    tracekit_diff_set_metric(diff, (tracekit_metric)metric);
    if (cli_sort_metric(&order))
        tracekit_diff_set_sort(diff, order);
    if (fail_above >= 0)
        tracekit_diff_set_fail_above(diff, fail_above);
    if (noise != NOT_GIVEN)
        tracekit_diff_set_noise(diff, noise);
    tracekit_diff_set_allow_missing(diff, allow_missing);

    tracekit_status written = tracekit_diff_write(diff, layout, cli_write_report, NULL);
    int status = cli_finish_report(written, tracekit_diff_message(diff));
    if (status == CLI_DONE && !tracekit_diff_passed(diff))
        status = CLI_FAILED;
    /* A log should say why the command failed, also where the report goes to a file. */
    if (written == TRACEKIT_OK && status == CLI_FAILED && !cli_report_is_on_terminal())
        cli_note("the gate failed; the report says why");
    tracekit_diff_free(diff);
    return status;
}

static int report(int count, char **operands)
{
    (void)count;
    if (cli_is_standard_stream(operands[0]) && cli_is_standard_stream(operands[1]))
        return cli_usage_error("only one of the traces can be standard input");
    bool gates = fail_above >= 0;
    if (!gates && allow_missing)
        cli_warn("--allow-missing has no effect without --fail-above");

    tracekit_stats *before = cli_new_stats(true);
    tracekit_stats *after = cli_new_stats(true);
    int status = cli_add_to_stats(before, operands[0], false);
    if (status == CLI_DONE)
        status =
            cli_add_to_stats(after, operands[1], !gates && !tracekit_stats_group_count(before));
    if (status == CLI_DONE)
        status = compare(before, after);
    tracekit_stats_free(before);
    tracekit_stats_free(after);
    return status;
}

static int run(int count, char **operands)
{
    return cli_run_report(formats, report, count, operands);
}

static const cli_option report_options[] = {
    {.name = "metric",
     .value = "METRIC",
     .choices = CLI_METRICS,
     .help = "the figure to compare (default: total)",
     .take = cli_take_choice,
     .target = &metric},
    CLI_REPORT_FORMAT(formats),
    {0},
};

static const cli_option gate_options[] = {
    {.name = "fail-above",
     .value = "PERCENT",
     .help = "fail where a group grows by more than this, such as 10%",
     .take = take_percentage,
     .target = &fail_above},
    {.name = "noise",
     .value = "DURATION",
     .help = "overlook changes up to this (default: 1ms)",
     .take = cli_take_duration,
     .target = &noise},
    {.name = "allow-missing",
     .help = "overlook groups that only one run has",
     .take = cli_take_flag,
     .target = &allow_missing},
    {0},
};

static const cli_group report_group = {"Report", report_options};
static const cli_group gate_group = {"Gate", gate_options};

const cli_command cli_diff_command = {
    .name = "diff",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "compare the figures of two runs, and fail where one got slower",
    .usage = "BEFORE AFTER",
    .description =
        "Shows the figures of 'tracekit stats' for two traces side by side, the largest change "
        "first. Threads and processes are matched by their names.\n"
        "With --fail-above it is a gate, and exits with status 1 where a group grows too much. A "
        "broken run must not pass as a fast one, so the gate also fails on an input that is cut "
        "short or damaged or has lost events, on spans that have no valid time or length or no "
        "longer end, when the runs have no group in common, and when a group above the noise "
        "vanishes or appears.",
    .examples = "tracekit diff old.json new.json --metric self\n"
                "# In CI:\n"
                "tracekit diff main.fxt branch.fxt --fail-above 10% --format markdown\n"
                "# Slow frames must not get slower:\n"
                "tracekit diff a.fxt b.fxt --name frame --metric p99 --fail-above 5%\n",
    .groups = {&cli_figures_group, &report_group, &cli_report_output_group, &cli_table_group,
               &gate_group, &cli_selection_group, &cli_reading_group, &cli_sorting_group},
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
