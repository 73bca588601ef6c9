#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frame/cli.h"
#include "selection/selection.h"

enum {
    FOLLOW_INTERVAL_MS = 100,
    OUTPUT_BUFFER_SIZE = 1 << 16
};

static bool follow;

typedef struct line {
    char *text;
    size_t capacity;
} line;

static int print_event(const tracekit_event *event, line *buffer)
{
    size_t size = tracekit_event_describe(event, buffer->text, buffer->capacity);
    if (size >= buffer->capacity) {
        free(buffer->text);
        buffer->capacity = size + size / 2 + 1;
        buffer->text = malloc(buffer->capacity);
        if (!buffer->text)
            return cli_report(TRACEKIT_ERROR_MEMORY, NULL);
        tracekit_event_describe(event, buffer->text, buffer->capacity);
    }
    buffer->text[size] = '\n';
    if (fwrite(buffer->text, 1, size + 1, stdout) == size + 1)
        return CLI_DONE;
    int status = cli_error(CLI_TROUBLE, "cannot write standard output: %s", strerror(errno));
    clearerr(stdout);
    return status;
}

static int print_all(tracekit_source *source, bool sorts)
{
    int status = cli_select(&source, false, true);
    if (status != CLI_DONE)
        return status;
    source = sorts ? tracekit_sort(source) : source;
    line buffer = {0};
    const tracekit_event *event;
    bool shares_terminal = isatty(STDOUT_FILENO);
    while (status == CLI_DONE && tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (shares_terminal)
            cli_stop_progress();
        status = print_event(event, &buffer);
    }
    if (status == CLI_DONE)
        status = cli_report_source(source);
    free(buffer.text);
    tracekit_source_free(source);
    return status;
}

/* Shows the lines so far before it waits, and with --follow waits at the end of a file too. */
static ptrdiff_t read_live(void *context, void *buffer, size_t size)
{
    struct pollfd watched[] = {{.fd = STDOUT_FILENO}, {.fd = *(int *)context, .events = POLLIN}};
    fflush(stdout);
    for (;;) {
        ssize_t got = read(watched[1].fd, buffer, size);
        struct stat file;
        if (got < 0 && errno == EAGAIN)
            poll(watched + 1, 1, -1);
        else if (got != 0 || !follow || fstat(watched[1].fd, &file) != 0 || !S_ISREG(file.st_mode))
            return got;
        else if (poll(watched, 1, FOLLOW_INTERVAL_MS) > 0)
            return 0; /* nobody reads the output any more */
    }
}

static int print_live(const char *operand)
{
    int fd = cli_is_standard_stream(operand) ? dup(STDIN_FILENO) : open(operand, O_RDONLY);
    if (fd < 0)
        return cli_error(CLI_TROUBLE, "cannot open %s: %s", cli_input_name(operand),
                         strerror(errno));
    /* With no thread reading ahead, every event so far is printed by the time of a read. */
    tracekit_options_set_jobs(cli_options(), 1);
    tracekit_options_set_keep_order(cli_options(), true);
    int status = print_all(
        tracekit_read_with(read_live, &fd, cli_input_name(operand), cli_options()), false);
    close(fd);
    return status;
}

static int run(int count, char **operands)
{
    static char output_buffer[OUTPUT_BUFFER_SIZE];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    bool is_one = cli_names_one_file(CLI_OPERANDS(count, operands));
    if (follow && !is_one)
        return cli_usage_error("--follow takes one file");
    if (is_one && (follow || (cli_settings.keep_order && !cli_input_is_file(operands[0]))))
        return print_live(operands[0]);
    tracekit_source *source;
    int status = cli_read_as_one(CLI_OPERANDS(count, operands), &source);
    return status == CLI_DONE ? print_all(source, !cli_settings.keep_order) : status;
}

static const cli_option options[] = {
    {.name = "follow",
     .help = "keep the order, and at the end of the file wait for more, as tail -f does",
     .take = cli_take_flag,
     .target = &follow},
    {0},
};

static const cli_group group = {"Reading", options};

const cli_command cli_print_command = {
    .name = "print",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "show each event as a line of text, for people and for grep",
    .usage = "IN...",
    .description = "Shows each event of a trace as one line, in time order. With --keep-order the "
                   "lines are in the order of the file, and appear while a pipe is still "
                   "open.\n" CLI_MERGED_INPUTS_HELP,
    .examples = "tracekit print trace.fxt | less\n"
                "tracekit print trace.json.gz | grep cudaMalloc\n"
                "# Watch a trace that is being appended to:\n"
                "tracekit print --follow live.json\n",
    .groups = {&group, &cli_selection_group, &cli_trimming_group, &cli_keep_order_group,
               &cli_reading_group, &cli_sorting_group},
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
