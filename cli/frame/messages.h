/* Messages on standard error. Each is one line without its line break, and is escaped. */
#ifndef CLI_FRAME_MESSAGES_H
#define CLI_FRAME_MESSAGES_H

#include <tracekit/status.h>

#include "frame/command.h"

#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* -q silences these two. */
void cli_note(const char *format, ...) CLI_PRINTF(1);
void cli_warn(const char *format, ...) CLI_PRINTF(1);

/* Returns `exit_status`. */
int cli_error(int exit_status, const char *format, ...) CLI_PRINTF(2);

/* Also points to --help. Returns CLI_TROUBLE. */
int cli_usage_error(const char *format, ...) CLI_PRINTF(1);

/* The exit status for a status of the library. For an error it prints `message`, if not NULL. */
int cli_report(tracekit_status status, const char *message);

/* Names the command to whose --help a usage error points. */
void cli_messages_are_about(const cli_command *command);

#endif
