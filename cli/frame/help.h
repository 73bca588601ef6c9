/* --help, on standard output. */
#ifndef CLI_FRAME_HELP_H
#define CLI_FRAME_HELP_H

#include <stdio.h>

#include "frame/command.h"

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);

#endif
