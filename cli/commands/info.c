#include <tracekit/info.h>

#include "frame/cli.h"
#include "report/page.h"
#include "selection/selection.h"

enum {
    USUAL_ROWS = 8
};

static const char formats[] = "text|json";

static bool brief;

static int report(int count, char **operands)
{
    tracekit_source *source;
    int status = cli_read_selection(CLI_OPERANDS(count, operands), false, &source);
    if (status != CLI_DONE)
        return status;
    const tracekit_layout *layout = cli_layout(USUAL_ROWS);
    tracekit_info *info = (brief ? tracekit_info_read_brief : tracekit_info_read)(source);
    tracekit_status written = tracekit_info_write(info, layout, cli_write_report, NULL);
    status = cli_finish_report(written, tracekit_info_message(info));
    tracekit_info_free(info);
    return status;
}

static int run(int count, char **operands)
{
    return cli_run_report(formats, report, count, operands);
}

static const cli_option options[] = {
    CLI_REPORT_FORMAT(formats),
    {.name = "brief",
     .help = "show only the size, the times and the density, which the index of sorted FXT tells "
             "at once",
     .take = cli_take_flag,
     .target = &brief},
    {0},
};

static const cli_group group = {"Report", options};

const cli_command cli_info_command = {
    .name = "info",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "say what a trace is, and how to make it smaller",
    .usage = "IN...",
    .description = "Shows a trace's format, producer and time range; the processes, threads, "
                   "categories and names that take the most bytes; its density over time; and the "
                   "options of 'tracekit filter' that would shrink it most. Times, ids and names "
                   "are shown as 'tracekit filter' takes them. With a selection, it describes what "
                   "that command would write.\n" CLI_MERGED_INPUTS_HELP,
    .examples = "tracekit info trace.json.gz\n"
                "# Every thread, category and name:\n"
                "tracekit info trace.fxt --top 0\n"
                "# A closer look at five seconds:\n"
                "tracekit info trace.fxt --start 110s --duration 5s\n"
                "tracekit info trace.fxt --format json | jq -r .time.start\n",
    .groups = {&group, &cli_report_output_group, &cli_table_group, &cli_selection_group,
               &cli_trimming_group, &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
