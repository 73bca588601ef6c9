/* A chunk in memory, which a buffer fills while the relay empties it. Hold the lock. */
#ifndef TK_RECORD_RELAY_CHUNK_H
#define TK_RECORD_RELAY_CHUNK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It is freed once both the buffer and the queue have released it. */
typedef struct tk_relay_chunk {
    struct tk_relay_chunk *next;
    size_t capacity;         /* in words */
    uint64_t *const *cursor; /* of the buffer that has it, if any */
    uint64_t *filled;        /* otherwise, how far it was filled */
    uint64_t *taken;
    bool is_queued;
    uint64_t words[];
} tk_relay_chunk;

/* NULL if there is no memory. */
tk_relay_chunk *tk_relay_chunk_new(size_t capacity, uint64_t *const *cursor);
void tk_relay_chunk_leave_buffer(tk_relay_chunk *chunk, uint64_t *filled);
void tk_relay_chunk_leave_queue(tk_relay_chunk *chunk);

/*
 * Copies what is new, after the definitions that it needs, to room for the chunk's capacity.
 * Returns the end of the copy, and adds the number of its events to `*events`.
 */
uint64_t *tk_relay_chunk_take(tk_relay_chunk *chunk, uint64_t *to, uint64_t *events);

/* Drops what is new, and returns the number of its events. */
uint64_t tk_relay_chunk_skip(tk_relay_chunk *chunk);

#endif
