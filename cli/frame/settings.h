/* The options that commands share, and the library's options that follow from them. */
#ifndef CLI_FRAME_SETTINGS_H
#define CLI_FRAME_SETTINGS_H

#include <tracekit/options.h>

#include "frame/command.h"

extern const cli_group cli_output_group;     /* -o, -f, --level, --plain */
extern const cli_group cli_reading_group;    /* --strict, --max-event-size, --time-unit */
extern const cli_group cli_keep_order_group; /* --keep-order */
extern const cli_group cli_sorting_group;    /* --memory, --temp-dir */
extern const cli_group cli_general_group;    /* -j, -q, -h: every command has these */

/* Zero where the option was not given. A command's own option may point here too. */
typedef struct cli_shared_settings {
    const char *output;
    tracekit_format format;
    tracekit_compression compression;
    int level;
    bool plain;
    bool strict;
    uint64_t max_event_size;
    int time_unit;
    int builds;
    bool keep_order;
    uint64_t memory;
    const char *temp_dir;
    int jobs;
    bool quiet;
    bool help;
} cli_shared_settings;

extern cli_shared_settings cli_settings;

/* Puts the library's formats into the option tables and `cli_output_suffixes`. Call it first. */
void cli_list_formats(void);
extern char cli_output_suffixes[]; /* ".json, .jsonl or .fxt" */

/* The settings with the frame's handlers, while a command runs. It may change them. */
tracekit_options *cli_options(void);

/* Gives other options the settings, without handlers. Any thread may call it. */
tracekit_status cli_apply_settings(tracekit_options *to);

/* Makes them, and returns an exit status. */
int cli_make_options(void);
void cli_free_options(void);

#endif
