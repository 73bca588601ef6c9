#include <stdio.h>

#include "frame/completions.h"
#include "frame/parse.h"
#include "frame/values.h"

/* Readline breaks words at "=", so --format=js arrives as three. */
static const char start[] =
    "# bash completion for tracekit, written by `tracekit --completions bash`\n"
    "_tracekit_words() { mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$word\"); }\n"
    "_tracekit_paths() {\n"
    "    compopt -o filenames 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen \"$1\" -- \"$word\")\n"
    "}\n"
    "_tracekit() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}\n"
    "    local options operands=-f\n"
    "    [[ $word == = ]] && word=\n"
    "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
    "    COMPREPLY=()\n";

static const char end[] = "    *) return ;;\n"
                          "    esac\n"
                          "    if [[ $word == -* ]]; then\n"
                          "        _tracekit_words \"$options\"\n"
                          "    else\n"
                          "        _tracekit_paths \"$operands\"\n"
                          "    fi\n"
                          "}\n"
                          "complete -F _tracekit tracekit\n";

static void print_value_case(const cli_option *option)
{
    printf("        --%s", option->name);
    if (option->letter)
        printf("|-%c", option->letter);
    printf(") ");
    if (option->choices) {
        char choice[CLI_LONGEST_CHOICE];
        printf("_tracekit_words '");
        for (const char *rest = option->choices; cli_next_choice(&rest, choice);)
            printf("%s%s", choice, *rest ? " " : "'; ");
    } else if (cli_takes_folder(option)) {
        printf("_tracekit_paths -d; ");
    } else if (cli_takes_file(option)) {
        printf("_tracekit_paths -f; ");
    }
    printf("return ;;\n");
}

static void print_command_case(const cli_command *command)
{
    cli_option_set set = cli_options_of(command);
    printf("    %s)\n        case $before in\n", command->name);
    for (size_t index = 0; index < set.count; index++) {
        if (set.options[index]->value && !set.options[index]->value_is_optional)
            print_value_case(set.options[index]);
    }
    printf("        esac\n");
    if (command->runs_program)
        printf("        [[ $before == -- ]] && operands=-c\n");
    printf("        options='");
    for (size_t index = 0; index < set.count; index++)
        printf("%s--%s", index ? " " : "", set.options[index]->name);
    printf("' ;;\n");
}

void cli_print_bash_completions(void)
{
    printf("%s    local commands='", start);
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf("%s%s", (*command)->name, command[1] ? " " : "'\n");
    printf("    if ((COMP_CWORD == 1)); then\n"
           "        [[ $word == -* ]] && commands='--help --version --completions'\n"
           "        _tracekit_words \"$commands\"\n"
           "        return\n"
           "    fi\n"
           "    case ${COMP_WORDS[1]} in\n"
           "    help) _tracekit_words \"$commands\"; return ;;\n"
           "    --completions) _tracekit_words 'bash zsh'; return ;;\n");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command_case(*command);
    fputs(end, stdout);
}
