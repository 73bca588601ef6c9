#include <stdlib.h>
#include <string.h>

#include <tracekit/diff.h>

#include "diff/limits.h"
#include "frame/cli.h"
#include "frame/inputs.h"
#include "report/figures.h"
#include "report/page.h"
#include "selection/selection.h"

enum {
    NOT_GIVEN = -1,
    SIDES = 2
};

static const char formats[] = "text|json|markdown|junit|svg";

static cli_list runs[SIDES];
static bool samples;
static int metric = TRACEKIT_METRIC_TOTAL;
static int counter_figure = NOT_GIVEN;
static double fail_above = NOT_GIVEN;
static cli_list limits;
static int64_t noise = NOT_GIVEN;
static bool allow_missing;

static bool gates(void)
{
    return fail_above >= 0 || limits.count;
}

static bool has_runs(void)
{
    return runs[TRACEKIT_DIFF_BEFORE].count || runs[TRACEKIT_DIFF_AFTER].count;
}

static int configure(tracekit_diff *diff)
{
    tracekit_metric order;
    tracekit_diff_set_metric(diff, (tracekit_metric)metric);
    if (cli_sort_metric(&order))
        tracekit_diff_set_sort(diff, order);
    if (fail_above >= 0)
        tracekit_diff_set_fail_above(diff, fail_above);
    if (counter_figure != NOT_GIVEN)
        tracekit_diff_set_counter_figure(diff, (tracekit_counter_figure)counter_figure);
    tracekit_diff_set_gate_counters(diff, has_runs() || counter_figure != NOT_GIVEN);
    if (noise != NOT_GIVEN)
        tracekit_diff_set_noise(diff, noise);
    tracekit_diff_set_allow_missing(diff, allow_missing);
    return cli_add_limits(diff, &limits);
}

static int add_profile(tracekit_diff *diff, tracekit_diff_side side, const char *path)
{
    tracekit_source *source;
    int status = cli_read_selected(path, true, &source);
    if (status != CLI_DONE)
        return status;
    tracekit_status added = tracekit_diff_add_profile(diff, side, cli_read_profile(source));
    return cli_report(added, tracekit_diff_message(diff));
}

/* The traces are summed. Without a gate, the last run of all must match if none before it has. */
static int add_run(tracekit_diff *diff, tracekit_diff_side side, const cli_input *traces,
                   size_t count, bool is_last)
{
    if (samples && count > 1)
        return cli_usage_error("a run of --samples is one trace; give several runs with --before "
                               "and --after, or join the traces with 'tracekit merge'");
    if (samples)
        return add_profile(diff, side, traces->path);
    tracekit_stats *stats = cli_new_stats(true);
    tracekit_stats_set_keep_stacks(stats, cli_layout_shows_stacks());
    int status = CLI_DONE;
    for (size_t at = 0; at < count && status == CLI_DONE; at++) {
        bool must_match = is_last && at + 1 == count && !gates() &&
                          !tracekit_stats_group_count(stats) &&
                          !tracekit_diff_row_count(diff, TRACEKIT_DIFF_GROUPS);
        status = cli_add_to_stats(stats, traces[at].path, must_match);
    }
    if (status != CLI_DONE) {
        tracekit_stats_free(stats);
        return status;
    }
    tracekit_status added = tracekit_diff_add_stats(diff, side, stats);
    return cli_report(added, tracekit_diff_message(diff));
}

static int add_side(tracekit_diff *diff, tracekit_diff_side side, const cli_inputs *traces)
{
    size_t each = has_runs() ? 1 : traces->count;
    int status = CLI_DONE;
    for (size_t at = 0; at < traces->count && status == CLI_DONE; at += each)
        status = add_run(diff, side, traces->items + at, each,
                         side == TRACEKIT_DIFF_AFTER && at + each == traces->count);
    return status;
}

static int read_runs(tracekit_diff *diff, char **operands)
{
    cli_inputs traces[SIDES] = {0};
    int status = CLI_DONE;
    for (size_t side = 0; side < SIDES && status == CLI_DONE; side++) {
        status = has_runs() ? cli_list_traces(runs[side].count, runs[side].items, &traces[side])
                            : cli_list_traces(CLI_OPERANDS(1, operands + side), &traces[side]);
        /* No report may say "passed" of what is left. */
        if (status == CLI_DONE && traces[side].lost && gates())
            status = cli_error(CLI_FAILED, "the gate failed, since a trace cannot be read");
    }
    if (status == CLI_DONE && !has_runs() && !samples && traces[0].count + traces[1].count > SIDES)
        cli_note("the traces of each side are summed as one run; if each is a run of its own, "
                 "give --before and --after");
    for (size_t side = 0; side < SIDES; side++) {
        if (status == CLI_DONE)
            status = add_side(diff, (tracekit_diff_side)side, &traces[side]);
        cli_free_inputs(&traces[side]);
    }
    return status;
}

/* Nobody reads the report of a gate that passed. */
static void warn_of_doubts(tracekit_diff *diff)
{
    size_t unsure = 0;
    for (int part = TRACEKIT_DIFF_GROUPS; part <= TRACEKIT_DIFF_COUNTERS; part++) {
        for (size_t at = 0; at < tracekit_diff_row_count(diff, (tracekit_diff_part)part); at++)
            unsure += tracekit_diff_row_is_unsure(
                tracekit_diff_row_at(diff, (tracekit_diff_part)part, at));
    }
    if (tracekit_diff_sensitivity(diff) > 100)
        cli_warn("the gate passed, but could not have told even a doubling from noise; give it "
                 "more or longer runs");
    else if (unsure)
        cli_warn("the gate passed, but is unsure of %zu %s; more runs would tell", unsure,
                 unsure == 1 ? "row" : "rows");
}

