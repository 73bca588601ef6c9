#include "frame/traces.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tracekit/text.h>

#include "frame/messages.h"
#include "frame/progress.h"
#include "frame/settings.h"
#include "frame/signals.h"

typedef struct file_id {
    dev_t device;
    ino_t inode;
} file_id;

/* The regular files that have been read. */
static file_id *inputs;
static size_t input_count;

static tracekit_report_file *report_file;

bool cli_is_standard_stream(const char *operand)
{
    return !operand || strcmp(operand, "-") == 0;
}

const char *cli_input_name(const char *operand)
{
    return cli_is_standard_stream(operand) ? "standard input" : operand;
}

static bool is_regular(const char *operand, struct stat *file)
{
    int found = cli_is_standard_stream(operand) ? fstat(STDIN_FILENO, file) : stat(operand, file);
    return found == 0 && S_ISREG(file->st_mode);
}

bool cli_input_is_file(const char *operand)
{
    struct stat file;
    return is_regular(operand, &file);
}

static bool is_file(const char *operand, const struct stat *file)
{
    struct stat input;
    return is_regular(operand, &input) && input.st_dev == file->st_dev &&
           input.st_ino == file->st_ino;
}

bool cli_is_same_file(const char *operand, const char *path)
{
    struct stat output;
    return stat(path, &output) == 0 && is_file(operand, &output);
}

static bool is_standard_output(const char *operand)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && is_file(operand, &output);
}

static bool is_input(const struct stat *file)
{
    for (size_t index = 0; index < input_count; index++) {
        if (inputs[index].device == file->st_dev && inputs[index].inode == file->st_ino)
            return true;
    }
    return false;
}

bool cli_is_input(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && is_input(&file);
}

/* False if there is no memory. */
static bool note_input(const struct stat *file)
{
    if (report_file)
        tracekit_report_file_restrict(report_file, file->st_mode, file->st_gid);
    file_id *more = realloc(inputs, (input_count + 1) * sizeof *more);
    if (!more)
        return false;
    inputs = more;
    inputs[input_count++] = (file_id){file->st_dev, file->st_ino};
    return true;
}

void cli_restrict_to_inputs(tracekit_report_file *file)
{
    report_file = file;
}

tracekit_source *cli_read(const char *operand)
{
    struct stat file;
    if (is_regular(operand, &file) && !note_input(&file))
        return NULL;
    if (cli_is_standard_stream(operand))
        return tracekit_read_fd(STDIN_FILENO, cli_input_name(operand), cli_options());
    return tracekit_read_path(operand, cli_options());
}

static int open_temporary_file(void)
{
    const char *folder = cli_settings.temp_dir ? cli_settings.temp_dir : getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tracekit-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool copy_all(FILE *from, int to)
{
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) {
        for (ssize_t done = 0, wrote; (size_t)done < size; done += wrote) {
            if ((wrote = write(to, block + done, size - (size_t)done)) < 0)
                return false;
        }
    }
    return !ferror(from) && lseek(to, 0, SEEK_SET) == 0;
}

int cli_copy_if_pipe(const char *operand, int *copy)
{
    if (cli_input_is_file(operand))
        return CLI_DONE;
    FILE *from = cli_is_standard_stream(operand) ? stdin : fopen(operand, "rb");
    if (!from)
        return CLI_DONE; /* its reader will say why */
    int status = CLI_DONE;
    if ((*copy = open_temporary_file()) < 0 || !copy_all(from, *copy))
        status = cli_error(CLI_TROUBLE, "cannot copy %s to a temporary file: %s",
                           cli_input_name(operand), strerror(errno));
    if (from != stdin)
        (void)fclose(from);
    return status;
}

int cli_report_source(const tracekit_source *source)
{
    return cli_report(tracekit_source_status(source), tracekit_source_message(source));
}

typedef struct output {
    const char *path; /* NULL for standard output */
    tracekit_format format;
    bool is_compressed;
    bool is_stream; /* its name cannot be expected to tell a format */
    bool is_terminal;
} output;

