/*
 * A thread buffer is what one thread records with: a chunk to fill, and the stack of open spans.
 * Nothing here is shared, so the usual event needs no lock. A signal handler that interrupts its
 * thread's buffer at work gets a further buffer.
 */
#ifndef TK_RECORD_CORE_THREAD_BUFFER_H
#define TK_RECORD_CORE_THREAD_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record/core/records.h"
#include "record/core/request.h"
#include "record/core/session.h"

enum {
    TK_DEEPEST_SPAN = 4096,
    TK_SCRATCH_SIZE = 256 * 1024
};

/* What the end of a span has to do, if that is more than patching its record. */
enum {
    TK_SPAN_CONTESTED = 1 << 0,     /* see TK_CONTESTED_BEGIN */
    TK_SPAN_OUT_OF_REACH = 1 << 1,  /* its begin is written, and needs an end record */
    TK_SPAN_HELD_BACK = 1 << 2,     /* nothing is written until its end */
    TK_SPAN_SILENT = 1 << 3,        /* nothing is ever written */
    TK_SPAN_RESTORES_TASK = 1 << 4, /* `outer_task` is set */
    TK_SPAN_USES_SCRATCH = 1 << 5,  /* `scratch_mark` is set */
    TK_SPAN_ENDS_OUTER = 1 << 6,    /* the end of the span around it came early */
    TK_SPAN_OTHER_CLOCK = 1 << 7,   /* its times do not come from the counter */
    TK_SPAN_HAS_NO_RECORD = TK_SPAN_OUT_OF_REACH | TK_SPAN_HELD_BACK | TK_SPAN_SILENT
};

/* Whether a chunk has a string. The short path needs a thread index and the counter too. */
enum {
    TK_UNDEFINED,
    TK_DEFINED,
    TK_DEFINED_FOR_SHORT_PATH
};

typedef struct tk_open_span {
    const tk_name *category;
    const tk_name *name;
    int64_t start;
    uint64_t *record; /* a begin, with a last word to spare for the end time */
    union {
        struct {
            uint32_t inner_begins; /* open directly inside it, and not on the stack */
            uint8_t duties;
            bool is_scope;
            uint16_t extra_words; /* of the record, whose header is lost if the file is cut */
        };
        uint64_t state; /* so that the short path sets all four with one store */
    };
    const tk_request *held; /* these two, for a span that is held back; `held` may be NULL */
    int64_t minimum;
    size_t scratch_mark;
    tracekit_task outer_task;
} tk_open_span;

typedef struct tk_thread_buffer {
    uint64_t *cursor; /* at the header of the padding that reaches to `limit`, if any is left */
    uint64_t *limit;  /* the end of a page */
    uint32_t generation;
    uint32_t depth;
    bool busy;
    uint8_t thread_ref;
    uint8_t begin_type;
    uint8_t new_definition; /* what a string becomes in `defined` */
    uint8_t begin_duties;
    uint64_t begin_header; /* of a plain begin, but for its names */
    tk_timer timer;
    uint64_t plain_states[2]; /* the `state` of a plain begin, and of a plain scope */

    tk_chunk chunk;
    size_t next_chunk_words;
    int64_t retry_time; /* when to ask again for a chunk */
    uint32_t owed_ends; /* end records that found no room */
    int64_t owed_end_time;
    tk_begin_mode begins;
    int64_t pid;
    int64_t tid;
    bool has_sink;
    bool is_introduced; /* the chunk has the thread's record */
    bool is_titled;     /* the trace has the thread's name */
    bool is_for_notes;
    bool is_nested;
    struct tk_thread_buffer
        *next; /* the buffer for handlers; of a parked buffer, the next that is parked */
    char title[TK_LONGEST_TITLE + 1];
    size_t scratch_used;
    size_t last_defined;
    uint8_t defined[TK_FXT_MAX_STRING_INDEX + 1]; /* the strings that the chunk has */
    tk_open_span spans[TK_DEEPEST_SPAN + 1];      /* the first stands for the thread itself */
    uint64_t scratch[TK_SCRATCH_SIZE / 8];        /* a stack of what open spans have copied */
} tk_thread_buffer;

extern TK_THREAD_LOCAL tk_thread_buffer *tk_own_buffer;

