/* The values of options that name rules. */
#ifndef CLI_CHECK_RULE_LISTS_H
#define CLI_CHECK_RULE_LISTS_H

#include "frame/values.h"

/* Returns an exit status. */
typedef int (*cli_rule_action)(void *context, const char *rule);

/* Acts on each rule of values such as "a" and "a,b", until one is unknown or fails. */
int cli_for_each_rule(const cli_list *values, cli_rule_action act, void *context);

#endif
