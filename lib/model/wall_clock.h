/* The wall-clock time of a trace's time 0, as its top-level members declare it. */
#ifndef TK_MODEL_WALL_CLOCK_H
#define TK_MODEL_WALL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"

/* The member in which tracekit declares a base. It outranks the other producers' members. */
#define TK_BASE_MEMBER "baseTimeNanoseconds"

/* All zeros has seen no member. It holds nothing that needs freeing. */
typedef struct tk_wall_clock {
    const char *member; /* the key that declared the base, or NULL */
    int64_t base;       /* Unix time in nanoseconds */
    unsigned rank;
    size_t size; /* of the pieces so far, which may be more than `text` holds */
    char text[4096];
} tk_wall_clock;

/* Whether a member of this key can declare a base, and so goes stale when times are shifted. */
bool tk_is_clock_member(tk_str key);

/* Takes note of a piece of any top-level member. */
void tk_wall_clock_read(tk_wall_clock *clock, const tk_event *piece);

/* Whether a time can only be meant as a Unix time: one from 2001 to 2100. */
static inline bool tk_is_unix_time(int64_t time)
{
    return time >= INT64_C(1000000000000000000) && time < INT64_C(4102444800000000000);
}

/*
 * The base of a trace whose timed events lie from `first` to `last`; false if it has none. Unix
 * times have base 0 whatever the members say.
 */
bool tk_wall_clock_base(const tk_wall_clock *clock, int64_t first, int64_t last, int64_t *base);

#endif
