/* The recorder's clock: the time-stamp counter scaled to nanoseconds, or else CLOCK_MONOTONIC. */
#ifndef TK_RECORD_CORE_CLOCK_H
#define TK_RECORD_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/compiler.h"
#include "base/wide.h"

enum {
    TK_CLOCK_TEXT_SIZE = 80,
    TK_MILLISECOND = 1000000,
    TK_SECOND = 1000000000
};

/* A rate never changes once measured, so all processes that share one agree to the nanosecond. */
typedef struct tk_clock {
    uint64_t scale;    /* nanoseconds a tick, times 2^64; 0 if the counter is not used */
    uint64_t offset;   /* added to the scaled counter, modulo 2^64 */
    int64_t wall_base; /* the Unix time of time 0 */
} tk_clock;

static inline int64_t tk_system_time(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * TK_SECOND + now.tv_nsec;
}

static inline uint64_t tk_counter(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static inline uint64_t tk_clock_scale(const tk_clock *clock, uint64_t ticks)
{
    return tk_multiply(ticks, clock->scale).high;
}

/* Only for a clock that has a scale. */
TK_ALWAYS_INLINE int64_t tk_clock_count(const tk_clock *clock)
{
    return (int64_t)(tk_clock_scale(clock, tk_counter()) + clock->offset);
}

/* Async-signal-safe. */
TK_ALWAYS_INLINE int64_t tk_clock_now(const tk_clock *clock)
{
    return clock->scale ? tk_clock_count(clock) : tk_system_time(CLOCK_MONOTONIC);
}

/* Takes about a millisecond. */
tk_clock tk_clock_measure(void);

/* The value of $TRACEKIT_CLOCK. Parsing gives false for NULL and for any other text. */
void tk_clock_to_text(const tk_clock *clock, char text[TK_CLOCK_TEXT_SIZE]);
bool tk_clock_from_text(const char *text, tk_clock *clock);

#endif
