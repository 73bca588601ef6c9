/* Shows the library's notices, and counts their repeats. */
#ifndef CLI_FRAME_NOTICES_H
#define CLI_FRAME_NOTICES_H

#include <stdbool.h>

#include <tracekit/notice.h>

/* The handler in cli_options(). A command that sets its own can pass notices on to it. */
void cli_show_notice(void *context, const tracekit_notice *notice);

/* Says that a trace was left out, and why. That counts as lost events. */
void cli_report_lost_input(const char *cause);

/* Says how many were left out. The frame does so at the exit; a closing line may do it before. */
void cli_sum_up_notices(void);

bool cli_events_were_lost(void);

#endif
