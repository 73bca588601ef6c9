#include "report/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <tracekit/report_file.h>
#include <tracekit/writer.h>

#include "frame/cli.h"
#include "frame/signals.h"
#include "selection/files.h"

enum {
    NOT_GIVEN = -1
};

/* In the order of tracekit_layout_format. */
static const struct {
    const char *name;
    const char *suffix;
} formats[] = {{"text", ".txt"},    {"json", ".json"},   {"csv", ".csv"},   {"folded", ".folded"},
               {"markdown", ".md"}, {"sarif", ".sarif"}, {"junit", ".xml"}, {"github", NULL},
               {"jsonl", ".jsonl"}, {"svg", ".svg"}};

enum {
    FORMAT_COUNT = sizeof formats / sizeof *formats
};

static int format = NOT_GIVEN;
static int top = NOT_GIVEN;
static int width = NOT_GIVEN;
static tracekit_layout *layout;
static tracekit_report_file *file; /* NULL for standard output */
static int standard_output_error;

static const cli_option output_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write the report to FILE, in the format of its name, such as .json (default: "
             "standard output, as text)",
     .take = cli_take_text,
     .target = &cli_settings.output},
    {0},
};

static const cli_option table_options[] = {
    {.name = "top",
     .value = "N",
     .help = "show the first N rows of each table; 0 shows all",
     .take = cli_take_count,
     .target = &top},
    {.name = "width",
     .value = "N",
     .help = "fit text to N columns, not to the terminal; 0 cuts nothing",
     .take = cli_take_count,
     .target = &width},
    {0},
};

const cli_group cli_report_output_group = {"Report", output_options};
const cli_group cli_table_group = {"Report", table_options};

const char *cli_take_report_format(const cli_option *option, const char *text)
{
    (void)option;
    for (int at = 0; at < FORMAT_COUNT; at++) {
        if (strcmp(text, formats[at].name) == 0)
            format = at;
    }
    return NULL;
}

static int format_of_name(const char *path)
{
    size_t size = strlen(path);
    if (tracekit_compression_of_name(path) > TRACEKIT_COMPRESSION_NONE)
        size = (size_t)(strrchr(path, '.') - path);
    for (int at = 0; at < FORMAT_COUNT; at++) {
        const char *suffix = formats[at].suffix;
        if (suffix && size > strlen(suffix) &&
            strncasecmp(path + size - strlen(suffix), suffix, strlen(suffix)) == 0)
            return at;
    }
    return TRACEKIT_LAYOUT_TEXT;
}

static void remove_partial(const void *unfinished)
{
    tracekit_report_file_remove_partial(unfinished);
}

static int open_file(const char *path, char **operands)
{
    for (; *operands; operands++) {
        if (cli_is_same_file(*operands, path))
            return cli_usage_error("%s is both an input and the output; write to another file",
                                   path);
    }
    file = tracekit_report_file_open(path);
    cli_on_signal(remove_partial, file);
    cli_restrict_to_inputs(file);
    return cli_report(tracekit_report_file_status(file), tracekit_report_file_message(file));
}

int cli_run_report(const char *choices, int (*report)(int count, char **operands), int count,
                   char **operands)
{
    const char *path = cli_is_standard_stream(cli_settings.output) ? NULL : cli_settings.output;
    if (format == NOT_GIVEN)
        format = path ? format_of_name(path) : TRACEKIT_LAYOUT_TEXT;
    if (cli_find_choice(choices, formats[format].name) < 0)
        return cli_usage_error(
            "the name %s asks for %s, which this report lacks; give another, or --format", path,
            formats[format].name);
    layout = tracekit_layout_new();
    int status = layout ? CLI_DONE : cli_report(TRACEKIT_ERROR_MEMORY, NULL);
    if (status == CLI_DONE && path)
        status = open_file(path, operands);
    if (status == CLI_DONE)
        status = report(count, operands);
    tracekit_report_file_remove_partial(file);
    cli_on_signal(NULL, NULL);
    cli_restrict_to_inputs(NULL);
    tracekit_report_file_free(file);
    tracekit_layout_free(layout);
    return status;
}

tracekit_layout_format cli_layout_format(void)
{
    return (tracekit_layout_format)format;
}

bool cli_layout_shows_stacks(void)
{
    return format == TRACEKIT_LAYOUT_FOLDED || format == TRACEKIT_LAYOUT_SVG;
}

bool cli_report_is_on_terminal(void)
{
    return !file && cli_terminal_width(stdout);
}

static bool locale_is_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t at = 0; at < sizeof variables / sizeof *variables; at++) {
        const char *value = getenv(variables[at]);
        if (!value || !*value)
            continue;
        const char *charset = strchr(value, '.') ? strchr(value, '.') + 1 : value;
        return strncasecmp(charset, "UTF-8", 5) == 0 || strncasecmp(charset, "utf8", 4) == 0;
    }
    return false;
}

const tracekit_layout *cli_layout(size_t default_rows)
{
    unsigned columns = file ? 0 : cli_terminal_width(stdout);
    bool for_people = format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN;
    tracekit_layout_set_format(layout, cli_layout_format());
    tracekit_layout_set_top(layout, top != NOT_GIVEN ? (size_t)top : for_people ? default_rows : 0);
    tracekit_layout_set_width(layout, width != NOT_GIVEN ? (size_t)width : columns);
    tracekit_layout_set_bars(layout, columns != 0);
    tracekit_layout_set_color(layout, !file && cli_wants_color(stdout));
    tracekit_layout_set_unicode(layout, columns != 0 && locale_is_utf8());
    return layout;
}

bool cli_write_report(void *context, const void *data, size_t size)
{
    (void)context;
    cli_stop_progress();
    if (file)
        return tracekit_to_report_file(file, data, size);
    if (tracekit_to_stream(stdout, data, size))
        return true;
    standard_output_error = errno;
    clearerr(stdout); /* cli_finish_report reports it, so main() must not */
    return false;
}

int cli_finish_report(tracekit_status written, const char *message)
{
    if (standard_output_error)
        return cli_error(CLI_TROUBLE, "cannot write standard output: %s",
                         strerror(standard_output_error));
    if (file && written == TRACEKIT_OK)
        tracekit_report_file_close(file);
    if (file && tracekit_report_file_status(file) != TRACEKIT_OK)
        return cli_report(tracekit_report_file_status(file), tracekit_report_file_message(file));
    return cli_report(written, message);
}
