#include "report/stats/open_spans.h"

#include <stdlib.h>

/* A search of the whole track for each end could take quadratic time. */
enum {
    NAME_SEARCH_DEPTH = 64
};

tk_span_index tk_open_spans_grow(tk_open_spans *tracks)
{
    if (tracks->pool.count == UINT32_MAX || !TK_RESERVE(tracks->pool, 2))
        return 0;
    size_t index = TK_MAX(tracks->pool.count, 1);
    tracks->pool.items[index].below = 0;
    tracks->pool.count = index + 1;
    return (tk_span_index)index;
}

tk_span_index *tk_track_find_async(tk_open_spans *tracks, tk_stats_track *track,
                                   const tk_event *end)
{
    if (track->depth == 1 || end->name.size == 0)
        return &track->top;
    uint32_t name_hash = tk_str_hash(end->name);
    tk_span_index *link = &track->top;
    for (int depth = 0; *link && depth < NAME_SEARCH_DEPTH; depth++) {
        tk_stats_span *span = tk_span_at(tracks, *link);
        if (span->name_hash == name_hash)
            return link;
        link = &span->below;
    }
    return &track->top;
}

size_t tk_open_spans_bytes(const tk_open_spans *tracks)
{
    return tracks->pool.count * sizeof(tk_stats_span) + tk_word_map_bytes(&tracks->async);
}

void tk_open_spans_free(tk_open_spans *tracks)
{
    free(tracks->pool.items);
    tk_word_map_free(&tracks->async);
    *tracks = TK_OPEN_SPANS_INIT;
}
