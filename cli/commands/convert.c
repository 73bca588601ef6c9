#include "frame/cli.h"
#include "selection/selection.h"

static int run(int count, char **operands)
{
    static const char several[] = "to join several traces, use 'tracekit merge'";
    if (count > 2)
        return cli_usage_error("unexpected operand '%s'; %s", operands[2], several);
    if (count == 2 && cli_settings.output)
        return cli_usage_error("the output is named twice: %s and %s; %s", operands[1],
                               cli_settings.output, several);
    if (count == 2)
        cli_settings.output = operands[1];
    tracekit_source *source;
    int status = cli_read_selection(CLI_OPERANDS(1, operands), false, &source);
    if (status != CLI_DONE)
        return status;
    source = cli_settings.keep_order ? source : tracekit_sort(source);
    status = cli_write(source, NULL);
    tracekit_source_free(source);
    return status;
}

const cli_command cli_convert_command = {
    .name = "convert",
    .topic = CLI_TOPIC_CHANGE,
    .summary = "convert between Chrome JSON, FXT and protobuf, without loss",
    .usage = "IN OUT\n"
             "IN [-o OUT]",
    .description =
        "Converts a trace between Chrome JSON, FXT and Perfetto's protobuf without loss, and "
        "sorts it by time. The input's format and compression are found by content, and what "
        "producers commonly get wrong is corrected. The output's name chooses its format. "
        "'-' is standard input or output.\n"
        "IN may be a folder or @LIST, whose traces are merged. A second operand is always OUT.",
    .examples = "tracekit convert trace.json trace.fxt\n"
                "tracekit convert trace.fxt trace.json.gz\n"
                "tracekit convert trace.json trace.pftrace\n"
                "# Stream from a producer that is still running:\n"
                "./game | tracekit convert --keep-order - -o game.fxt\n"
                "# One event a line, for jq:\n"
                "tracekit convert trace.fxt --format jsonl | jq .name\n",
    .groups = {&cli_output_group, &cli_selection_group, &cli_trimming_group, &cli_reading_group,
               &cli_keep_order_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
