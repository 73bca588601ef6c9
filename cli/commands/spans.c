#include <tracekit/spans.h>

#include "frame/cli.h"
#include "report/figures.h"
#include "report/page.h"
#include "selection/selection.h"

enum {
    NOT_GIVEN = -1
};

static const char formats[] = "text|csv|jsonl|json";

static cli_list shown_args;
static int order = NOT_GIVEN;

static int add_inputs(tracekit_spans *spans, const cli_inputs *inputs)
{
    int status = CLI_DONE;
    for (size_t at = 0; at < inputs->count && status == CLI_DONE; at++) {
        bool is_last_chance = at + 1 == inputs->count && tracekit_spans_count(spans) == 0;
        tracekit_source *source;
        status = cli_read_selected(inputs->items[at].path, is_last_chance, &source);
        if (status == CLI_DONE) {
            tracekit_status added = tracekit_spans_add(spans, source);
            status = cli_report(added, tracekit_spans_message(spans));
        }
    }
    return status;
}

static int report(int count, char **operands)
{
    tracekit_spans *spans = tracekit_spans_new();
    for (size_t at = 0; at < shown_args.count; at++)
        tracekit_spans_keep_arg(spans, shown_args.items[at]);
    cli_fold_spans(spans);
    if (order != NOT_GIVEN)
        tracekit_spans_set_sort(spans, (tracekit_span_order)order);

    cli_inputs inputs = {0};
    int status = tracekit_spans_status(spans) == TRACEKIT_ERROR_USAGE
                     ? cli_usage_error("%s", tracekit_spans_message(spans))
                     : cli_list_traces(CLI_OPERANDS(count, operands), &inputs);
    if (status == CLI_DONE)
        status = add_inputs(spans, &inputs);
    if (status == CLI_DONE) {
        bool fits_screen = order > TRACEKIT_SPANS_BY_START && cli_report_is_on_terminal();
        const tracekit_layout *layout = cli_layout(fits_screen ? CLI_DEFAULT_GROUPS : 0);
        tracekit_status written = tracekit_spans_write(spans, layout, cli_write_report, NULL);
        status = cli_finish_report(written, tracekit_spans_message(spans));
    }
    cli_free_inputs(&inputs);
    tracekit_spans_free(spans);
    return status;
}

static int run(int count, char **operands)
{
    return cli_run_report(formats, report, count, operands);
}

static const cli_option options[] = {
    {.name = "show-arg",
     .value = "KEY",
     .help = "add a column with this argument, or for '*' one with all of them; may be repeated",
     .take = cli_take_list,
     .target = &shown_args},
    {.name = "sort",
     .value = "FIGURE",
     .choices = "start|duration|self|cpu",
     .help = "what orders the spans (default: start, or with --top duration)",
     .take = cli_take_choice,
     .target = &order},
    CLI_REPORT_FORMAT(formats),
    {0},
};

static const cli_group group = {"Report", options};

const cli_command cli_spans_command = {
    .name = "spans",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "list the spans as a table, with their self time and parents",
    .usage = "IN...",
    .description =
        "Gives a row for each span: its file, process and thread, name and category, start, "
        "duration, self time and CPU time, depth, id and parent. Begins are paired with their "
        "ends, and async spans count. CSV and JSON Lines load into DuckDB, SQLite or pandas as "
        "they are.\n"
        "The spans are those of what 'tracekit filter --clip' would keep, so they add up to the "
        "figures of 'tracekit stats' with the same selection.",
    .examples = "tracekit spans trace.json --top 10\n"
                "# The slowest instantiations of a build with clang -ftime-trace:\n"
                "tracekit spans build --name 'Instantiate*' --show-arg detail --top 20\n"
                "tracekit spans ranks --fold numbers -o spans.csv.zst\n",
    .groups = {&group, &cli_folding_group, &cli_report_output_group, &cli_table_group,
               &cli_selection_group, &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
