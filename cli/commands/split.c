#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <tracekit/split.h>

#include "frame/cli.h"
#include "selection/files.h"
#include "selection/selection.h"
#include "split/names.h"

static int64_t every = -1;
static uint64_t max_size;
static int by = -1;
static const char *each;
static bool clip;

/* Else a piece's label is its start. */
static bool has_named_pieces(void)
{
    return by >= 0 || each;
}

static bool name_piece(const cli_piece_names *names, tracekit_splitter *splitter, size_t index,
                       char path[CLI_LONGEST_PATH])
{
    return cli_name_piece(names, index,
                          has_named_pieces() ? tracekit_splitter_label(splitter, index) : "", path);
}

/* Fails early on a mistyped folder. */
static int check_folder(const char *prefix)
{
    char path[CLI_LONGEST_PATH];
    snprintf(path, sizeof path, "%s0", prefix);
    const char *folder = dirname(path);
    if (access(folder, W_OK | X_OK) == 0)
        return CLI_DONE;
    return cli_error(CLI_TROUBLE, "cannot write pieces in %s: %s", folder, strerror(errno));
}

static int check_names(const cli_piece_names *names, tracekit_splitter *splitter)
{
    for (size_t index = 0; index < tracekit_splitter_count(splitter); index++) {
        char path[CLI_LONGEST_PATH];
        if (!name_piece(names, splitter, index, path))
            return cli_usage_error("the prefix is too long");
        if (cli_is_input(path))
            return cli_usage_error("the piece %s would replace the input: choose another prefix",
                                   path);
    }
    return CLI_DONE;
}

static void describe_piece(tracekit_splitter *splitter, size_t index, const char *path)
{
    char end[64] = "the end";
    if (!has_named_pieces() && index + 1 < tracekit_splitter_count(splitter))
        snprintf(end, sizeof end, "%s", tracekit_splitter_label(splitter, index + 1));
    const char *label = tracekit_splitter_label(splitter, index);
    if (!has_named_pieces())
        cli_note("%s%s: %s to %s", path, cli_file_size(path), label, end);
    else
        cli_note("%s%s: %s", path, cli_file_size(path), label);
}

static int write_piece(const cli_piece_names *names, tracekit_splitter *splitter, size_t index)
{
    static char path[CLI_LONGEST_PATH];
    name_piece(names, splitter, index, path);
    cli_settings.output = path;
    tracekit_source *piece = tracekit_splitter_next(splitter);
    int status = cli_write(piece, NULL);
    tracekit_source_free(piece);
    cli_settings.level = 0; /* so that its warning is given once */
    if (status == CLI_DONE)
        describe_piece(splitter, index, path);
    return status;
}

static int write_pieces(cli_piece_names *names, tracekit_splitter *splitter)
{
    size_t count = tracekit_splitter_count(splitter);
    if (count == 0)
        return cli_report(tracekit_splitter_status(splitter), tracekit_splitter_message(splitter));
    cli_complete_names(names, count);
    int status = check_names(names, splitter);
    for (size_t index = 0; status == CLI_DONE && index < count; index++) {
        status = write_piece(names, splitter, index);
        if (status != CLI_DONE && index > 0)
            cli_error(status, "only the first %zu of %zu pieces could be written", index, count);
    }
    if (status != CLI_DONE)
        return status;

    char path[CLI_LONGEST_PATH];
    if (!has_named_pieces() && name_piece(names, splitter, count, path) && access(path, F_OK) == 0)
        cli_warn("%s was there before, and is not a piece of this split", path);
    cli_note("wrote %zu piece%s", count, count == 1 ? "" : "s");
    return CLI_DONE;
}

