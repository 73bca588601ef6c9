/* Times for messages, as values that can stand in a call of printf. */
#ifndef TK_BASE_TIME_TEXT_H
#define TK_BASE_TIME_TEXT_H

#include <string.h>

#include "base/number_format.h"

typedef struct tk_time_text {
    char text[TK_NUMBER_MAX + sizeof "us"];
} tk_time_text;

/* Exactly, as options take it: "1.5ms". */
static inline tk_time_text tk_duration_text(int64_t nanoseconds)
{
    tk_time_text time;
    *tk_put_duration(time.text, nanoseconds) = '\0';
    return time;
}

/* As "ts" spells it, so that it can be searched for: "1500.25us". */
static inline tk_time_text tk_instant_text(int64_t nanoseconds)
{
    tk_time_text time;
    memcpy(tk_put_microseconds(time.text, nanoseconds), "us", sizeof "us");
    return time;
}

#endif
