/* Telling the series of counters apart. */
#ifndef TK_TIMELINE_SERIES_H
#define TK_TIMELINE_SERIES_H

#include "model/threads.h"
#include "timeline/links.h"

/* A counter belongs to its process, not to a thread. */
static inline uint64_t tk_counter_key(const tk_event *counter)
{
    uint64_t seed = tk_id_hash(tk_process_id(counter), tk_counter_id(counter));
    return tk_hash_bytes(counter->name.data, counter->name.size, seed);
}

/* Each argument is a series, and an event need not give them all. */
static inline uint64_t tk_series_key(uint64_t counter_key, const tk_arg *series)
{
    return tk_hash_bytes(series->key.data, series->key.size, counter_key);
}

#endif
