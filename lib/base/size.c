#include <strings.h>

#include <tracekit/options.h>

#include "base/number_parse.h"

#define DIGITS "0123456789"

/* The bytes of a unit such as "K", "KiB" or "KB", or 0. */
static double worth_of(const char *unit)
{
    static const char *const prefixes[] = {"K", "M", "G", "T"};
    if (!*unit || strcasecmp(unit, "B") == 0)
        return 1;
    bool is_decimal = strcasecmp(unit + 1, "B") == 0;
    if (unit[1] && !is_decimal && strcasecmp(unit + 1, "iB") != 0)
        return 0;
    double worth = 1;
    for (size_t i = 0; i < TK_COUNT(prefixes); i++) {
        worth *= is_decimal ? 1000 : 1024;
        if (strncasecmp(unit, prefixes[i], 1) == 0)
            return worth;
    }
    return 0;
}

tracekit_status tracekit_parse_size(const char *text, uint64_t *bytes)
{
    size_t length = strspn(text, DIGITS);
    if (text[length] == '.' && tk_is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    double number = 0;
    if (!tk_parse_double(tk_str_of(text, length), &number))
        return TRACEKIT_ERROR_USAGE;
    double size = number * worth_of(text + length) + 0.5;
    if (!(size >= 1))
        return TRACEKIT_ERROR_USAGE;
    if (size >= 0x1p63)
        return TRACEKIT_ERROR_LIMIT;
    *bytes = (uint64_t)size;
    return TRACEKIT_OK;
}
