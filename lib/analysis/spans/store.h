/*
 * Spans in the order of their starts, in bounded memory.
 *
 * What is known at a span's start goes to a stream of chunks. What is known only at its end goes
 * to arrays, by its id. So one pass fills the store, however long a span stays open.
 */
#ifndef TK_ANALYSIS_SPANS_STORE_H
#define TK_ANALYSIS_SPANS_STORE_H

#include <tracekit/spans.h>

#include "analysis/stats/self_time.h"
#include "base/map.h"
#include "model/paged_array.h"
#include "report/thread_label.h"

/* A thread that has spans. */
typedef struct tk_span_thread {
    tk_thread_label label;
    tk_thread_label process;
    uint32_t index; /* in the store */
} tk_span_thread;

/* A name or a category. */
typedef struct tk_span_text {
    tk_str text;
    uint32_t index; /* in the store's dictionary, or TK_MAP_ABSENT */
} tk_span_text;

typedef struct tracekit_span {
    const tk_span_thread *thread;
    tk_span_text name;
    tk_span_text category;
    int64_t start;
    int64_t duration;
    int64_t self;
    int64_t cpu; /* or TK_NO_CPU_TIME */
    uint64_t id;
    uint64_t parent;
    uint32_t depth;
    bool is_async;
    bool is_unfinished;
    tk_str begin_args; /* these two are packed: see args.h */
    tk_str end_args;
    const struct tk_span_args *args; /* the same, unpacked */
} tk_span;

/* What a span's end adds, where it adds anything. */
typedef struct tk_span_extras {
    int64_t cpu;
    uint64_t args; /* from tk_store_end_args, or 0 */
} tk_span_extras;

/* Start with all zeros, and tk_store_start. A failure goes to the error. */
typedef struct tk_span_store {
    tk_options options;
    tk_error *error;
    uint64_t count;
    bool has_cpu_time;
    TK_ARRAY(tk_span_thread *) threads;
    tk_map dictionary;
    TK_ARRAY(struct tk_stored_chunk) chunks;
    tk_spool *starts;
    tk_buffer chunk; /* the one being filled */
    int64_t last_start;
    tk_paged_array times;
    tk_paged_array extras;
    tk_spool *end_args;
} tk_span_store;

tracekit_status tk_store_start(tk_span_store *store, const tk_options *options, tk_error *error);

/* Adds what a span has at its start, and gives it the next id, which is then `count`. */
void tk_store_begin(tk_span_store *store, const tk_span *span);

uint64_t tk_store_end_args(tk_span_store *store, tk_str args);

/* No time is negative, which leaves a bit in each. */
typedef struct tk_stored_times {
    uint64_t duration_and_unfinished;
    uint64_t self_and_has_extras;
} tk_stored_times;

TK_ALWAYS_INLINE void tk_store_times(tk_span_store *store, uint64_t id, tk_span_times times)
{
    *TK_PAGED_AT(&store->times, tk_stored_times, id) = (tk_stored_times){
        (uint64_t)times.length << 1 | times.is_unfinished, (uint64_t)times.self << 1};
}

/* For a span whose times are stored. */
void tk_store_extras(tk_span_store *store, uint64_t id, tk_span_extras extras);

/* Makes all spans so far readable. */
tracekit_status tk_store_flush(tk_span_store *store);

/* How full a store was after a flush. */
typedef struct tk_store_mark {
    uint64_t spans;
    size_t threads;
    size_t chunks;
} tk_store_mark;

static inline tk_store_mark tk_store_mark_of(const tk_span_store *store)
{
    return (tk_store_mark){store->count, store->threads.count, store->chunks.count};
}

/* After a flush, forgets what was added since the mark. */
static inline void tk_store_truncate(tk_span_store *store, tk_store_mark mark)
{
    store->count = mark.spans;
    store->threads.count = mark.threads;
    store->chunks.count = mark.chunks;
}

void tk_store_free(tk_span_store *store);

/* All zeros is before the first span. */
typedef struct tk_store_cursor {
    size_t next_chunk;
    tk_buffer chunk;
    size_t at;
    tk_buffer end_args;
    tk_span span; /* without `args`; it points into the buffers */
} tk_store_cursor;

/* False at the end, and after a failure. */
bool tk_store_next(tk_span_store *store, tk_store_cursor *cursor);

/* Leaves it before the first span. */
void tk_store_cursor_free(tk_store_cursor *cursor);

#endif
