#include "frame/cli.h"

static int run(int count, char **operands)
{
    if (count == 2 && cli_settings.output)
        return cli_usage_error("the output is named twice: %s and %s", operands[1],
                               cli_settings.output);
    if (count == 2)
        cli_settings.output = operands[1];
    tracekit_source *source = cli_read_in_order(operands[0]);
    int status = cli_write(source, NULL);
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
        "'-' is standard input or output.",
    .examples = "tracekit convert trace.json trace.fxt\n"
                "tracekit convert trace.fxt trace.json.gz\n"
                "tracekit convert trace.json trace.pftrace\n"
                "# Stream from a producer that is still running:\n"
                "./game | tracekit convert --keep-order - -o game.fxt\n"
                "# One event a line, for jq:\n"
                "tracekit convert trace.fxt --format jsonl | jq .name\n",
    .groups = {&cli_output_group, &cli_reading_group, &cli_keep_order_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = 2,
    .run = run,
};
