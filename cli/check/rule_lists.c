#include "check/rule_lists.h"

#include <stdio.h>
#include <string.h>

#include <tracekit/validate.h>

#include "frame/messages.h"
#include "frame/suggest.h"

static int refuse(const char *name)
{
    cli_suggestion suggestion = {.typed = name};
    for (size_t index = 0; tracekit_rule_at(index); index++)
        cli_consider(&suggestion, tracekit_rule_name(tracekit_rule_at(index)));
    if (suggestion.best)
        return cli_usage_error("there is no rule '%s'; did you mean '%s'?", name, suggestion.best);
    return cli_usage_error("there is no rule '%s'; 'tracekit validate --list-rules' lists them",
                           name);
}

int cli_for_each_rule(const cli_list *values, cli_rule_action act, void *context)
{
    for (size_t index = 0; index < values->count; index++) {
        const char *rest = values->items[index];
        do {
            char name[100];
            size_t length = strcspn(rest, ",");
            snprintf(name, sizeof name, "%.*s", (int)length, rest);
            int status = tracekit_rule_find(name) ? act(context, name) : refuse(name);
            if (status != CLI_DONE)
                return status;
            rest += length;
        } while (*rest++);
    }
    return CLI_DONE;
}
