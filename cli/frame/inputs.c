#define _GNU_SOURCE /* versionsort */
#include "frame/inputs.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tracekit/probe.h>

#include "frame/cli.h"

typedef struct collector {
    cli_inputs *inputs;
    bool keeps_faulty;    /* missing files and lost traces */
    bool replaces_output; /* also where it is a trace in a folder */
    struct stat output;
    bool output_is_file;
    size_t capacity;
} collector;

static bool used_standard_input;

static int fail_on(const char *path)
{
    return cli_error(CLI_TROUBLE, "%s: %s", path, strerror(errno));
}

static int add(collector *self, const char *path, bool is_found)
{
    cli_inputs *inputs = self->inputs;
    if (inputs->count == self->capacity) {
        self->capacity = 2 * self->capacity + 8;
        cli_input *more = realloc(inputs->items, self->capacity * sizeof *more);
        if (!more)
            return fail_on(path);
        inputs->items = more;
    }
    char *copy = strdup(path);
    if (!copy)
        return fail_on(path);
    inputs->items[inputs->count++] = (cli_input){copy, is_found};
    return CLI_DONE;
}

static bool is_output(const collector *self, const struct stat *file)
{
    return self->output_is_file && file->st_dev == self->output.st_dev &&
           file->st_ino == self->output.st_ino;
}

static int refuse_output(const char *path)
{
    return cli_usage_error("%s is both an input and the output; write to another file",
                           cli_input_name(path));
}

static tracekit_content content_of(const char *path)
{
    tracekit_source *reader = tracekit_read_path(path, cli_options());
    tracekit_content content = tracekit_probe(reader);
    tracekit_source_free(reader);
    return content;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int add_folder(collector *self, const char *folder);

/* Links to folders could loop, and reading a pipe or a device could wait for ever. */
static int add_found(collector *self, const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return fail_on(path);
    if (S_ISDIR(file.st_mode))
        return add_folder(self, path);
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return CLI_DONE;
    if (!is_output(self, &file))
        return add(self, path, true);
    /* It may be an earlier report, or the shell has just emptied it. */
    if (!self->replaces_output && file.st_size > 0 && content_of(path) != TRACEKIT_CONTENT_OTHER)
        return refuse_output(path);
    cli_note("skipped 1 file that is the output");
    return CLI_DONE;
}

static int add_entry(collector *self, const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = malloc(size);
    if (!path)
        return fail_on(folder);
    (void)snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                   name);
    int status = add_found(self, path);
    free(path);
    return status;
}

static int add_folder(collector *self, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_child, versionsort);
    if (count < 0)
        return fail_on(folder);
    int status = CLI_DONE;
    for (int index = 0; index < count; index++) {
        if (status == CLI_DONE)
            status = add_entry(self, folder, entries[index]->d_name);
        free(entries[index]);
    }
    free((void *)entries);
    return status;
}

static int claim_standard_input(void)
{
    if (used_standard_input)
        return cli_usage_error("standard input can be read only once");
    used_standard_input = true;
    return CLI_DONE;
}

/* A missing file is reported now, rather than after all before it have been read. */
static int add_named(collector *self, const char *path)
{
    struct stat file;
    bool standard = cli_is_standard_stream(path);
    if (standard && claim_standard_input() != CLI_DONE)
        return CLI_TROUBLE;
    if ((standard ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0)
        return self->keeps_faulty ? add(self, path, false)
                                  : cli_error(CLI_TROUBLE, "cannot open %s: %s",
                                              cli_input_name(path), strerror(errno));
    if (!standard && S_ISDIR(file.st_mode))
        return add_folder(self, path);
    return is_output(self, &file) ? refuse_output(path) : add(self, path, false);
}

/* Blanks at its end are an editor's, unless a file is really called so. */
static int add_line(collector *self, char *path)
{
    size_t size = strlen(path);
    while (size && isblank((unsigned char)path[size - 1]) && access(path, F_OK) != 0)
        path[--size] = '\0';
    return size ? add_named(self, path) : CLI_DONE;
}

static int add_lines(collector *self, FILE *list, const char *name)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct stat file;
    if (fstat(fileno(list), &file) == 0 && is_output(self, &file))
        return refuse_output(name);
    char *line = NULL;
    size_t capacity = 0;
    int status = CLI_DONE;
    for (ssize_t size; status == CLI_DONE && (size = getline(&line, &capacity, list)) >= 0;) {
        if (strlen(line) < (size_t)size) {
            status = cli_usage_error("%s holds zero bytes, as UTF-16 and 'find -print0' do; a list "
                                     "is UTF-8 with one name a line",
                                     name);
            break;
        }
        char *rest = line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0);
        while (status == CLI_DONE && rest)
            status = add_line(self, strsep(&rest, "\r\n"));
    }
    if (status == CLI_DONE && !feof(list))
        status = fail_on(name);
    free(line);
    return status;
}

static int add_list(collector *self, const char *operand)
{
    const char *path = operand + 1;
    if (cli_is_standard_stream(path))
        return claim_standard_input() == CLI_DONE ? add_lines(self, stdin, cli_input_name(path))
                                                  : CLI_TROUBLE;
    FILE *list = fopen(path, "r");
    if (!list && cli_input_is_file(operand))
        return cli_usage_error("there is no list %s; for the trace, write ./%s", path, operand);
    if (!list)
        return fail_on(path);
    int status = add_lines(self, list, path);
    (void)fclose(list);
    return status;
}

static bool is_list(const char *operand)
{
    return operand[0] == '@' && operand[1];
}

