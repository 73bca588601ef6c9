#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tracekit/launch.h>

#include "frame/cli.h"
#include "record/signals.h"

static struct {
    char categories[1024];
    uint64_t ring;
    unsigned wrap;
    int sample_rate;
    int64_t min_duration;
    int max_depth;
    bool raw_commands;
    bool recover;
} given = {.max_depth = -1};

static const char *take_categories(const cli_option *option, const char *text)
{
    (void)option;
    size_t used = strlen(given.categories);
    size_t room = sizeof given.categories - used;
    int size = snprintf(given.categories + used, room, "%s%s", used ? "," : "", text);
    return (size_t)size < room ? NULL : "the patterns are too long";
}

static const char *take_wrap(const cli_option *option, const char *text)
{
    (void)option;
    static const unsigned groups[] = {TRACEKIT_WRAP_IO, TRACEKIT_WRAP_LOCKS, TRACEKIT_WRAP_SLEEP};
    for (;; text++) {
        char word[CLI_LONGEST_CHOICE];
        size_t size = strcspn(text, ",");
        snprintf(word, sizeof word, "%.*s", (int)size, text);
        int place = cli_find_choice("io|locks|sleep", word);
        if (place < 0)
            return "give io, locks or sleep, with commas between";
        given.wrap |= groups[place];
        text += size;
        if (!*text)
            return NULL;
    }
}

static const cli_option output_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write to FILE, in the format of its name, such as .json.gz (default: trace.fxt)",
     .take = cli_take_text,
     .target = &cli_settings.output},
    {0},
};

static const cli_option recording_options[] = {
    {.name = "wrap",
     .value = "LIST",
     .help = "also record libc's calls: io (files and sockets), locks (contended waits), sleep",
     .take = take_wrap},
    {.name = "sample",
     .value = "HZ",
     .help = "sample each busy thread HZ times a second, for 'tracekit stats --samples'",
     .take = cli_take_count,
     .target = &given.sample_rate},
    {.name = "category",
     .value = "LIST",
     .help = "record these categories of instrumented programs, such as 'io*,net,-io.debug'",
     .take = take_categories},
    {.name = "min-duration",
     .value = "TIME",
     .help = "leave out shorter calls of functions and of libc",
     .take = cli_take_duration,
     .target = &given.min_duration},
    {.name = "max-depth",
     .value = "N",
     .help = "leave out functions nested deeper (default 1024)",
     .take = cli_take_count,
     .target = &given.max_depth},
    {.name = "ring",
     .value = "SIZE",
     .help = "keep only the latest SIZE of each process's events",
     .take = cli_take_size,
     .target = &given.ring},
    {.name = "raw-commands",
     .help = "keep what looks like a password, token or key in command lines",
     .take = cli_take_flag,
     .target = &given.raw_commands},
    {.name = "recover",
     .help = "run nothing, and write an interrupted recording: RECORDING, or that for this output",
     .take = cli_take_flag,
     .target = &given.recover},
    {0},
};

static const cli_group output_group = {"Output", output_options};
static const cli_group recording_group = {"Recording", recording_options};

/* Checks the output before the command runs, and leaves no file that it could see. */
static int check_output(const char *path)
{
    if (cli_is_standard_stream(path))
        return cli_usage_error("standard output is the command's: name a file with -o");
    struct stat file;
    bool is_stream = stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
    if (!cli_settings.format && !tracekit_format_of_name(path)) {
        if (!is_stream)
            return cli_refuse_output_name(path);
        tracekit_options_set_format(cli_options(), TRACEKIT_FORMAT_FXT);
    }
    if (is_stream)
        return CLI_DONE;
    tracekit_writer *trial = tracekit_write_path(path, cli_options());
    int status = cli_report(tracekit_writer_status(trial), tracekit_writer_message(trial));
    tracekit_writer_free(trial);
    return status;
}

static tracekit_status record(tracekit_launch *launch, char **command)
{
    tracekit_launch_set_categories(launch, given.categories[0] ? given.categories : NULL);
    tracekit_launch_set_ring(launch, given.ring);
    tracekit_launch_set_wrap(launch, given.wrap);
    tracekit_launch_set_sample_rate(launch, (unsigned)given.sample_rate);
    tracekit_launch_set_min_duration(launch, given.min_duration);
    if (given.max_depth >= 0)
        tracekit_launch_set_max_depth(launch, (unsigned)given.max_depth);
    return cli_run_relaying_signals(launch, command);
}

