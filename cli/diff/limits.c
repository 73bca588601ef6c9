#include "diff/limits.h"

#include <stdlib.h>
#include <string.h>

#include "frame/messages.h"

/* Whether the text is a plain decimal number and then `unit`. */
static bool parse_number(const char *text, const char *unit, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && end == text + strspn(text, "0123456789.") && strcmp(end, unit) == 0;
}

/* The sign is required, since 0.1 could be meant as 10% or as 0.1%. */
const char *cli_take_percentage(const cli_option *option, const char *text)
{
    return parse_number(text, "%", option->target) ? NULL
                                                   : "give a percentage, such as 10% or 2.5%";
}

static bool parse_growth(const char *text, tracekit_limit_kind *kind, double *growth)
{
    int64_t nanoseconds;
    uint64_t bytes;
    if (strcmp(text, "off") == 0) {
        *kind = TRACEKIT_LIMIT_OFF;
        *growth = 0;
    } else if (parse_number(text, "%", growth)) {
        *kind = TRACEKIT_LIMIT_PERCENT;
    } else if (parse_number(text, "", growth)) {
        /* No growth at all is the same in every unit. */
        *kind = *growth > 0 ? TRACEKIT_LIMIT_AMOUNT : TRACEKIT_LIMIT_PERCENT;
    } else if (*text != '-' && !cli_parse_duration(text, &nanoseconds)) {
        *kind = TRACEKIT_LIMIT_NANOSECONDS;
        *growth = (double)nanoseconds;
    } else if (!cli_parse_size(text, &bytes)) {
        *kind = TRACEKIT_LIMIT_AMOUNT;
        *growth = (double)bytes;
    } else {
        return false;
    }
    return true;
}

/* A name may hold "=" too, so the last one counts. */
const char *cli_take_limit(const cli_option *option, const char *text)
{
    const char *sign = strrchr(text, '=');
    tracekit_limit_kind kind;
    double growth;
    if (!sign || sign == text || !parse_growth(sign + 1, &kind, &growth))
        return "give a glob and a growth, such as 'draw*=20%', 'load=5ms', 'heap=64M' or 'gc=off'";
    return cli_take_list(option, text);
}

int cli_add_limits(tracekit_diff *diff, const cli_list *limits)
{
    for (size_t at = 0; at < limits->count; at++) {
        const char *sign = strrchr(limits->items[at], '=');
        char *glob = strndup(limits->items[at], (size_t)(sign - limits->items[at]));
        if (!glob)
            return cli_report(TRACEKIT_ERROR_MEMORY, NULL);
        tracekit_limit_kind kind;
        double growth;
        if (parse_growth(sign + 1, &kind, &growth))
            tracekit_diff_add_limit(diff, glob, kind, growth);
        free(glob);
    }
    return cli_report(tracekit_diff_status(diff), tracekit_diff_message(diff));
}
