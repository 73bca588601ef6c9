#include <stdio.h>
#include <string.h>

#include "frame/completions.h"
#include "frame/parse.h"
#include "frame/values.h"

/* Text between single quotes, in which _arguments gives brackets and colons a meaning. */
static void print_quoted(const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void print_value(const cli_option *option)
{
    printf("%s", option->value_is_optional ? "::" : ":");
    print_quoted(option->value);
    putchar(':');
    if (option->choices) {
        char choice[CLI_LONGEST_CHOICE];
        putchar('(');
        for (const char *rest = option->choices; cli_next_choice(&rest, choice);)
            printf("%s%c", choice, *rest ? ' ' : ')');
    } else if (cli_takes_folder(option)) {
        printf("_files -/");
    } else if (cli_takes_file(option)) {
        printf("_files");
    } else {
        putchar(' ');
    }
}

static void print_option(const cli_option *option)
{
    const char *joint = option->value_is_optional ? "=-" : option->value ? "=" : "";
    if (option->letter)
        printf("      '*'{-%c%s,--%s%s}'[", option->letter, option->value ? "+" : "", option->name,
               joint);
    else
        printf("      '*--%s%s[", option->name, joint);
    print_quoted(option->help);
    putchar(']');
    if (option->value)
        print_value(option);
    printf("' \\\n");
}

static void print_command_case(const cli_command *command)
{
    cli_option_set set = cli_options_of(command);
    printf("  %s)\n    _arguments -s -S \\\n", command->name);
    for (size_t index = 0; index < set.count; index++)
        print_option(set.options[index]);
    printf("      '%s' ;;\n", command->runs_program ? "*::command:_normal" : "*:trace:_files");
}

void cli_print_zsh_completions(void)
{
    printf("#compdef tracekit\n"
           "# zsh completion for tracekit, written by `tracekit --completions zsh`\n"
           "local -a subcommands=(\n");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("  '%s:", (*command)->name);
        print_quoted((*command)->summary);
        printf("'\n");
    }
    printf(")\n"
           "if ((CURRENT == 2)); then\n"
           "  [[ $PREFIX == -* ]] && subcommands=(--help --version --completions)\n"
           "  _describe command subcommands\n"
           "  return\n"
           "fi\n"
           "shift words\n"
           "((CURRENT--))\n"
           "case $words[1] in\n"
           "  help) _describe command subcommands ;;\n"
           "  --completions) compadd bash zsh ;;\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command_case(*command);
    printf("esac\n");
}
