/*
 * The fast path: writing an event as the last event of its signature was written.
 *
 * That settles the refs of its name, category and keys, and its shape. What is left is to see that
 * the shape would rebuild this event too, and to write the values.
 */
#ifndef TK_FORMATS_FXT_WRITE_ENCODE_CACHE_H
#define TK_FORMATS_FXT_WRITE_ENCODE_CACHE_H

#include "formats/fxt/write/notes.h"
#include "model/signatures.h"

enum {
    TK_RECENT_EVENTS = 256
};

typedef struct tk_encode_cache {
    tk_signatures signatures;
    uint32_t generation;        /* of the tables that they refer to */
    const tk_signature *missed; /* the signature of the event at hand, if it has one */
    struct tk_recent_event {
        const tk_event *event;
        const tk_signature *signature;
    } recent[TK_RECENT_EVENTS];
} tk_encode_cache;

void tk_encode_cache_start(tk_encode_cache *cache);

/* Before each run of events, all of which must last until the next. */
static inline void tk_encode_cache_forget_events(tk_encode_cache *cache)
{
    memset(cache->recent, 0, sizeof cache->recent);
}

/* Writes the record, with the event's arguments, and its note; or returns false. */
bool tk_encode_from_cache(tk_encode_cache *cache, tk_notes *notes, const tk_event *event,
                          const tk_event_record *record);

/* After a miss: stores how the slow path wrote the event. `shape_index` is 0 for no shape. */
void tk_encode_cache_store(tk_encode_cache *cache, tk_notes *notes, const tk_event_record *record,
                           uint32_t shape_index);

void tk_encode_cache_free(tk_encode_cache *cache);

#endif
