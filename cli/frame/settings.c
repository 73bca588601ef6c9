#define _GNU_SOURCE /* sched_getaffinity */

#include "frame/settings.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "frame/messages.h"
#include "frame/notices.h"
#include "frame/progress.h"
#include "frame/values.h"

cli_shared_settings cli_settings;

static tracekit_options *options;

/* These come from the library's table of formats. */
static char format_choices[512];
static char format_help[2 * CLI_LONGEST_CHOICE_LIST];
static char output_help[2 * CLI_LONGEST_CHOICE_LIST];
char cli_output_suffixes[CLI_LONGEST_CHOICE_LIST];

static void add_choice(char *choices, size_t room, const char *name, const char *suffix)
{
    size_t size = strlen(choices);
    snprintf(choices + size, room - size, "%s%s%s", size ? "|" : "", name, suffix);
}

void cli_list_formats(void)
{
    char names[CLI_LONGEST_CHOICE_LIST] = "";
    char suffixes[CLI_LONGEST_CHOICE_LIST] = "";
    for (tracekit_format format = 1; tracekit_format_name(format); format++) {
        if (tracekit_format_for_writing(format) != format)
            continue;
        const char *name = tracekit_format_name(format);
        add_choice(names, sizeof names, name, "");
        add_choice(format_choices, sizeof format_choices, name, "");
        add_choice(format_choices, sizeof format_choices, name, ".gz");
        add_choice(format_choices, sizeof format_choices, name, ".zst");
        if (cli_find_choice(suffixes, tracekit_format_suffix(format)) < 0)
            add_choice(suffixes, sizeof suffixes, tracekit_format_suffix(format), "");
    }
    char list[CLI_LONGEST_CHOICE_LIST];
    cli_list_choices(names, list);
    cli_list_choices(suffixes, cli_output_suffixes);
    snprintf(format_help, sizeof format_help,
             "write %s whatever the name; add .gz or .zst to compress", list);
    snprintf(output_help, sizeof output_help,
             "write to FILE, in the format of its name: %s, each also with .gz or .zst (default: "
             "standard output, in the input's format)",
             cli_output_suffixes);
}

static const char *take_format(const cli_option *option, const char *text)
{
    (void)option;
    char name[CLI_LONGEST_CHOICE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "."), text);
    cli_settings.format = 1;
    while (strcmp(name, tracekit_format_name(cli_settings.format)) != 0)
        cli_settings.format++;
    cli_settings.compression = tracekit_compression_of_name(text);
    return NULL;
}

static const char *take_level(const cli_option *option, const char *text)
{
    int *level = option->target;
    if (cli_parse_count(text, level) || *level < 1 || *level > 19)
        return "give 1 to 9 for gzip, or 1 to 19 for zstd";
    return NULL;
}

static const cli_option output_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = output_help,
     .take = cli_take_text,
     .target = &cli_settings.output},
    {.name = "format",
     .letter = 'f',
     .value = "FORMAT",
     .choices = format_choices,
     .help = format_help,
     .help_has_choices = true,
     .take = take_format},
    {.name = "level",
     .value = "N",
     .help = "compress at level N: 1 to 9 for gzip (default 6), 1 to 19 for zstd (default 3)",
     .take = take_level,
     .target = &cli_settings.level},
    {.name = "plain",
     .help = "write FXT or protobuf for viewers only, without what makes it lossless",
     .take = cli_take_flag,
     .target = &cli_settings.plain},
    {0},
};

