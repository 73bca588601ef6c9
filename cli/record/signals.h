/* Signals while a recorded command runs: they are the command's, and must not end the recording. */
#ifndef CLI_RECORD_SIGNALS_H
#define CLI_RECORD_SIGNALS_H

#include <tracekit/launch.h>

/* Starts the command and waits for it. Afterwards signals act as they did before. */
tracekit_status cli_run_relaying_signals(tracekit_launch *launch, char **command);

/* Dies by the signal that killed the command: only that stops a shell's loop on Ctrl-C. */
void cli_die_like_command(int number);

#endif
