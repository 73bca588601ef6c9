/* Completion scripts for shells, made from the commands' tables. */
#ifndef CLI_FRAME_COMPLETIONS_H
#define CLI_FRAME_COMPLETIONS_H

void cli_print_bash_completions(void);
void cli_print_zsh_completions(void);

#endif