static bool is_terminal(const char *device)
{
    int fd = open(device, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    bool found = fd >= 0 && isatty(fd);
    if (fd >= 0)
        close(fd);
    return found;
}

static output describe_output(const char *operand)
{
    output to = {.format = cli_settings.format, .is_compressed = cli_settings.compression};
    if (cli_is_standard_stream(operand)) {
        to.is_stream = true;
        to.is_terminal = isatty(STDOUT_FILENO);
        return to;
    }
    struct stat file;
    bool exists = stat(operand, &file) == 0;
    to.path = operand;
    to.format = to.format ? to.format : tracekit_format_of_name(operand);
    to.is_compressed |= tracekit_compression_of_name(operand) > TRACEKIT_COMPRESSION_NONE;
    to.is_stream = exists && (!S_ISREG(file.st_mode) || is_standard_output(operand));
    to.is_terminal = exists && S_ISCHR(file.st_mode) && is_terminal(operand);
    return to;
}

int cli_refuse_output_name(const char *path)
{
    return cli_usage_error("the name %s tells no format: end it in %s, or give --format", path,
                           cli_output_suffixes);
}

static int choose_format(output *to, tracekit_source *source)
{
    if (!to->format && !to->is_stream)
        return cli_refuse_output_name(to->path);
    /* This also finds an input that is missing, before the output is touched. */
    tracekit_format of_input = tracekit_source_format(source);
    to->format = to->format ? to->format : tracekit_format_for_writing(of_input);
    return cli_report_source(source);
}

static int keep_binary_off_terminal(output *to, const char *instead)
{
    if (!to->is_terminal)
        return CLI_DONE;
    if (!tracekit_format_is_binary(to->format) && !to->is_compressed) {
        cli_stop_progress();
        return CLI_DONE;
    }
    if (!instead || cli_settings.output || to->is_compressed)
        return cli_usage_error("binary output does not go to a terminal: name a file with -o, or "
                               "give --format json");
    struct stat file;
    if (lstat(instead, &file) == 0)
        return cli_usage_error("binary output does not go to a terminal, and %s exists: name a "
                               "file with -o",
                               instead);
    cli_note("writing %s, as binary output does not go to a terminal", instead);
    to->path = instead;
    return CLI_DONE;
}

/* The library's threads take no signals, so SIGPIPE is raised here, to end a pipeline quietly. */
static void die_if_pipe_is_closed(void)
{
    struct pollfd pipe = {.fd = STDOUT_FILENO, .events = POLLOUT};
    if (poll(&pipe, 1, 0) > 0 && pipe.revents & (POLLERR | POLLHUP))
        raise(SIGPIPE);
}

/* The bytes so far of a character, which may be split between two writes. */
typedef struct character {
    char bytes[4];
    size_t size;
    unsigned code_point;
} character;

/* JSON allows C1 and bidirectional controls in strings, but terminals obey them. */
static bool show_json(void *context, const void *data, size_t size)
{
    character *held = context;
    for (const unsigned char *at = data; size > 0; at++, size--) {
        held->bytes[held->size++] = (char)*at;
        unsigned char lead = (unsigned char)held->bytes[0];
        size_t length = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        held->code_point =
            held->size == 1 ? lead & (0x7fU >> length) : held->code_point << 6 | (*at & 0x3fU);
        if (held->size < length)
            continue;
        if (length > 1 && tracekit_escape(held->bytes, length, NULL, 0) != length)
            printf("\\u%04x", held->code_point);
        else
            fwrite(held->bytes, 1, length, stdout);
        held->size = 0;
    }
    return fflush(stdout) == 0;
}

static tracekit_writer *open_writer(const output *to)
{
    static character held;
    tracekit_options_set_format(cli_options(), to->format);
    if (to->path)
        return tracekit_write_path(to->path, cli_options());
    if (to->is_terminal)
        return tracekit_write_with(show_json, &held, "standard output", cli_options());
    return tracekit_write_fd(STDOUT_FILENO, "standard output", cli_options());
}

static void remove_partial(const void *writer)
{
    tracekit_writer_remove_partial(writer);
}

void cli_guard_writer(const tracekit_writer *writer)
{
    cli_on_signal(remove_partial, writer);
}

/* A signal between the last two steps must find no file left. */
void cli_free_guarded_writer(tracekit_writer *writer)
{
    tracekit_writer_remove_partial(writer);
    cli_on_signal(NULL, NULL);
    tracekit_writer_free(writer);
}

static int write_to(const output *to, tracekit_source *source)
{
    tracekit_writer *writer = open_writer(to);
    cli_guard_writer(writer);
    tracekit_status status = tracekit_writer_close_with(writer, source);
    if (status == TRACEKIT_ERROR_IO && !to->path)
        die_if_pipe_is_closed();
    int exit_status = cli_report(status, tracekit_writer_message(writer));
    cli_free_guarded_writer(writer);
    return exit_status;
}

int cli_write(tracekit_source *source, const char *instead)
{
    output to = describe_output(cli_settings.output);
    struct stat file;
    /* As in `tracekit convert a.json >> a.json`. */
    if (!to.path && fstat(STDOUT_FILENO, &file) == 0 && is_input(&file))
        return cli_usage_error("an input is also standard output; to replace it, use -o");
    if (cli_settings.level && !to.is_compressed)
        cli_warn("--level has no effect, as the output is not compressed");
    int status = choose_format(&to, source);
    if (status == CLI_DONE)
        status = keep_binary_off_terminal(&to, instead);
    return status == CLI_DONE ? write_to(&to, source) : status;
}