static const cli_option reading_options[] = {
    {.name = "strict",
     .help = "fail on an input that needs recovery",
     .take = cli_take_flag,
     .target = &cli_settings.strict},
    {.name = "max-event-size",
     .value = "SIZE",
     .help = "refuse a larger event (default 64M)",
     .take = cli_take_size,
     .target = &cli_settings.max_event_size},
    {.name = "time-unit",
     .value = "UNIT",
     .choices = "us|ns|ms|s", /* in the order of tracekit_time_unit */
     .help = "the unit of the times in JSON input (default: us)",
     .take = cli_take_choice,
     .target = &cli_settings.time_unit},
    {.name = "builds",
     .value = "WHICH",
     .choices = "last|all", /* in the order of tracekit_builds */
     .help = "the builds to read from a Ninja log (default: last)",
     .take = cli_take_choice,
     .target = &cli_settings.builds},
    {0},
};

static const cli_option keep_order_options[] = {
    {.name = "keep-order",
     .help = "do not sort by time: one pass and no temporary files, but viewers may show less",
     .take = cli_take_flag,
     .target = &cli_settings.keep_order},
    {0},
};

static const cli_option sorting_options[] = {
    {.name = "memory",
     .value = "SIZE",
     .help = "sort within SIZE, and in temporary files beyond it (default 64M)",
     .take = cli_take_size,
     .target = &cli_settings.memory},
    {.name = "temp-dir",
     .value = "DIR",
     .help = "put temporary files in DIR (default: $TMPDIR, else /tmp)",
     .take = cli_take_text,
     .target = &cli_settings.temp_dir},
    {0},
};

static const cli_option general_options[] = {
    {.name = "jobs",
     .letter = 'j',
     .value = "N",
     .help = "use N cores; the result is the same (default: all available)",
     .take = cli_take_count,
     .target = &cli_settings.jobs},
    {.name = "quiet",
     .letter = 'q',
     .help = "show no progress, notes or warnings",
     .take = cli_take_flag,
     .target = &cli_settings.quiet},
    {.name = "help",
     .letter = 'h',
     .help = "show this help",
     .take = cli_take_flag,
     .target = &cli_settings.help},
    {0},
};

const cli_group cli_output_group = {"Output", output_options};
const cli_group cli_reading_group = {"Reading", reading_options};
const cli_group cli_keep_order_group = {"Reading", keep_order_options};
const cli_group cli_sorting_group = {"Reading", sorting_options};
const cli_group cli_general_group = {"General", general_options};

/* The cores that this process may use, or 0 (all) if that is not known. */
static unsigned cores_available(void)
{
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (unsigned)CPU_COUNT(&cores);
#endif
    return 0;
}

tracekit_status cli_apply_settings(tracekit_options *to)
{
    const cli_shared_settings *given = &cli_settings;
    if (given->max_event_size)
        tracekit_options_set_max_event_size(to, given->max_event_size);
    if (given->memory)
        tracekit_options_set_memory(to, given->memory);
    tracekit_options_set_format(to, given->format);
    tracekit_options_set_compression(to, given->compression);
    tracekit_options_set_compression_level(to, given->level);
    tracekit_options_set_plain(to, given->plain);
    tracekit_options_set_time_unit(to, (tracekit_time_unit)given->time_unit);
    tracekit_options_set_builds(to, (tracekit_builds)given->builds);
    tracekit_options_set_strict(to, given->strict);
    tracekit_options_set_keep_order(to, given->keep_order);
    tracekit_options_set_atomic(to, true);
    tracekit_options_set_jobs(to, given->jobs ? (unsigned)given->jobs : cores_available());
    return tracekit_options_set_temp_dir(to, given->temp_dir);
}

int cli_make_options(void)
{
    options = tracekit_options_new();
    if (!options)
        return cli_report(TRACEKIT_ERROR_MEMORY, NULL);
    if (cli_apply_settings(options) != TRACEKIT_OK)
        return cli_usage_error("the path of --temp-dir is too long");
    tracekit_options_set_notice_handler(options, cli_show_notice, NULL);
    if (!cli_settings.quiet)
        cli_offer_progress(options);
    return CLI_DONE;
}

tracekit_options *cli_options(void)
{
    return options;
}

void cli_free_options(void)
{
    tracekit_options_free(options);
    options = NULL;
}
