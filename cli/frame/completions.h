/* Completion scripts for shells, made from the commands' tables. */
#ifndef CLI_FRAME_COMPLETIONS_H
#define CLI_FRAME_COMPLETIONS_H

#include <string.h>

#include "frame/command.h"

static inline bool cli_takes_folder(const cli_option *option)
{
    return strcmp(option->value, "DIR") == 0;
}

static inline bool cli_takes_file(const cli_option *option)
{
    return strcmp(option->value, "FILE") == 0 || option->letter == 'o';
}

void cli_print_bash_completions(void);
void cli_print_zsh_completions(void);

#endif
