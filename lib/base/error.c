#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(tk_error *error, const char *format, va_list values) TK_PRINTF(2, 0);

static void append(tk_error *error, const char *format, va_list values)
{
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, values);
}

tracekit_status tk_fail(tk_error *error, tracekit_status status, const char *format, ...)
{
    if (error->status)
        return error->status;
    *error = (tk_error){.status = status, .offset = TK_NO_OFFSET};
    va_list values;
    va_start(values, format);
    append(error, format, values);
    va_end(values);
    return status;
}

tracekit_status tk_fail_at(tk_error *error, tracekit_status status, const char *file,
                           tk_place place, const char *format, ...)
{
    if (error->status)
        return error->status;
    if (place.line)
        tk_fail(error, status, "%.600s:%" PRIu32 ":%" PRIu64 ": ", file, place.line, place.column);
    else if (place.offset != TK_NO_OFFSET)
        tk_fail(error, status, "%.600s: byte %" PRIu64 ": ", file, place.offset);
    else
        tk_fail(error, status, "%.600s: ", file);
    error->offset = place.offset;
    va_list values;
    va_start(values, format);
    append(error, format, values);
    va_end(values);
    return status;
}

tracekit_status tk_fail_errno(tk_error *error, const char *format, ...)
{
    int number = errno;
    char cause[128];
    if (strerror_r(number, cause, sizeof cause) != 0)
        snprintf(cause, sizeof cause, "error %d", number);
    char action[sizeof error->message - sizeof cause - 2];
    va_list values;
    va_start(values, format);
    vsnprintf(action, sizeof action, format, values);
    va_end(values);
    tracekit_status status = number == ENOMEM ? TRACEKIT_ERROR_MEMORY : TRACEKIT_ERROR_IO;
    return tk_fail(error, status, "%s: %s", action, cause);
}

tracekit_status tk_fail_memory(tk_error *error)
{
    return tk_fail(error, TRACEKIT_ERROR_MEMORY, "%s", tracekit_status_text(TRACEKIT_ERROR_MEMORY));
}

tracekit_status tk_fail_like(tk_error *error, const tk_error *cause)
{
    if (!error->status && cause->status)
        *error = *cause;
    return error->status;
}

const char *tracekit_status_text(tracekit_status status)
{
    switch (status) {
    case TRACEKIT_OK:
        return "success";
    case TRACEKIT_EOF:
        return "no more events";
    case TRACEKIT_ERROR_IO:
        return "input or output failed";
    case TRACEKIT_ERROR_MEMORY:
        return "out of memory";
    case TRACEKIT_ERROR_USAGE:
        return "wrong usage";
    case TRACEKIT_ERROR_NOT_A_TRACE:
        return "not a trace";
    case TRACEKIT_ERROR_DAMAGED:
        return "the trace is damaged";
    case TRACEKIT_ERROR_LIMIT:
        return "a limit was exceeded";
    case TRACEKIT_ERROR_CANCELLED:
        return "cancelled";
    case TRACEKIT_ERROR_MISSING:
        return "the trace lacks what was asked for";
    }
    return "unknown status";
}
