/*
 * Prefetching a batch's memory, which is often in another core's cache.
 *
 * Where cores share no cache, fetching a line takes as long as making several events, and a loop
 * that fills a batch runs at a fifth of its speed without this. The addresses need not be valid.
 */
#ifndef TK_MODEL_AHEAD_H
#define TK_MODEL_AHEAD_H

#include "model/event.h"

enum {
    TK_EVENTS_AHEAD = 12,
    TK_LIST_BYTES_AHEAD = 1536,
    TK_LIST_LINES = 4
};

TK_ALWAYS_INLINE void tk_expect_read(const void *base, size_t distance)
{
    __builtin_prefetch((const void *)((uintptr_t)base + distance));
}

TK_ALWAYS_INLINE void tk_expect_write(const void *base, size_t distance)
{
#ifdef __x86_64__ /* all of these have prefetchw, but compilers emit it only with -march */
    __asm__("prefetchw %0" : : "m"(*(const char *)((uintptr_t)base + distance)));
#else
    __builtin_prefetch((const void *)((uintptr_t)base + distance), 1);
#endif
}

/* For a loop that fills a batch, at each event. */
TK_ALWAYS_INLINE void tk_expect_more_events(const tk_event *event)
{
    for (size_t line = 0; line < sizeof *event; line += TK_CACHE_LINE)
        tk_expect_write(event, TK_EVENTS_AHEAD * sizeof *event + line);
}

/* Likewise, where lists follow one another in memory. */
TK_ALWAYS_INLINE void tk_expect_more_lists(const void *latest)
{
    for (size_t line = 0; line < TK_LIST_LINES; line++)
        tk_expect_write(latest, TK_LIST_BYTES_AHEAD + line * TK_CACHE_LINE);
}

/* Asks for one event, and for the lists of a nearer one. Either may be NULL. */
TK_ALWAYS_INLINE void tk_expect_event(const tk_event *far, const tk_event *near)
{
    for (size_t line = 0; line < sizeof *far; line += TK_CACHE_LINE)
        tk_expect_read(far, line);
    if (near && (near->field_count | near->arg_count)) {
        const tk_arg *list = near->arg_count ? near->args : near->fields;
        for (size_t line = 0; line < TK_LIST_LINES; line++)
            tk_expect_read(list, line * TK_CACHE_LINE);
    }
}

/* For the first loop that reads a batch, at each event. `left` counts that one too. */
TK_ALWAYS_INLINE void tk_expect_later_events(const tk_event *event, size_t left)
{
    tk_expect_event((const tk_event *)((uintptr_t)event + 2 * sizeof *event * TK_EVENTS_AHEAD),
                    left > TK_EVENTS_AHEAD ? event + TK_EVENTS_AHEAD : NULL);
}

#endif
