#include <inttypes.h>
#include <stdio.h>

#include <tracekit/repair.h>
#include <tracekit/validate.h>

#include "check/rule_lists.h"
#include "frame/cli.h"
#include "selection/selection.h"

static cli_list ignored;

static const cli_option options[] = {
    {"ignore", .value = "RULE", .help = "do not fix these rules (may repeat, or list with commas)",
     .take = cli_take_list, .target = &ignored},
    {0},
};

static const cli_group group = {"Repairing", options};

/* Lists the changes with their rules, which is what --ignore takes. */
static void show_notice(void *changed, const tracekit_notice *notice)
{
    tracekit_level level = tracekit_notice_level(notice);
    bool has_rule = tracekit_rule_find(tracekit_notice_rule(notice));
    *(bool *)changed |= has_rule && level != TRACEKIT_NOTICE_DETAIL;
    if (level != TRACEKIT_NOTICE_INFO || !has_rule) {
        cli_show_notice(NULL, notice);
        return;
    }
    char times[48] = "";
    if (tracekit_notice_count(notice) > 1)
        snprintf(times, sizeof times, " (%" PRIu64 " times)", tracekit_notice_count(notice));
    cli_note("%s%s [%s]", tracekit_notice_message(notice), times, tracekit_notice_rule(notice));
}

static int ignore_rule(void *repair, const char *rule)
{
    tracekit_repair_ignore(repair, rule);
    return cli_report_source(repair);
}

static int run(int count, char **operands)
{
    bool changed = false;
    tracekit_options_set_notice_handler(cli_options(), show_notice, &changed);
    tracekit_format format = cli_settings.format;
    if (!format && !cli_is_standard_stream(cli_settings.output))
        format = tracekit_format_of_name(cli_settings.output);
    tracekit_source *input;
    int status = cli_read_selection(CLI_OPERANDS(count, operands), false, &input);
    if (status != CLI_DONE)
        return status;
    tracekit_source *repair = tracekit_repair(input, format);
    status = cli_for_each_rule(&ignored, ignore_rule, repair);
    if (status == CLI_DONE)
        status = cli_write(repair, NULL);
    if (status == CLI_DONE && cli_has_selection())
        cli_note("kept %" PRIu64 " of %" PRIu64 " events%s; the others were not checked",
                 tracekit_filter_kept(input), tracekit_filter_total(input),
                 changed ? "" : ", which needed no repair");
    else if (status == CLI_DONE && !changed)
        cli_note("%s: nothing to repair; it was only sorted and written",
                 count > 1 ? "merged trace" : cli_input_name(operands[0]));
    tracekit_source_free(repair);
    return status;
}

const cli_command cli_repair_command = {
    .name = "repair",
    .topic = CLI_TOPIC_CHANGE,
    .summary = "fix a trace so that viewers show all of it",
    .usage = "IN... [-o OUT]",
    .description =
        "Writes a trace that passes 'tracekit validate --strict' and that Perfetto loads without "
        "an import error, and lists what it changed. It closes open spans, drops stray ends and "
        "flows that lead nowhere, moves overlaps to lanes, renumbers ids that viewers fuse, and "
        "more: 'tracekit validate --list-rules' gives each rule's fix. A selection comes first, so "
        "it goes by the input's times and ids.\n" CLI_MERGED_INPUTS_HELP,
    .examples = "tracekit repair crashed.json -o fixed.json.gz\n"
                "# Leave open spans open, and times as they are:\n"
                "tracekit repair run.json --ignore span-unclosed,negative-time -o run.fxt\n",
    .groups = {&group, &cli_output_group, &cli_selection_group, &cli_trimming_group,
               &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
