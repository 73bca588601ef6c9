/* Where buffers get their chunks from. */
#ifndef TK_RECORD_CORE_SINK_H
#define TK_RECORD_CORE_SINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "record/core/trace_file.h"

enum {
    TK_PAGE_WORDS = 512,
    TK_PAGE_SIZE = TK_PAGE_WORDS * 8,
    TK_SMALLEST_RING = 64 * 1024
};

typedef struct tk_chunk tk_chunk;

/* Whole pages, which one buffer fills. Each chunk defines its own strings and thread. */
struct tk_chunk {
    uint64_t *start;
    uint64_t *end;
    /*
     * Gives the chunk back, filled up to `cursor`. It needs the lock, and may come long after the
     * stop. NULL for a mapping of its own, which needs only unmapping.
     */
    void (*release)(const tk_chunk *chunk, uint64_t *cursor);
    void *owner;
    uint64_t place; /* the offset in a file, or the number in a ring */
};

/* What a buffer asks for. */
typedef struct tk_chunk_order {
    size_t least_words;
    size_t wanted_words;
    uint64_t *const *cursor; /* where the buffer publishes how far it has written */
    bool for_notes;          /* it must not wait, and a ring should never reuse it */
} tk_chunk_order;

/* What a buffer does with the begin records of its open spans. */
typedef enum tk_begin_mode {
    TK_BEGINS_STAY,     /* they are patched in place, until the buffer leaves their chunk */
    TK_BEGINS_FOLLOW,   /* they move along to each new chunk, since old ones are reused */
    TK_BEGINS_CONTESTED /* another thread may take them away at any time */
} tk_begin_mode;

/* The methods need the lock, and those that fail set the session's error. */
typedef struct tk_sink {
    tk_begin_mode begins;
    size_t most_words;  /* of a chunk */
    uint64_t *front;    /* the first page of the trace, where it stays in reach */
    size_t front_words; /* that are mapped with it */
    bool is_mapped_file;
    bool (*take)(const tk_chunk_order *order, tk_chunk *chunk);
    /* Before the close: that buffer will write no more. May be NULL. */
    void (*trim)(const tk_chunk *chunk, const uint64_t *cursor);
    /* May be NULL. */
    void (*flush)(void);
    void (*close)(void);
    /* In a forked child: lets go of the parent's output without touching it. */
    void (*forget)(void);
} tk_sink;

/* Both take over the file if they succeed. A ring without one lies in memory. */
const tk_sink *tk_file_sink_open(const tk_trace_file *given, tk_error *error);
const tk_sink *tk_ring_sink_open(const tk_trace_file *given, uint64_t size, tk_error *error);

/* The bytes that tk_ring_copy may need, or 0 if no ring is open. */
size_t tk_ring_size(void);

/* Copies the ring as a trace, and returns the end of the copy. */
uint64_t *tk_ring_copy(uint64_t *to);

#endif