static int write_report(tracekit_diff *diff)
{
    const tracekit_layout *layout = cli_layout(CLI_DEFAULT_GROUPS);
    tracekit_status written = tracekit_diff_write(diff, layout, cli_write_report, NULL);
    int status = cli_finish_report(written, tracekit_diff_message(diff));
    if (status == CLI_DONE && !tracekit_diff_passed(diff))
        status = CLI_FAILED;
    if (status == CLI_DONE && gates())
        warn_of_doubts(diff);
    /* A log should say why the command failed, also where the report goes to a file. */
    if (written == TRACEKIT_OK && status == CLI_FAILED && !cli_report_is_on_terminal())
        cli_note("the gate failed; the report says why");
    return status;
}

static int check_usage(int count)
{
    if (has_runs() && count)
        return cli_usage_error("--before and --after each take one file, folder or @list; repeat "
                               "them for more");
    if (has_runs() ? !runs[0].count || !runs[1].count : count != SIDES)
        return cli_usage_error("give two traces, or both --before and --after");
    if (samples && cli_refuse_grouping("--samples", CLI_CAN_SORT | CLI_CAN_FOLD) != CLI_DONE)
        return CLI_TROUBLE;
    if (!gates() && cli_layout_format() == TRACEKIT_LAYOUT_JUNIT)
        return cli_usage_error("JUnit reports a gate; give --fail-above or --limit");
    if (!gates() && allow_missing)
        cli_warn("--allow-missing has no effect without --fail-above");
    return CLI_DONE;
}

static int report(int count, char **operands)
{
    tracekit_diff *diff = tracekit_diff_new_empty();
    int status = check_usage(count);
    if (status == CLI_DONE)
        status = configure(diff);
    if (status == CLI_DONE)
        status = read_runs(diff, operands);
    if (status == CLI_DONE)
        status = write_report(diff);
    tracekit_diff_free(diff);
    return status;
}

static int run(int count, char **operands)
{
    return cli_run_report(formats, report, count, operands);
}

static const cli_option run_options[] = {
    {.name = "before",
     .value = "FILE",
     .help = "a run before the change, or a folder or @list of runs; may be repeated",
     .take = cli_take_list,
     .target = &runs[TRACEKIT_DIFF_BEFORE]},
    {.name = "after",
     .value = "FILE",
     .help = "likewise after it",
     .take = cli_take_list,
     .target = &runs[TRACEKIT_DIFF_AFTER]},
    {0},
};

static const cli_option report_options[] = {
    {.name = "metric",
     .value = "METRIC",
     .choices = CLI_METRICS,
     .help = "the figure to compare (default: total)",
     .take = cli_take_choice,
     .target = &metric},
    {.name = "samples",
     .help = "compare the functions of sampled profiles instead",
     .take = cli_take_flag,
     .target = &samples},
    CLI_REPORT_FORMAT(formats),
    {0},
};

static const cli_option gate_options[] = {
    {.name = "fail-above",
     .value = "PERCENT",
     .help = "fail where a group grows by more than this, such as 10%",
     .take = cli_take_percentage,
     .target = &fail_above},
    {.name = "limit",
     .value = "GLOB=GROWTH",
     .help = "allow the groups or counters that match another growth, such as 20%, 5ms, 1000 or "
             "off; may be repeated",
     .take = cli_take_limit,
     .target = &limits},
    {.name = "counters",
     .value = "FIGURE",
     .choices = "samples|min|mean|time-mean|max|last",
     .help = "gate counters too, by this figure (default: max with --before)",
     .take = cli_take_choice,
     .target = &counter_figure},
    {.name = "noise",
     .value = "DURATION",
     .help = "overlook changes up to this (default: 1ms)",
     .take = cli_take_duration,
     .target = &noise},
    {.name = "allow-missing",
     .help = "overlook groups that only one side has",
     .take = cli_take_flag,
     .target = &allow_missing},
    {0},
};

static const cli_group run_group = {"Runs", run_options};
static const cli_group report_group = {"Report", report_options};
static const cli_group gate_group = {"Gate", gate_options};

const cli_command cli_diff_command = {
    .name = "diff",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "compare the figures of runs, and fail where one got slower",
    .usage = "BEFORE AFTER\n--before RUNS --after RUNS",
    .description =
        "Shows the figures of 'tracekit stats' for two traces side by side, the largest change "
        "first. Threads and processes are matched by their names.\n"
        "With --fail-above it is a gate, and exits with status 1 where a group grows too much. A "
        "broken run must not pass as a fast one, so the gate also fails on an input that is cut "
        "short or damaged or has lost events, on spans that have no valid time or length or no "
        "longer end, when the runs have no group in common, and when a group above the noise "
        "vanishes or appears.\n"
        "On a noisy machine give about five runs a side with --before and --after. The report then "
        "has medians and "
        "spreads, and the gate fails only on growth that the spread does not explain.",
    .examples = "tracekit diff old.json new.json --metric self\n"
                "# In CI:\n"
                "tracekit diff main.fxt branch.fxt --fail-above 10% --format markdown\n"
                "# On a noisy machine, with a folder of runs for each side:\n"
                "tracekit diff --before main --after branch --fail-above 10% -o gate.xml\n"
                "# Where did it get slower?\n"
                "tracekit diff old.cpuprofile new.cpuprofile --samples -o change.svg\n"
                "# Slow frames must not get slower:\n"
                "tracekit diff a.fxt b.fxt --name frame --metric p99 --fail-above 5%\n",
    .groups = {&run_group, &cli_figures_group, &cli_folding_group, &report_group,
               &cli_report_output_group, &cli_table_group, &gate_group, &cli_selection_group,
               &cli_reading_group, &cli_sorting_group},
    .least_operands = 0,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
