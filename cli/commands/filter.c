#include <inttypes.h>

#include "frame/cli.h"
#include "redaction/redaction.h"
#include "selection/files.h"
#include "selection/selection.h"

static int run(int count, char **operands)
{
    tracekit_selection *selection;
    int status = cli_make_selection(&selection);
    if (status != CLI_DONE)
        return status;
    tracekit_source *input;
    status = cli_read_as_one(CLI_OPERANDS(count, operands), &input);
    tracekit_source *filter = tracekit_filter(input, selection);
    tracekit_selection_free(selection);
    tracekit_source *result = filter;
    if (status == CLI_DONE)
        status = cli_redact(&result);
    if (status == CLI_DONE)
        status = cli_write(result, NULL);
    if (status == CLI_DONE)
        cli_note("kept %" PRIu64 " of %" PRIu64 " events%s", tracekit_filter_kept(filter),
                 tracekit_filter_total(filter), cli_file_size(cli_settings.output));
    tracekit_source_free(result);
    return status;
}

static const cli_option order_options[] = {
    {.name = "keep-order",
     .help = "do not sort by time; a selection that must look ahead reads a file again, and may "
             "use temporary files",
     .take = cli_take_flag,
     .target = &cli_settings.keep_order},
    {0},
};

static const cli_group order_group = {"Reading", order_options};

const cli_command cli_filter_command = {
    .name = "filter",
    .topic = CLI_TOPIC_CHANGE,
    .summary = "keep part of a trace: by category, thread, time, length and more",
    .usage = "IN... [-o OUT]",
    .description =
        "Keeps the selected events as a valid trace: an end goes with its begin, the threads that "
        "remain keep their names, and no arrow points at a removed slice. A window keeps the spans "
        "that reach into it, and each counter's last value before it.\n"
        "Globs match the whole value. The values of one option are alternatives, different "
        "options must all hold, and exclusions win. 'tracekit info' shows what there is to "
        "choose.\n" CLI_MERGED_INPUTS_HELP,
    .examples = "# Half a second, from two seconds into the trace:\n"
                "tracekit filter big.json.gz --start +2s --duration 500ms -o part.json\n"
                "# Only the long spans, without their arguments:\n"
                "tracekit filter big.json --min-duration 50us --drop-args -o small.fxt\n"
                "tracekit filter big.json --category 'gpu*,cc' --or --thread Main -o ui.json\n"
                "# All that happens in the slow frames:\n"
                "tracekit filter game.fxt --during Frame --during-min 16ms -o slow.fxt\n"
                "# For a bug report:\n"
                "tracekit filter page.json --redact paths,urls --redact alice -o share.json\n",
    .groups = {&cli_selection_group, &cli_trimming_group, &cli_redaction_group, &cli_output_group,
               &cli_reading_group, &order_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