TK_ALWAYS_INLINE void tk_thread_buffer_enter(tk_thread_buffer *buffer)
{
    TK_STORE(buffer->busy, true);
    TK_SIGNAL_FENCE();
}

TK_ALWAYS_INLINE void tk_thread_buffer_leave(tk_thread_buffer *buffer)
{
    TK_SIGNAL_FENCE();
    TK_STORE(buffer->busy, false);
}

TK_ALWAYS_INLINE bool tk_thread_buffer_is_current(const tk_thread_buffer *buffer)
{
    return buffer->generation == TK_LOAD(tk_session.generation);
}

/* Whether the event is on the buffer's own thread. */
static inline bool tk_thread_buffer_owns(const tk_thread_buffer *buffer, const tk_request *request)
{
    return request->pid == buffer->pid && request->tid == buffer->tid;
}

/* The calling thread's first buffer that is not at work, or NULL. */
static inline tk_thread_buffer *tk_idle_buffer(void)
{
    tk_thread_buffer *buffer = tk_own_buffer;
    while (buffer && buffer->busy)
        buffer = buffer->next;
    return buffer;
}

/* Until it has restated a string, a buffer takes the general path, which does all that is due. */
static inline void tk_thread_buffer_forget_strings(tk_thread_buffer *buffer)
{
    memset(buffer->defined, TK_UNDEFINED, buffer->last_defined + 1);
    buffer->last_defined = 0;
}

/* Shows the record at the cursor, all of whose `words` but the header are in place. */
TK_ALWAYS_INLINE void tk_thread_buffer_commit(tk_thread_buffer *buffer, uint64_t *record,
                                              uint64_t header, size_t words)
{
    uint64_t *next = record + words;
    if (TK_LIKELY(next < buffer->limit))
        *next = tk_padding((size_t)(buffer->limit - next));
    TK_PUBLISH(*record, header);
    TK_PUBLISH(buffer->cursor, next);
}

/* thread_buffer.c: creating and retiring a buffer. */

/* A buffer of the calling thread, current and entered, or NULL if there is no memory. */
tk_thread_buffer *tk_thread_buffer_acquire(void);

/* Drops the chunk and the spans of an earlier recording. */
void tk_thread_buffer_abandon(tk_thread_buffer *buffer);

/* These need the lock. A new buffer has yet to catch up; a retired one has no chunk. */
tk_thread_buffer *tk_thread_buffer_new(void);
void tk_thread_buffer_catch_up(tk_thread_buffer *buffer);
void tk_thread_buffer_retire(tk_thread_buffer *buffer);

/* Before the sink closes, in a forked child, and before the library goes. All need the lock. */
void tk_thread_buffers_retire(void);
void tk_thread_buffers_forget(void);
void tk_thread_buffers_unload(void);

/* chunks.c: room in a chunk. What fails here is counted as lost. */

/* Moves the cursor to room for a record that may refer to these names, which may be NULL. */
bool tk_thread_buffer_reserve(tk_thread_buffer *buffer, size_t words, const tk_name *category,
                              const tk_name *name);

/* Adds records that refer to no table, and keeps them together. */
bool tk_thread_buffer_add_records(tk_thread_buffer *buffer, const uint64_t *records, size_t words);

/* Writes the thread's name if the trace lacks it. */
void tk_thread_buffer_introduce(tk_thread_buffer *buffer);

/* Needs the lock. */
void tk_thread_buffer_release_chunk(tk_thread_buffer *buffer);

/* encode.c: events. */

/* The words of the one record for it, or 0 if it needs more than a plain record. */
size_t tk_thread_buffer_measure(const tk_thread_buffer *buffer, const tk_request *request);

/* Adds the record that was measured, and returns it or NULL. A begin may get a spare word. */
uint64_t *tk_thread_buffer_add_plain(tk_thread_buffer *buffer, const tk_request *request,
                                     size_t words, bool spare);

/* Writes a span's argument, and returns its end. NULL if it does not fit, or needs a note. */
uint64_t *tk_put_argument(uint64_t *at, const uint64_t *end, const tracekit_detail *detail);

/* Adds it in whichever form it needs. */
bool tk_thread_buffer_add(tk_thread_buffer *buffer, const tk_request *request);

/* workspace.c: adds it through tk_record_encode_rich. */
bool tk_thread_buffer_add_rich(tk_thread_buffer *buffer, const tk_request *request);

#endif
