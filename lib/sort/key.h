/* The order of events as far as each event tells it by itself; ties.h does the rest. */
#ifndef TK_SORT_KEY_H
#define TK_SORT_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/event.h"
#include "model/phase.h"

/* Ranks at one time. Complete events lie between the last two, the longest first. */
#define TK_RANK_MEMBER 0U
#define TK_RANK_UNTIMED 1U
#define TK_RANK_BEGIN_OR_END 2U
#define TK_RANK_POINT UINT64_MAX

typedef struct tk_sort_key {
    int64_t time;
    uint64_t rank;
    size_t position; /* of the event in its batch, or of its run among the runs */
} tk_sort_key;

TK_ALWAYS_INLINE tk_sort_key tk_key_of(char phase, unsigned flags, int64_t time, int64_t duration,
                                       size_t position)
{
    if (TK_UNLIKELY(!(flags & TK_HAS_TIME) || phase == TRACEKIT_PHASE_METADATA)) {
        uint64_t rank = phase == TRACEKIT_PHASE_MEMBER ? TK_RANK_MEMBER : TK_RANK_UNTIMED;
        return (tk_sort_key){INT64_MIN, rank, position};
    }
    bool is_at_half = flags & (TK_FOLLOWS_ITS_BEGIN | TK_PRECEDES_ITS_END);
    uint64_t rank = tk_is_begin_or_end(phase) || is_at_half ? TK_RANK_BEGIN_OR_END : TK_RANK_POINT;
    if (phase == TRACEKIT_PHASE_COMPLETE)
        rank = TK_RANK_BEGIN_OR_END + 1 +
               (flags & TK_HAS_DURATION ? (uint64_t)(INT64_MAX - TK_MAX(duration, 0)) : 0);
    return (tk_sort_key){time, rank, position};
}

/* For a sort by the keys of its batches, which are below 2^63. */
static inline tk_sort_key tk_explicit_key(uint64_t key, size_t position)
{
    return (tk_sort_key){(int64_t)key, TK_RANK_POINT, position};
}

static inline bool tk_key_is_timed(const tk_sort_key *key)
{
    return key->rank > TK_RANK_UNTIMED;
}

TK_ALWAYS_INLINE bool tk_key_precedes(const tk_sort_key *a, const tk_sort_key *b)
{
    if (TK_LIKELY(a->time != b->time))
        return a->time < b->time;
    return a->rank != b->rank ? a->rank < b->rank : a->position < b->position;
}

/* Quick on keys that are nearly in order. `scratch` holds half as many, rounded up. */
void tk_sort_keys(tk_sort_key *keys, size_t count, tk_sort_key *scratch);

#endif
