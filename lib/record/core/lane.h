/*
 * A lane is what one thread records with: a chunk to fill, and the stack of open spans. Nothing
 * here is shared, so the usual event needs no lock. A signal handler that interrupts its thread's
 * lane at work gets a further lane.
 */
#ifndef TK_RECORD_CORE_LANE_H
#define TK_RECORD_CORE_LANE_H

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

typedef struct tk_span {
    const tk_name *category;
    const tk_name *name;
    int64_t start;
    uint64_t *record;      /* a begin, with a last word to spare for the end time */
    uint32_t inner_begins; /* open directly inside it, and not on the stack */
    uint16_t duties;
    bool is_scope;
    const tk_request *held; /* these two, for a span that is held back; `held` may be NULL */
    int64_t minimum;
    size_t scratch_mark;
    tracekit_task outer_task;
} tk_span;

typedef struct tk_lane {
    uint64_t *cursor; /* at the header of the padding that reaches to `limit`, if any is left */
    uint64_t *limit;  /* the end of a page */
    uint32_t generation;
    uint32_t depth;
    bool busy;
    uint8_t thread_ref;
    uint8_t begin_type;
    uint8_t new_definition; /* what a string becomes in `defined` */
    uint16_t begin_duties;
    uint64_t begin_header; /* of a plain begin, but for its names */
    tk_timer timer;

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
    struct tk_lane *next; /* the lane for handlers; of a parked lane, the next that is parked */
    char title[TK_LONGEST_TITLE + 1];
    size_t scratch_used;
    size_t last_defined;
    uint8_t defined[TK_FXT_MAX_STRING_INDEX + 1]; /* the strings that the chunk has */
    tk_span spans[TK_DEEPEST_SPAN + 1];           /* the first stands for the thread itself */
    uint64_t scratch[TK_SCRATCH_SIZE / 8];        /* a stack of what open spans have copied */
} tk_lane;

extern TK_THREAD_LOCAL tk_lane *tk_own_lane;

TK_ALWAYS_INLINE void tk_lane_enter(tk_lane *lane)
{
    TK_STORE(lane->busy, true);
    TK_SIGNAL_FENCE();
}

TK_ALWAYS_INLINE void tk_lane_leave(tk_lane *lane)
{
    TK_SIGNAL_FENCE();
    TK_STORE(lane->busy, false);
}

TK_ALWAYS_INLINE bool tk_lane_is_current(const tk_lane *lane)
{
    return lane->generation == TK_LOAD(tk_session.generation);
}

/* Whether the event is on the lane's own thread. */
static inline bool tk_lane_owns(const tk_lane *lane, const tk_request *request)
{
    return request->pid == lane->pid && request->tid == lane->tid;
}

/* The calling thread's first lane that is not at work, or NULL. */
static inline tk_lane *tk_idle_lane(void)
{
    tk_lane *lane = tk_own_lane;
    while (lane && lane->busy)
        lane = lane->next;
    return lane;
}

/* Until it has restated a string, a lane takes the general path, which does all that is due. */
static inline void tk_lane_forget_strings(tk_lane *lane)
{
    memset(lane->defined, TK_UNDEFINED, lane->last_defined + 1);
    lane->last_defined = 0;
}

/* Shows the record at the cursor, all of whose `words` but the header are in place. */
TK_ALWAYS_INLINE void tk_lane_commit(tk_lane *lane, uint64_t *record, uint64_t header, size_t words)
{
    uint64_t *next = record + words;
    if (TK_LIKELY(next < lane->limit))
        *next = tk_padding((size_t)(lane->limit - next));
    TK_PUBLISH(*record, header);
    TK_PUBLISH(lane->cursor, next);
}

/* lane.c: the life of a lane. */

/* A lane of the calling thread, current and entered, or NULL if there is no memory. */
tk_lane *tk_lane_acquire(void);

/* Drops the chunk and the spans of an earlier recording. */
void tk_lane_abandon(tk_lane *lane);

/* These need the lock. A new lane has yet to catch up; a retired one has no chunk. */
tk_lane *tk_lane_new(void);
void tk_lane_catch_up(tk_lane *lane);
void tk_lane_retire(tk_lane *lane);

/* Before the sink closes, in a forked child, and before the library goes. All need the lock. */
void tk_lanes_retire(void);
void tk_lanes_forget(void);
void tk_lanes_unload(void);

/* chunks.c: room in a chunk. What fails here is counted as lost. */

/* Moves the cursor to room for a record that may refer to these names, which may be NULL. */
bool tk_lane_reserve(tk_lane *lane, size_t words, const tk_name *category, const tk_name *name);

/* Adds records that refer to no table, and keeps them together. */
bool tk_lane_add_records(tk_lane *lane, const uint64_t *records, size_t words);

/* Writes the thread's name if the trace lacks it. */
void tk_lane_introduce(tk_lane *lane);

/* Needs the lock. */
void tk_lane_release_chunk(tk_lane *lane);

/* encode.c: events. */

/* The words of the one record for it, or 0 if it needs more than a plain record. */
size_t tk_lane_measure(const tk_lane *lane, const tk_request *request);

/* Adds the record that was measured, and returns it or NULL. A begin may get a spare word. */
uint64_t *tk_lane_add_plain(tk_lane *lane, const tk_request *request, size_t words, bool spare);

/* Adds it in whichever form it needs. */
bool tk_lane_add(tk_lane *lane, const tk_request *request);

/* workspace.c: adds it through tk_record_encode_rich. */
bool tk_lane_add_rich(tk_lane *lane, const tk_request *request);

#endif