static int check_usage(void)
{
    if ((every >= 0) + (max_size > 0) + (by >= 0) + (each != NULL) != 1)
        return cli_usage_error("give one of --every, --max-size, --by and --each");
    if (every == 0)
        return cli_usage_error("--every needs a time above 0");
    if (clip && by >= 0)
        return cli_usage_error("--clip goes with --every, --max-size or --each");
    if (cli_is_standard_stream(cli_settings.output))
        return cli_usage_error("the pieces are files: give the start of their names with -o");
    return check_folder(cli_settings.output);
}

static tracekit_splitter *split(tracekit_source *input)
{
    if (by >= 0)
        return tracekit_split_by(input, by ? TRACEKIT_PROPERTY_THREAD : TRACEKIT_PROPERTY_PROCESS);
    if (each)
        return tracekit_split_each(input, each, cli_pattern_syntax());
    if (max_size)
        return tracekit_split_to_size(input, max_size, cli_settings.format);
    return tracekit_split_every(input, every);
}

static int run(int count, char **operands)
{
    int status = check_usage();
    if (status != CLI_DONE)
        return status;
    cli_piece_names names = cli_parse_prefix(cli_settings.output);
    tracekit_source *input;
    if ((status = cli_read_as_one(CLI_OPERANDS(count, operands), &input)) != CLI_DONE)
        return status;
    if (!cli_settings.format)
        cli_settings.format = tracekit_format_for_writing(tracekit_source_format(input));
    if ((status = cli_select(&input, false, true)) != CLI_DONE)
        return status;
    tracekit_splitter *splitter = split(input);
    tracekit_splitter_set_clip(splitter, clip);
    status = write_pieces(&names, splitter);
    tracekit_splitter_free(splitter);
    return status;
}

static const cli_option options[] = {
    {.name = "every",
     .value = "TIME",
     .help = "cut every TIME, such as 10s, from the first event on",
     .take = cli_take_duration,
     .target = &every},
    {.name = "max-size",
     .value = "SIZE",
     .help = "cut in time, so that no piece is over SIZE before compression",
     .take = cli_take_size,
     .target = &max_size},
    {.name = "by",
     .value = "WHAT",
     .choices = "process|thread",
     .help = "what gets a piece of its own",
     .take = cli_take_choice,
     .target = &by},
    {.name = "each",
     .value = "GLOB",
     .help = "write a piece for each span of this name, with what happens during it and the GPU "
             "work that is launched then",
     .take = cli_take_text,
     .target = &each},
    {.name = "clip",
     .help = "cut spans to each piece's time, where they would be repeated whole",
     .take = cli_take_flag,
     .target = &clip},
    {0},
};

static const cli_option prefix_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "PREFIX",
     .help = "write PREFIX-001.json and so on, in the input's format; with part.fxt.gz as PREFIX, "
             "part-001.fxt.gz",
     .take = cli_take_text,
     .target = &cli_settings.output},
    {0},
};

static const cli_group group = {"Splitting", options};
static const cli_group prefix_group = {"Output", prefix_options};

const cli_command cli_split_command = {
    .name = "split",
    .topic = CLI_TOPIC_CHANGE,
    .summary = "cut a trace into pieces that each open by themselves",
    .usage = "IN... -o PREFIX --every TIME\n"
             "IN... -o PREFIX --max-size SIZE\n"
             "IN... -o PREFIX --by process|thread\n"
             "IN... -o PREFIX --each GLOB",
    .description = "Cuts a trace into valid pieces. Each has the spans that reach into it with "
                   "both their halves, the names of its threads, and each counter's value at its "
                   "start. Only arrows that lead from one piece to another are left "
                   "out.\n" CLI_MERGED_INPUTS_HELP,
    .examples = "# Pieces that any viewer opens:\n"
                "tracekit split huge.json.gz --max-size 200M -o part.json.gz\n"
                "tracekit split soak.fxt --every 1min -o minute\n"
                "tracekit split job.json --by process -o rank\n"
                "tracekit split rank0.json --each 'ProfilerStep#*' -o step\n",
    .groups = {&group, &prefix_group, &cli_output_group, &cli_selection_group, &cli_reading_group,
               &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