bool cli_names_one_file(size_t count, const char *const *operands)
{
    struct stat file;
    return count == 1 && !is_list(operands[0]) &&
           (cli_is_standard_stream(operands[0]) || stat(operands[0], &file) != 0 ||
            !S_ISDIR(file.st_mode));
}

static int refuse_none(size_t count, const char *const *operands)
{
    return cli_error(CLI_FAILED, "there is no trace in %s%s", operands[0],
                     count > 1 ? " or the other inputs" : "");
}

/* Lists every file, whatever it holds. */
static int collect(collector *self, size_t count, const char *const *operands)
{
    const char *output = cli_settings.output;
    int found = cli_is_standard_stream(output) ? fstat(STDOUT_FILENO, &self->output)
                                               : stat(output, &self->output);
    self->output_is_file = found == 0 && S_ISREG(self->output.st_mode);
    *self->inputs = (cli_inputs){0};
    for (size_t index = 0; index < count; index++) {
        int status = (is_list(operands[index]) ? add_list : add_named)(self, operands[index]);
        if (status != CLI_DONE)
            return status;
    }
    return self->inputs->count ? CLI_DONE : refuse_none(count, operands);
}

/* Sets `*stays` for a file from a folder. */
static int sift_found(collector *self, const char *path, bool *stays)
{
    tracekit_source *reader = tracekit_read_path(path, cli_options());
    tracekit_content content = tracekit_probe(reader);
    bool is_lost = content == TRACEKIT_CONTENT_LOST && !self->keeps_faulty;
    *stays = content != TRACEKIT_CONTENT_OTHER && !is_lost;
    self->inputs->lost += is_lost;
    int status = is_lost && cli_settings.strict ? cli_report_source(reader) : CLI_DONE;
    if (is_lost && status == CLI_DONE)
        cli_report_lost_input(tracekit_source_message(reader));
    tracekit_source_free(reader);
    return status;
}

/* Leaves only the traces. */
static int sift(collector *self, size_t count, const char *const *operands)
{
    cli_inputs *inputs = self->inputs;
    int status = CLI_DONE;
    size_t kept = 0;
    for (size_t index = 0; index < inputs->count; index++) {
        bool stays = true;
        if (status == CLI_DONE && inputs->items[index].is_found)
            status = sift_found(self, inputs->items[index].path, &stays);
        if (stays)
            inputs->items[kept++] = inputs->items[index];
        else
            free(inputs->items[index].path);
    }
    size_t skipped = inputs->count - kept - inputs->lost;
    inputs->count = kept;
    if (status != CLI_DONE)
        return status;
    if (skipped)
        cli_note("skipped %zu %s", skipped,
                 skipped == 1 ? "file that is not a trace" : "files that are not traces");
    return kept ? CLI_DONE : refuse_none(count, operands);
}

static int list_traces(collector self, size_t count, const char *const *operands)
{
    int status = collect(&self, count, operands);
    return status == CLI_DONE ? sift(&self, count, operands) : status;
}

int cli_list_traces(size_t count, const char *const *operands, cli_inputs *inputs)
{
    return list_traces((collector){.inputs = inputs}, count, operands);
}

int cli_list_traces_to_check(size_t count, const char *const *operands, cli_inputs *inputs)
{
    return list_traces((collector){.inputs = inputs, .keeps_faulty = true}, count, operands);
}

void cli_free_inputs(cli_inputs *inputs)
{
    for (size_t index = 0; index < inputs->count; index++)
        free(inputs->items[index].path);
    free(inputs->items);
    *inputs = (cli_inputs){0};
}

/* A merge tells by itself which files are traces, as it reads them. */
static void add_all(tracekit_merger *merger, const cli_inputs *inputs)
{
    for (const cli_input *input = inputs->items; input < inputs->items + inputs->count; input++)
        (input->is_found ? tracekit_merger_add_if_trace
                         : tracekit_merger_add)(merger, cli_read(input->path));
}

static bool has_several_traces(const cli_inputs *inputs)
{
    size_t traces = 0;
    for (size_t index = 0; index < inputs->count && traces < 2; index++)
        traces += !inputs->items[index].is_found ||
                  content_of(inputs->items[index].path) == TRACEKIT_CONTENT_TRACE;
    return traces > 1;
}

int cli_read_and_list(size_t count, const char *const *operands, tracekit_source **source,
                      cli_inputs *inputs)
{
    *source = NULL;
    *inputs = (cli_inputs){0};
    collector self = {.inputs = inputs};
    /* Such a file may be replaced by its own output, which the writer guards. */
    if (cli_names_one_file(count, operands)) {
        int status = add(&self, operands[0], false);
        if (status == CLI_DONE)
            *source = cli_read(operands[0]);
        return status;
    }
    int status = collect(&self, count, operands);
    if (status == CLI_DONE && has_several_traces(inputs)) {
        tracekit_merger *merger = tracekit_merger_new(cli_options());
        add_all(merger, inputs);
        *source = tracekit_merge(merger);
    } else if (status == CLI_DONE && (status = sift(&self, count, operands)) == CLI_DONE) {
        *source = cli_read(inputs->items[0].path);
    }
    return status;
}

int cli_read_as_one(size_t count, const char *const *operands, tracekit_source **source)
{
    cli_inputs inputs;
    int status = cli_read_and_list(count, operands, source, &inputs);
    cli_free_inputs(&inputs);
    return status;
}

int cli_add_to_merger(tracekit_merger *merger, size_t count, const char *const *operands)
{
    cli_inputs inputs;
    int status = collect(&(collector){.inputs = &inputs, .replaces_output = true}, count, operands);
    if (status == CLI_DONE)
        add_all(merger, &inputs);
    cli_free_inputs(&inputs);
    return status;
}
