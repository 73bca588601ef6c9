#define _GNU_SOURCE /* versionsort */
#include "merge/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frame/cli.h"

typedef struct collector {
    tracekit_merger *merger;
    struct stat output;
    bool output_is_file;
    bool skipped_output;
    bool used_standard_input;
    size_t added;
} collector;

static int fail_on(const char *path)
{
    return cli_error(CLI_TROUBLE, "%s: %s", path, strerror(errno));
}

static bool is_output(const collector *inputs, const struct stat *file)
{
    return inputs->output_is_file && file->st_dev == inputs->output.st_dev &&
           file->st_ino == inputs->output.st_ino;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int add_folder(collector *inputs, const char *folder);

/* Links to folders could loop, and reading a pipe or a device could wait for ever. */
static int add_found(collector *inputs, const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return fail_on(path);
    if (S_ISDIR(file.st_mode))
        return add_folder(inputs, path);
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return CLI_DONE;
    if (is_output(inputs, &file)) {
        inputs->skipped_output = true;
        return CLI_DONE;
    }
    tracekit_merger_add_if_trace(inputs->merger, cli_read(path));
    inputs->added++;
    return CLI_DONE;
}

static int add_entry(collector *inputs, const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = malloc(size);
    if (!path)
        return fail_on(folder);
    (void)snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                   name);
    int status = add_found(inputs, path);
    free(path);
    return status;
}

static int add_folder(collector *inputs, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_child, versionsort);
    if (count < 0)
        return fail_on(folder);
    int status = CLI_DONE;
    for (int index = 0; index < count; index++) {
        if (status == CLI_DONE)
            status = add_entry(inputs, folder, entries[index]->d_name);
        free(entries[index]);
    }
    free((void *)entries);
    return status;
}

static int claim_standard_input(collector *inputs)
{
    if (inputs->used_standard_input)
        return cli_usage_error("standard input can be read only once");
    inputs->used_standard_input = true;
    return CLI_DONE;
}

/* A missing file is reported now, rather than after all before it have been read. */
static int add_named(collector *inputs, const char *path)
{
    struct stat file;
    bool standard = cli_is_standard_stream(path);
    if (standard && claim_standard_input(inputs) != CLI_DONE)
        return CLI_TROUBLE;
    if ((standard ? fstat(STDIN_FILENO, &file) : stat(path, &file)) != 0)
        return fail_on(cli_input_name(path));
    if (!standard && S_ISDIR(file.st_mode))
        return add_folder(inputs, path);
    if (is_output(inputs, &file))
        return cli_usage_error("%s is both an input and the output; write to another file",
                               cli_input_name(path));
    tracekit_merger_add(inputs->merger, cli_read(path));
    inputs->added++;
    return CLI_DONE;
}

static int add_lines(collector *inputs, FILE *list, const char *name)
{
    char *line = NULL;
    size_t capacity = 0;
    int status = CLI_DONE;
    while (status == CLI_DONE && getline(&line, &capacity, list) >= 0) {
        line[strcspn(line, "\r\n")] = '\0';
        if (*line)
            status = add_named(inputs, line);
    }
    if (status == CLI_DONE && !feof(list))
        status = fail_on(name);
    free(line);
    return status;
}

static int add_list(collector *inputs, const char *path)
{
    if (cli_is_standard_stream(path))
        return claim_standard_input(inputs) == CLI_DONE
                   ? add_lines(inputs, stdin, cli_input_name(path))
                   : CLI_TROUBLE;
    FILE *list = fopen(path, "r");
    if (!list)
        return fail_on(path);
    int status = add_lines(inputs, list, path);
    (void)fclose(list);
    return status;
}

int cli_add_merge_inputs(tracekit_merger *merger, int count, char **operands)
{
    collector inputs = {.merger = merger};
    const char *output = cli_settings.output;
    int found = cli_is_standard_stream(output) ? fstat(STDOUT_FILENO, &inputs.output)
                                               : stat(output, &inputs.output);
    inputs.output_is_file = found == 0 && S_ISREG(inputs.output.st_mode);

    for (int index = 0; index < count; index++) {
        const char *operand = operands[index];
        int status = operand[0] == '@' && operand[1] ? add_list(&inputs, operand + 1)
                                                     : add_named(&inputs, operand);
        if (status != CLI_DONE)
            return status;
    }
    if (inputs.skipped_output)
        cli_note("skipped 1 file that is the output");
    if (inputs.added == 0)
        return cli_error(CLI_FAILED, "there is no trace to merge in %s%s", operands[0],
                         count > 1 ? " or the other inputs" : "");
    return CLI_DONE;
}