static void say_what_was_recorded(const tracekit_launch *launch, const char *path)
{
    uint64_t processes = tracekit_launch_total(launch, TRACEKIT_TOTAL_PROCESSES);
    uint64_t threads = tracekit_launch_total(launch, TRACEKIT_TOTAL_THREADS);
    uint64_t samples = tracekit_launch_total(launch, TRACEKIT_TOTAL_SAMPLES);
    double seconds = (double)tracekit_launch_total(launch, TRACEKIT_TOTAL_NANOSECONDS) / 1e9;
    char sampled[64] = "";
    if (samples)
        snprintf(sampled, sizeof sampled, " (%" PRIu64 " sample%s)", samples,
                 samples == 1 ? "" : "s");
    cli_note("recorded %" PRIu64 " process%s, %" PRIu64 " thread%s and %" PRIu64
             " events%s in %.3fs; open %s at ui.perfetto.dev, or with tracekit stats%s",
             processes, processes == 1 ? "" : "es", threads, threads == 1 ? "" : "s",
             tracekit_launch_total(launch, TRACEKIT_TOTAL_EVENTS), sampled, seconds, path,
             samples ? " --samples" : "");
}

static int write_trace(tracekit_launch *launch, const char *path, const char *name)
{
    cli_catch_signals();
    signal(SIGPIPE, SIG_IGN);
    tracekit_writer *writer = tracekit_write_path(path, cli_options());
    cli_guard_writer(writer);
    tracekit_status status = tracekit_launch_write(launch, writer);
    cli_free_guarded_writer(writer);
    if (status != TRACEKIT_OK)
        return cli_error(CLI_TROUBLE,
                         "%s; the recording is kept for tracekit record --recover -o %s %s, "
                         "which can write it elsewhere too",
                         tracekit_launch_message(launch), path, name);
    say_what_was_recorded(launch, path);
    return CLI_DONE;
}

static int run(int count, char **operands)
{
    if (given.recover ? count > 1 : count == 0)
        return cli_usage_error(given.recover ? "--recover runs no command"
                                             : "there is no command to record");
    const char *path = cli_settings.output ? cli_settings.output : "trace.fxt";
    int status = check_output(path);
    if (status != CLI_DONE)
        return status;
    const char *name = given.recover && count ? operands[0] : path;
    tracekit_launch *launch = tracekit_launch_new(name, cli_options());
    tracekit_launch_set_raw_commands(launch, given.raw_commands);
    tracekit_status recorded =
        given.recover ? tracekit_launch_recover(launch) : record(launch, operands);
    status = recorded == TRACEKIT_OK ? write_trace(launch, path, name)
                                     : cli_report(recorded, tracekit_launch_message(launch));
    int of_command = tracekit_launch_exit_status(launch);
    int killer = tracekit_launch_signal(launch);
    tracekit_launch_free(launch);
    if (killer)
        cli_die_like_command(killer);
    return of_command > 0 ? of_command : status;
}

const cli_command cli_record_command = {
    .name = "record",
    .topic = CLI_TOPIC_RECORD,
    .summary = "trace a command, its children and its threads into one file",
    .usage = "[--] COMMAND [ARGUMENT]...\n"
             "--recover [RECORDING]",
    .description =
        "Runs a command and records each of its processes and threads as a span, with arguments, "
        "exit status, CPU time, peak memory and an arrow from its parent. Programs that use "
        "libtracekit add their events, and those built with -finstrument-functions their calls.\n"
        "The streams, the terminal and the exit status are the command's own. Environment "
        "variables and the data read or written are never recorded, and secrets in command lines "
        "are masked.",
    .examples = "tracekit record -o build.fxt -- make -j4\n"
                "# Where does it wait?\n"
                "tracekit record --wrap io,locks,sleep --min-duration 100us -- python3 job.py\n"
                "# Where does it compute?\n"
                "tracekit record --sample 1000 -- ./game && tracekit stats --samples trace.fxt\n"
                "# After tracekit record itself was killed:\n"
                "tracekit record --recover -o build.fxt\n",
    .groups = {&recording_group, &output_group, &cli_output_group, &cli_sorting_group},
    .most_operands = CLI_ANY_NUMBER,
    .runs_program = true,
    .run = run,
};
