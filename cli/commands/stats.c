#include <tracekit/profile.h>
#include <tracekit/stats.h>
#include <tracekit/tasks.h>

#include "frame/cli.h"
#include "report/figures.h"
#include "report/gpu.h"
#include "report/page.h"
#include "selection/selection.h"

static const char formats[] = "text|json|csv|folded|markdown|svg";

static bool samples;
static bool tasks;
static bool gpu;

static int report_groups(int count, char **operands, const tracekit_layout *layout)
{
    tracekit_stats *stats = cli_new_stats(false);
    tracekit_metric order;
    if (cli_sort_metric(&order))
        tracekit_stats_set_sort(stats, order);
    tracekit_stats_set_keep_stacks(stats, cli_layout_shows_stacks());

    cli_inputs inputs;
    int status = cli_list_traces(CLI_OPERANDS(count, operands), &inputs);
    for (size_t at = 0; at < inputs.count && status == CLI_DONE; at++) {
        bool is_last_chance = at + 1 == inputs.count && tracekit_stats_group_count(stats) == 0;
        status = cli_add_to_stats(stats, inputs.items[at].path, is_last_chance);
    }
    cli_free_inputs(&inputs);
    if (status == CLI_DONE) {
        tracekit_status written = tracekit_stats_write(stats, layout, cli_write_report, NULL);
        status = cli_finish_report(written, tracekit_stats_message(stats));
    }
    tracekit_stats_free(stats);
    return status;
}

static int report_samples(tracekit_source *source, const tracekit_layout *layout)
{
    tracekit_profile *profile = cli_read_profile(source);
    tracekit_status written = tracekit_profile_write(profile, layout, cli_write_report, NULL);
    int status = cli_finish_report(written, tracekit_profile_message(profile));
    tracekit_profile_free(profile);
    return status;
}

static int report_tasks(tracekit_source *source, const tracekit_layout *layout)
{
    tracekit_tasks *tree = tracekit_tasks_read(source);
    tracekit_status written = tracekit_tasks_write(tree, layout, cli_write_report, NULL);
    int status = cli_finish_report(written, tracekit_tasks_message(tree));
    tracekit_tasks_free(tree);
    return status;
}

static int report_recording(int count, char **operands, const tracekit_layout *layout)
{
    if (cli_refuse_grouping(samples ? "--samples" : "--tasks", samples ? CLI_CAN_FOLD : 0) !=
        CLI_DONE)
        return CLI_TROUBLE;
    tracekit_source *source;
    int status = cli_read_selection(CLI_OPERANDS(count, operands), true, &source);
    if (status != CLI_DONE)
        return status;
    return (samples ? report_samples : report_tasks)(source, layout);
}

static int report(int count, char **operands)
{
    bool is_piped = cli_layout_format() == TRACEKIT_LAYOUT_TEXT && !cli_report_is_on_terminal();
    const tracekit_layout *layout = cli_layout(is_piped ? 0 : CLI_DEFAULT_GROUPS);
    if (gpu + samples + tasks > 1)
        return cli_usage_error("give only one of --gpu, --samples and --tasks");
    if (gpu)
        return cli_report_gpu(count, operands, layout);
    return (samples || tasks ? report_recording : report_groups)(count, operands, layout);
}

static int run(int count, char **operands)
{
    return cli_run_report(formats, report, count, operands);
}

static const cli_option options[] = {
    CLI_REPORT_FORMAT(formats),
    {.name = "samples",
     .help = "show the sampled profile instead, as a tree, a flame graph or folded stacks",
     .take = cli_take_flag,
     .target = &samples},
    {.name = "tasks",
     .help = "show the tree of tasks of each source event instead, with its critical path",
     .take = cli_take_flag,
     .target = &tasks},
    {.name = "gpu",
     .help = "show GPU time in PyTorch traces instead, by rank, step and operator, and which rank "
             "the others wait for",
     .take = cli_take_flag,
     .target = &gpu},
    {0},
};

static const cli_group group = {"Report", options};

const cli_command cli_stats_command = {
    .name = "stats",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "show where the time goes, by name, category, thread or argument",
    .usage = "IN...",
    .description =
        "Shows for each group of spans its count, total and self time, mean, median, 99th "
        "percentile and longest span, and for each counter its range. Async spans count. A span "
        "inside another of its group adds to the total once. Several traces are summed.\n"
        "The figures are those of what 'tracekit filter --clip' would keep: spans are cut to a "
        "window, and the time of a span that is left out is self time of the one around it.",
    .examples = "tracekit stats trace.json --sort self\n"
                "# The slowest headers of a build with clang -ftime-trace:\n"
                "tracekit stats build/*.cpp.json --name Source --by arg:detail\n"
                "# What each thread did in the second second:\n"
                "tracekit stats trace.fxt --start +1s --duration 1s --by thread --by category\n"
                "tracekit stats trace.fxt -o flames.svg\n",
    .groups = {&cli_figures_group, &cli_folding_group, &group, &cli_report_output_group,
               &cli_table_group, &cli_selection_group, &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
