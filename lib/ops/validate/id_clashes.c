#include "ops/validate/id_clashes.h"

bool tk_enter_viewer_track(tk_word_map *tracks, const tk_event *begin, const tk_slice *span,
                           uint64_t *key)
{
    tk_event seen = *begin;
    seen.phase = 'b';
    seen.fields = TK_FIELD(begin, "id") ? TK_FIELD(begin, "id") : TK_FIELD(begin, "id2");
    seen.field_count = seen.fields != NULL;
    tk_async_link link;
    tk_async_link_of(&seen, &link);
    *key = tk_hash_pair(tk_link_key(link.track), 0) | 1;
    tk_viewer_track *entry = tk_word_map_get(tracks, *key, NULL);
    if (entry && entry->open && entry->track != span->track)
        *key = 0;
    else if (entry)
        *entry = (tk_viewer_track){span->track, entry->open + 1};
    return entry;
}

void tk_leave_viewer_track(tk_word_map *tracks, uint64_t key)
{
    tk_viewer_track *entry = key ? tk_word_map_find(tracks, key) : NULL;
    if (entry && --entry->open == 0)
        tk_word_map_remove(tracks, entry);
}
