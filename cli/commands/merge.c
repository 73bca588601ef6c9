#include <stdlib.h>
#include <string.h>

#include <tracekit/merge.h>

#include "frame/cli.h"
#include "selection/selection.h"

static struct {
    tracekit_align align;
    const char *marker;
    cli_list shifts;
    cli_list labels;
    bool keep_ids;
} asked;

static const char *take_align(const cli_option *option, const char *text)
{
    (void)option;
    static const char marker[] = "marker=";
    static const tracekit_align ways[] = {TRACEKIT_ALIGN_AUTO, TRACEKIT_ALIGN_NONE,
                                          TRACEKIT_ALIGN_START, TRACEKIT_ALIGN_SYNC};
    int way = cli_find_choice("auto|none|start|sync", text);
    if (way >= 0) {
        asked.align = ways[way];
    } else if (strncmp(text, marker, strlen(marker)) == 0 && text[strlen(marker)]) {
        asked.align = TRACEKIT_ALIGN_MARKER;
        asked.marker = text + strlen(marker);
    } else {
        return "choose auto, none, start, marker=NAME or sync";
    }
    return NULL;
}

/* Splits "N=VALUE" into the index of input N and the value. NULL if it has another form. */
static const char *for_input(const char *text, size_t *index)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits] != '=')
        return NULL;
    *index = strtoul(text, NULL, 10) - 1;
    return text + digits + 1;
}

static const char *parse_shift(const char *text, size_t *index, int64_t *shift)
{
    const char *duration = for_input(text, index);
    if (!duration || *index == SIZE_MAX)
        return "give an input's number, from 1, and a duration, such as 2=-1.5ms";
    return cli_parse_duration(duration, shift);
}

static const char *take_shift(const cli_option *option, const char *text)
{
    size_t index;
    int64_t shift;
    const char *fault = parse_shift(text, &index, &shift);
    return fault ? fault : cli_take_list(option, text);
}

static const char *take_label(const cli_option *option, const char *text)
{
    size_t index;
    if (for_input(text, &index) && index == SIZE_MAX)
        return "inputs are numbered from 1";
    return cli_take_list(option, text);
}

static void configure(tracekit_merger *merger)
{
    tracekit_merger_set_align(merger, asked.align, asked.marker);
    tracekit_merger_set_keep_ids(merger, asked.keep_ids);
    size_t index;
    for (size_t at = 0; at < asked.shifts.count; at++) {
        int64_t shift;
        if (!parse_shift(asked.shifts.items[at], &index, &shift))
            tracekit_merger_set_shift(merger, index, shift);
    }
    size_t unnumbered = 0;
    for (size_t at = 0; at < asked.labels.count; at++) {
        const char *label = for_input(asked.labels.items[at], &index);
        if (label)
            tracekit_merger_set_label(merger, index, label);
        else
            tracekit_merger_set_label(merger, unnumbered++, asked.labels.items[at]);
    }
}

static int run(int count, char **operands)
{
    tracekit_merger *merger = tracekit_merger_new(cli_options());
    configure(merger);
    int status = cli_add_to_merger(merger, CLI_OPERANDS(count, operands));
    if (status != CLI_DONE) {
        tracekit_merger_free(merger);
        return status;
    }
    tracekit_source *merged = tracekit_merge(merger);
    if ((status = cli_select(&merged, false, true)) == CLI_DONE)
        status = cli_write(merged, "merged.fxt");
    tracekit_source_free(merged);
    return status;
}

static const cli_option options[] = {
    {.name = "align",
     .value = "HOW",
     .help =
         "auto (by the wall-clock bases that inputs declare; the default), none, start, "
         "marker=NAME (by each input's first event of that name) or sync (by clock-sync events)",
     .take = take_align},
    {.name = "shift",
     .value = "N=DURATION",
     .help = "move input N, counted from 1, after the alignment",
     .take = take_shift,
     .target = &asked.shifts},
    {.name = "label",
     .value = "[N=]TEXT",
     .help = "label the processes of input N, or of each input in turn (default: the rank, else "
             "the path)",
     .take = take_label,
     .target = &asked.labels},
    {.name = "keep-ids",
     .help = "the inputs are parts of one run: let their processes and flows join",
     .take = cli_take_flag,
     .target = &asked.keep_ids},
    {0},
};

static const cli_group merging_group = {"Merging", options};

const cli_command cli_merge_command = {
    .name = "merge",
    .topic = CLI_TOPIC_CHANGE,
    .summary = "put several traces on one timeline",
    .usage = "IN... [-o OUT]",
    .description =
        "Merges traces of any formats into one, in time order. It aligns their clocks, "
        "keeps their ids apart, and labels each process with its source.\n"
        "IN is a file, a folder to search for traces, or @LIST for a file that names "
        "inputs, one a line. A selection goes by the times, ids and names of the merged trace.",
    .examples = "tracekit merge traces/ -o job.fxt.gz\n"
                "# Two runs side by side, from their first step:\n"
                "tracekit merge a.json b.json --align marker=step -o both.fxt\n"
                "# The second machine's clock is 1.5 ms ahead:\n"
                "tracekit merge client.json server.json --shift 2=-1.5ms -o both.json\n",
    .groups = {&merging_group, &cli_output_group, &cli_selection_group, &cli_trimming_group,
               &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
