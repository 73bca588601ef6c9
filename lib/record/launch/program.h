/* Commands as the journal holds them (see TK_FACT_EXEC), and the programs that they run. */
#ifndef TK_RECORD_LAUNCH_PROGRAM_H
#define TK_RECORD_LAUNCH_PROGRAM_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/str.h"

/* The first argument, without its folder. */
tk_str tk_command_name(tk_str command);

/* Adds the arguments as one would type them to a shell. */
void tk_add_command_line(tk_buffer *line, tk_str command);

/* Why no library can be preloaded into its program, such as "it is statically linked"; or NULL. */
const char *tk_command_obstacle(tk_str command);

/* Whether `asked` ran without our wrappers and went on to exec `loaded`, rather than being it. */
bool tk_command_hides(tk_str asked, tk_str loaded);

/* A zombie is not. */
bool tk_process_is_alive(int pid);

#endif
