/* The tracekit command: finds the subcommand, runs it, and checks that its output arrived. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frame/cli.h"
#include "frame/completions.h"
#include "frame/help.h"
#include "frame/parse.h"

/* Else a file would take the number of a closed stream, and messages could end up in a trace. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
}

static const cli_command *find_command(const char *name)
{
    cli_suggestion suggestion = {.typed = name + strspn(name, "-")};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        cli_consider(&suggestion, (*command)->name);
    }
    cli_consider(&suggestion, "help");
    cli_consider(&suggestion, "version");
    const char *kind = name[0] == '-' ? "option" : "command";
    if (suggestion.best)
        cli_usage_error("unknown %s '%s'; did you mean '%s'?", kind, name, suggestion.best);
    else if (name[0] == '-' || access(name, F_OK) == 0)
        cli_usage_error("unknown %s '%s'; a command comes first, as in 'tracekit info FILE'", kind,
                        name);
    else
        cli_usage_error("unknown command '%s'", name);
    return NULL;
}

static int run_command(int count, char **words)
{
    const cli_command *command = find_command(words[0]);
    if (!command)
        return CLI_TROUBLE;
    cli_messages_are_about(command);
    int operand_count = 0;
    int status = cli_parse(command, count, words, &operand_count);
    if (status != CLI_DONE)
        return status;
    if (cli_settings.help) {
        cli_print_help(command);
        return CLI_DONE;
    }
    if (!command->runs_program)
        cli_catch_signals();
    status = cli_make_options();
    if (status == CLI_DONE)
        status = command->run(operand_count, words);
    cli_free_options();
    cli_clear_progress();
    cli_sum_up_notices();
    bool lost = cli_events_were_lost() && !command->runs_program;
    return status == CLI_DONE && lost ? CLI_FAILED : status;
}

static int print_help(const char *name)
{
    const cli_command *command = name ? find_command(name) : NULL;
    if (command)
        cli_print_help(command);
    else if (!name)
        cli_print_overview(stdout);
    return command || !name ? CLI_DONE : CLI_TROUBLE;
}

static int print_completions(const char *shell)
{
    if (shell && strcmp(shell, "bash") == 0)
        cli_print_bash_completions();
    else if (shell && strcmp(shell, "zsh") == 0)
        cli_print_zsh_completions();
    else
        return cli_usage_error("--completions needs a shell: bash or zsh");
    return CLI_DONE;
}

static int dispatch(int count, char **words)
{
    if (count <= 0) {
        cli_print_overview(stderr);
        return CLI_TROUBLE;
    }
    if (cli_find_choice("--help|-h|help", words[0]) >= 0)
        return print_help(words[1]);
    if (strcmp(words[0], "--completions") == 0)
        return print_completions(words[1]);
    if (cli_find_choice("--version|-V|version", words[0]) >= 0) {
        printf("tracekit %s\n", tracekit_version());
        return CLI_DONE;
    }
    return run_command(count, words);
}

int main(int count, char **words)
{
    cli_list_formats();
    reserve_standard_streams();
    /* A message is then one write, which those of other processes do not tear. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    int status = dispatch(count - 1, words + 1);
    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error(CLI_TROUBLE, "cannot write standard output%s%s", errno ? ": " : "",
                         errno ? strerror(errno) : "");
    return status;
}
