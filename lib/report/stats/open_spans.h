/* The spans that are open, as a stack for each thread and each async id. */
#ifndef TK_REPORT_STATS_OPEN_SPANS_H
#define TK_REPORT_STATS_OPEN_SPANS_H

#include "base/array.h"
#include "base/word_map.h"
#include "report/stats/group.h"

/* The end of a span whose end event has yet to come, or that has none. */
#define TK_OPEN_ENDED INT64_MAX

/* A span's place in the pool. 0 is none. */
typedef uint32_t tk_span_index;

typedef struct tk_stats_span {
    int64_t start;
    int64_t end;
    tk_group *group;
    const tk_site *site;
    tk_span_index below;
    uint32_t name_hash;
    uint32_t frame; /* its stack, if stacks are kept */
    bool awaits_end;

    /*
     * The spans of one group that lie inside each other add to its total once. The outermost counts
     * them and keeps their latest end, and stays in the pool until the last has closed.
     */
    tk_span_index outermost;
    uint32_t members;
    int64_t latest_end;
} tk_stats_span;

/* All zeros is an empty track. */
typedef struct tk_stats_track {
    int64_t clock; /* self time has been given out up to here */
    tk_span_index top;
    uint32_t depth;
    uint32_t serial; /* not 0 while it is too deep to search, and its groups are in a table */
} tk_stats_track;

/* Start with TK_OPEN_SPANS_INIT. Pushing may move every span, and opening an async track every
 * track.
 */
typedef struct tk_open_spans {
    TK_ARRAY(tk_stats_span) pool;
    tk_span_index first_free;
    tk_word_map async; /* of tk_stats_track, by link */
} tk_open_spans;

#define TK_OPEN_SPANS_INIT ((tk_open_spans){.async = TK_WORD_MAP_OF(tk_stats_track)})

static inline tk_stats_span *tk_span_at(const tk_open_spans *tracks, tk_span_index index)
{
    return &tracks->pool.items[index];
}

/* A span for the pool's free list, or 0 if there is no memory. */
tk_span_index tk_open_spans_grow(tk_open_spans *tracks);

/* A new top span with only `below` set, or 0 if there is no memory. */
static inline tk_span_index tk_track_push(tk_open_spans *tracks, tk_stats_track *track)
{
    tk_span_index index = tracks->first_free ? tracks->first_free : tk_open_spans_grow(tracks);
    if (TK_UNLIKELY(!index))
        return 0;
    tk_stats_span *span = tk_span_at(tracks, index);
    tracks->first_free = span->below;
    span->below = track->top;
    track->top = index;
    track->depth++;
    return index;
}

/* Takes the span that `link` points to off the track. It stays valid until it is released. */
static inline tk_span_index tk_track_unlink(tk_open_spans *tracks, tk_stats_track *track,
                                            tk_span_index *link)
{
    tk_span_index index = *link;
    *link = tk_span_at(tracks, index)->below;
    track->depth--;
    return index;
}

static inline void tk_span_release(tk_open_spans *tracks, tk_span_index index)
{
    tk_span_at(tracks, index)->below = tracks->first_free;
    tracks->first_free = index;
}

/*
 * The link to the span that an async end closes on a track that is not empty: the nearest of its
 * name, else the innermost.
 */
tk_span_index *tk_track_find_async(tk_open_spans *tracks, tk_stats_track *track,
                                   const tk_event *end);

size_t tk_open_spans_bytes(const tk_open_spans *tracks);

/* Leaves them empty and ready for use. */
void tk_open_spans_free(tk_open_spans *tracks);

static inline size_t tk_word_map_bytes(const tk_word_map *map)
{
    return map->slot_count * map->slot_words * sizeof(uint64_t);
}

#endif
