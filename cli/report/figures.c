#include "report/figures.h"

#include <string.h>

#include "frame/cli.h"
#include "selection/selection.h"

enum {
    NOT_GIVEN = -1
};

static cli_list keys;
static int order = NOT_GIVEN;
static cli_list fold_rules;
static bool demangles;

static const cli_option options[] = {
    {.name = "by",
     .value = "KEY",
     .help = "group spans by name (the default), category, thread, process, thread-name, "
             "process-name, file, file-name, rank or arg:KEY; may be repeated",
     .take = cli_take_list,
     .target = &keys},
    {.name = "sort",
     .value = "METRIC",
     .choices = CLI_METRICS,
     .help = "the figure that orders the groups",
     .take = cli_take_choice,
     .target = &order},
    {0},
};

static const cli_option folding_options[] = {
    {.name = "fold",
     .value = "RULE",
     .help = "join names that differ only in their numbers, addresses or templates, or with "
             "REGEX=TEXT in what matches; may be repeated",
     .take = cli_take_list,
     .target = &fold_rules},
    {.name = "demangle",
     .help = "show C++ symbols as their source spells them",
     .take = cli_take_flag,
     .target = &demangles},
    {0},
};

const cli_group cli_figures_group = {"Report", options};
const cli_group cli_folding_group = {"Report", folding_options};

void cli_fold_spans(tracekit_spans *spans)
{
    tracekit_spans_set_demangle(spans, demangles);
    for (size_t at = 0; at < fold_rules.count; at++)
        tracekit_spans_fold(spans, fold_rules.items[at]);
}

tracekit_profile *cli_read_profile(tracekit_source *source)
{
    tracekit_profile *profile = tracekit_profile_read(source);
    for (size_t at = 0; at < fold_rules.count; at++)
        tracekit_profile_fold(profile, fold_rules.items[at]);
    return profile;
}

int cli_refuse_grouping(const char *report, unsigned allowed)
{
    const char *option = keys.count                                        ? "--by"
                         : demangles                                       ? "--demangle"
                         : order != NOT_GIVEN && !(allowed & CLI_CAN_SORT) ? "--sort"
                         : fold_rules.count && !(allowed & CLI_CAN_FOLD)   ? "--fold"
                                                                           : NULL;
    return option ? cli_usage_error("%s does not apply to %s", option, report) : CLI_DONE;
}

bool cli_sort_metric(tracekit_metric *metric)
{
    if (order != NOT_GIVEN)
        *metric = (tracekit_metric)order;
    return order != NOT_GIVEN;
}

tracekit_stats *cli_new_stats(bool across_runs)
{
    tracekit_stats *stats = tracekit_stats_new();
    for (size_t at = 0; at < keys.count; at++) {
        const char *key = keys.items[at];
        if (across_runs && strcmp(key, "thread") == 0)
            key = "thread-name";
        else if (across_runs && strcmp(key, "process") == 0)
            key = "process-name";
        else if (across_runs && strcmp(key, "file") == 0)
            key = "file-name";
        tracekit_stats_group_by(stats, key);
    }
    tracekit_stats_set_demangle(stats, demangles);
    for (size_t at = 0; at < fold_rules.count; at++)
        tracekit_stats_fold(stats, fold_rules.items[at]);
    return stats;
}

int cli_read_selected(const char *operand, bool must_match, tracekit_source **source)
{
    *source = cli_read(operand);
    return cli_select(source, true, must_match);
}

int cli_add_to_stats(tracekit_stats *stats, const char *operand, bool must_match)
{
    if (tracekit_stats_status(stats) == TRACEKIT_ERROR_USAGE)
        return cli_usage_error("%s", tracekit_stats_message(stats));
    tracekit_source *source;
    int status = cli_read_selected(operand, must_match, &source);
    if (status != CLI_DONE)
        return status;
    tracekit_status added = tracekit_stats_add(stats, source);
    return cli_report(added, tracekit_stats_message(stats));
}
