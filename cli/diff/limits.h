/* The values of diff's --fail-above and --limit. */
#ifndef CLI_DIFF_LIMITS_H
#define CLI_DIFF_LIMITS_H

#include <tracekit/diff.h>

#include "frame/values.h"

/* For cli_option.take, each with the type that `target` points to. */
const char *cli_take_percentage(const cli_option *option, const char *text); /* double */
const char *cli_take_limit(const cli_option *option, const char *text);      /* cli_list */

/* Takes what cli_take_limit has collected. Returns the exit status. */
int cli_add_limits(tracekit_diff *diff, const cli_list *limits);

#endif
