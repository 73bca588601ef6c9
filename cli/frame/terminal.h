/* What a stream can show. */
#ifndef CLI_FRAME_TERMINAL_H
#define CLI_FRAME_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* A terminal that understands escape sequences. */
bool cli_is_smart_terminal(FILE *stream);

/* Such a terminal, unless NO_COLOR is set. */
bool cli_wants_color(FILE *stream);

/* The columns of a terminal ($COLUMNS if that is set), or 0 for any other stream. */
unsigned cli_terminal_width(FILE *stream);

#endif
