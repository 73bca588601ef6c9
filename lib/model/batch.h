/* A run of events with the memory that they point into. Stages hand these on, across threads too.
 */
#ifndef TK_MODEL_BATCH_H
#define TK_MODEL_BATCH_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "model/event.h"
#include "model/fault.h"

/* A batch of about this size stays in the cache while it passes through the stages. */
enum {
    TK_BATCH_EVENTS = 1024,
    TK_BATCH_BYTES = 256 * 1024
};

/* A fault that a reader met, on its way to the caller's thread. */
typedef struct tk_sighting {
    tk_fault fault;
    tk_place place;
    uint64_t count;
    size_t events_before;
} tk_sighting;

/*
 * All zeros is an empty batch. Whoever holds one may change its events, their arguments and their
 * fields in place, but not the bytes of a string. Events may also point to memory of the source
 * that filled the batch, which lasts until that source is freed.
 */
typedef struct tk_batch {
    TK_ARRAY(tk_event) events;
    tk_arena arena;
    tk_buffer input; /* the bytes that the events were parsed from */
    TK_ARRAY(tk_sighting) sightings;
} tk_batch;

static inline bool tk_batch_is_full(const tk_batch *batch)
{
    return batch->events.count >= TK_BATCH_EVENTS || batch->arena.size >= TK_BATCH_BYTES;
}

/*
 * A batch has often last been in another core's cache, and fetching a line from there takes as long
 * as making several events. So a loop that fills one, or is the first to read it, calls these.
 */
enum {
    TK_EVENTS_AHEAD = 12
};

TK_ALWAYS_INLINE void tk_expect_more_events(const tk_event *event, const void *list_memory)
{
    tk_expect_write(event, TK_EVENTS_AHEAD * sizeof *event);
    tk_expect_write(event, TK_EVENTS_AHEAD * sizeof *event + TK_CACHE_LINE);
    for (size_t line = 0; line < 4; line++)
        tk_expect_write(list_memory, 1536 + line * TK_CACHE_LINE);
}

TK_ALWAYS_INLINE void tk_expect_later_events(const tk_event *event, const tk_event *end)
{
    tk_expect_read(event, 2 * TK_EVENTS_AHEAD * sizeof *event);
    tk_expect_read(event, 2 * TK_EVENTS_AHEAD * sizeof *event + TK_CACHE_LINE);
    if (end - event <= TK_EVENTS_AHEAD)
        return;
    const tk_event *later = event + TK_EVENTS_AHEAD;
    if (later->field_count | later->arg_count) {
        const tk_arg *list = later->arg_count ? later->args : later->fields;
        for (size_t line = 0; line < 4; line++)
            tk_expect_read(list, line * TK_CACHE_LINE);
    }
}

/* Those that return a bool return false if there is no memory. */

/* Adds a copy that points into this batch alone. */
bool tk_batch_add_copy(tk_batch *batch, const tk_event *event);

/* Adds a copy of a piece of a top-level member. The pieces' texts join to compact, valid JSON. */
bool tk_batch_add_member(tk_batch *batch, tk_str key, tk_str text, bool continues);

/* Notes a fault. Once the batch has noted many, a repeat only counts. */
bool tk_batch_add_sighting(tk_batch *batch, tk_fault fault, tk_place place);

void tk_batch_swap(tk_batch *a, tk_batch *b);
void tk_batch_clear(tk_batch *batch);
void tk_batch_free(tk_batch *batch);

#endif
