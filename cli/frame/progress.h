/* The progress line that long work shows on a terminal's standard error. */
#ifndef CLI_FRAME_PROGRESS_H
#define CLI_FRAME_PROGRESS_H

#include <tracekit/options.h>

/* Makes the options report to the line, if there is a terminal to show it on. */
void cli_offer_progress(tracekit_options *options);

/*
 * Takes the line away until the next report. Messages and cli_report do so themselves; do it before
 * writing to standard output in the midst of work. Async-signal-safe.
 */
void cli_clear_progress(void);

/* Removes it permanently: output is about to stream to the same terminal. */
void cli_stop_progress(void);

#endif
