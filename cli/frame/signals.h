/* Cleaning up before a signal ends the command. */
#ifndef CLI_FRAME_SIGNALS_H
#define CLI_FRAME_SIGNALS_H

/* Catches the signals that end a process, unless they are ignored. It still dies of them. */
void cli_catch_signals(void);

/* What such a signal runs first, or NULL. It must be async-signal-safe. */
void cli_on_signal(void (*tidy_up)(const void *context), const void *context);

#endif
