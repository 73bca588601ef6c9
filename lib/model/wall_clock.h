/* The clock time of a trace's time 0, as its members or metadata declare it. */
#ifndef TK_MODEL_WALL_CLOCK_H
#define TK_MODEL_WALL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"

/* The members in which tracekit declares a base. They outrank other producers' of their kind. */
#define TK_BASE_MEMBER "baseTimeNanoseconds"
#define TK_STEADY_BASE_MEMBER "steadyBaseTimeNanoseconds"

/* All zeros has seen no base. It holds nothing that needs freeing. */
typedef struct tk_wall_clock {
    int64_t base;  /* in nanoseconds */
    unsigned rank; /* of the declaration, or 0 */
    size_t size;   /* of the pieces so far, which may be more than `text` holds */
    char text[4096];
} tk_wall_clock;

/* Whether a member of this key goes stale when times are shifted. */
bool tk_is_clock_member(tk_str key);

/* Takes note of a metadata event, or of a piece of any top-level member. */
void tk_wall_clock_read(tk_wall_clock *clock, const tk_event *event);

/* Whether a time can only be meant as a Unix time: one from 2001 to 2100. */
static inline bool tk_is_unix_time(int64_t time)
{
    return time >= INT64_C(1000000000000000000) && time < INT64_C(4102444800000000000);
}

/*
 * The Unix base of a trace whose timed events lie from `first` to `last`; false if it has none.
 * Unix times have base 0 whatever the members say.
 */
bool tk_wall_clock_base(const tk_wall_clock *clock, int64_t first, int64_t last, int64_t *base);

/* For a trace without one: its base on a clock that the processes of one machine share. */
bool tk_steady_clock_base(const tk_wall_clock *clock, int64_t *base);

#endif
