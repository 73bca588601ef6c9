/*
 * How many spans of a group run at once.
 *
 * It follows what adds to the group's total: on each thread or async track, the outermost span.
 * Most groups never have two at once, so only the time in which they do is counted. The wall time
 * is the total without that.
 */
#ifndef TK_ANALYSIS_STATS_CONCURRENCY_H
#define TK_ANALYSIS_STATS_CONCURRENCY_H

#include "base/arena.h"
#include "base/min_heap.h"
#include "model/event.h"

/* Which spans of a group a figure is of. */
typedef enum tk_span_kind {
    TK_THREAD_SPANS,
    TK_ASYNC_SPANS,
    TK_ALL_SPANS,
    TK_SPAN_KINDS
} tk_span_kind;

typedef struct tk_overlap {
    uint64_t running[TK_SPAN_KINDS]; /* all 0 while there is at most one */
    int64_t now;
    tk_min_heap ends; /* of those whose end is known, which are no async ones */
    /* For TK_ALL_SPANS, these two hold only what it adds that both kinds run together. */
    int64_t surplus[TK_SPAN_KINDS];
    uint64_t peak[TK_SPAN_KINDS];
} tk_overlap;

/* Start with TK_CONCURRENCY_INIT. Starts and stops must come in time order. */
typedef struct tk_concurrency {
    int64_t busy_until;  /* TK_NEVER_ENDS while that is unknown, or several are running */
    tk_overlap *overlap; /* NULL until two have run at once */
    bool is_async;       /* the one that runs alone */
} tk_concurrency;

#define TK_CONCURRENCY_INIT ((tk_concurrency){.busy_until = INT64_MIN})

/* The slow paths of the calls below. */
bool tk_concurrency_join(tk_concurrency *group, int64_t start, int64_t end, bool is_async,
                         tk_arena *arena);
void tk_concurrency_leave(tk_concurrency *group, int64_t time, bool is_async);

/* `end` is TK_NEVER_ENDS if a stop will tell it. False if there is no memory. */
TK_ALWAYS_INLINE bool tk_concurrency_start(tk_concurrency *group, int64_t start, int64_t end,
                                           bool is_async, tk_arena *arena)
{
    if (TK_UNLIKELY(start < group->busy_until))
        return tk_concurrency_join(group, start, end, is_async, arena);
    group->busy_until = end;
    group->is_async = is_async;
    return true;
}

TK_ALWAYS_INLINE void tk_concurrency_stop(tk_concurrency *group, int64_t time, bool is_async)
{
    if (TK_UNLIKELY(group->overlap) && group->overlap->running[TK_ALL_SPANS])
        tk_concurrency_leave(group, time, is_async);
    else
        group->busy_until = time;
}

/* Ends a trace. The next has a clock of its own, so its spans overlap none of these. */
void tk_concurrency_finish(tk_concurrency *group, int64_t trace_end);

/* The total less the wall time, and the most spans at once. */
int64_t tk_concurrency_surplus(const tk_concurrency *group, tk_span_kind kind);
uint64_t tk_concurrency_peak(const tk_concurrency *group, tk_span_kind kind);

/* Frees what is not in the arena. */
void tk_concurrency_free(tk_concurrency *group);

#endif
