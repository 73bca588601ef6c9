/* Parses a command line by its command's tables. */
#ifndef CLI_FRAME_PARSE_H
#define CLI_FRAME_PARSE_H

#include "frame/command.h"

enum {
    CLI_MOST_OPTIONS = 96
};

/* All the options of a command, in the order of its groups, without those that are hidden. */
typedef struct cli_option_set {
    const cli_option *options[CLI_MOST_OPTIONS];
    const char *titles[CLI_MOST_OPTIONS];
    size_t count;
    cli_take note_option;
} cli_option_set;

cli_option_set cli_options_of(const cli_command *command);

/*
 * `words` starts with the command's name. Takes the options, moves the operands to the start of
 * `words` with NULL after them, and returns an exit status. It stops at --help.
 */
int cli_parse(const cli_command *command, int word_count, char **words, int *operand_count);

#endif
