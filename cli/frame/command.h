/*
 * How a command describes itself. The description drives parsing, --help and the completions.
 *
 * Each file commands/NAME.c defines `const cli_command cli_NAME_command`, and the build finds it.
 */
#ifndef CLI_FRAME_COMMAND_H
#define CLI_FRAME_COMMAND_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Exit statuses. The larger is the worse. */
enum {
    CLI_DONE = 0,
    CLI_FAILED = 1, /* a check failed, the input is not a trace, or an event was lost */
    CLI_TROUBLE = 2 /* wrong usage, or an error of the system */
};

typedef struct cli_option cli_option;

/*
 * Runs for each use of an option, in the order given. `text` is NULL if it has no value, and else
 * lasts until the exit. Returns NULL, or what is wrong with the value. values.h has the usual ones.
 */
typedef const char *(*cli_take)(const cli_option *option, const char *text);

struct cli_option {
    const char *name; /* without dashes; NULL ends a table */
    char letter;
    const char *value; /* as --help calls it; NULL for a flag. FILE and DIR complete as such */
    bool value_is_optional;
    const char *choices;   /* "text|json": the only values allowed */
    const char *help;      /* a phrase without a full stop; it is wrapped */
    bool help_has_choices; /* else --help adds them to it */
    cli_take take;
    void *target; /* for `take` */
    int tag;      /* likewise */
};

typedef struct cli_group {
    const char *title; /* groups that follow each other under one title are shown as one */
    const cli_option *options;
} cli_group;

/* The headings of `tracekit --help`. */
typedef enum cli_topic {
    CLI_TOPIC_CHANGE,
    CLI_TOPIC_INSPECT,
    CLI_TOPIC_RECORD
} cli_topic;

enum {
    CLI_MOST_GROUPS = 16,
    CLI_ANY_NUMBER = INT_MAX
};

typedef struct cli_command {
    const char *name;
    cli_topic topic;
    const char *summary;     /* a phrase without a full stop */
    const char *usage;       /* what follows "tracekit NAME [OPTION]... "; a line for each form */
    const char *description; /* it is wrapped; a line break starts a paragraph */
    const char *examples;    /* whole command lines, and comments that start with # */

    /* An option hides those of its name in later groups. -j, -q and -h are added to these. */
    const cli_group *groups[CLI_MOST_GROUPS];

    /* Is shown each option once that has been taken. May be NULL. */
    cli_take note_option;

    int least_operands;
    int most_operands;

    /* The operands are another program's command line: options end there, and signals are left. */
    bool runs_program;

    /* `operands` ends with NULL. Returns the exit status, which a lost event raises to 1. */
    int (*run)(int count, char **operands);
} cli_command;

/* In the order of their names, and ended by NULL. */
extern const cli_command *const cli_commands[];

#endif
