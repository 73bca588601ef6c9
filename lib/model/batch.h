/* Events with the memory that they point into. Stages pass batches on, also across threads. */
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
typedef struct tk_diagnostic {
    const tk_fault *fault;
    tk_place place;
    uint64_t count;
    size_t events_before;
    const char *message; /* in the batch, if it can say more than the fault's cause; else NULL */
} tk_diagnostic;

/*
 * All zeros is an empty batch. Whoever holds one may change its events, their arguments and their
 * fields in place, but not the bytes of a string. Events may also point to memory of the source
 * that filled the batch, which lasts until that source is freed.
 */
typedef struct tk_batch {
    TK_ARRAY(tk_event) events;
    TK_ARRAY(uint64_t) keys; /* one for each event, or none: see TK_SORT_BY_KEY */
    tk_arena arena;
    tk_buffer input; /* the bytes that the events were parsed from */
    TK_ARRAY(tk_diagnostic) diagnostics;
    TK_ARRAY(struct tk_shared_batch *) shared; /* whose events it has taken */
    size_t shared_size;
} tk_batch;

/* A batch whose events have gone into others. The last of its holders frees it, on any thread. */
typedef struct tk_shared_batch {
    tk_batch batch;
    _Atomic unsigned holders;
} tk_shared_batch;

/* An empty one that the caller holds, or NULL. */
tk_shared_batch *tk_shared_batch_new(void);
void tk_shared_batch_release(tk_shared_batch *shared); /* accepts NULL */

static inline bool tk_batch_is_full(const tk_batch *batch)
{
    return batch->events.count >= TK_BATCH_EVENTS || batch->arena.size >= TK_BATCH_BYTES;
}

/* Those that return a bool return false if there is no memory. */

/* Adds a copy that points into this batch alone. */
bool tk_batch_add_copy(tk_batch *batch, const tk_event *event);

/* Adds a copy of a piece of a top-level member. The pieces' texts join to compact, valid JSON. */
bool tk_batch_add_member(tk_batch *batch, tk_str key, tk_str text, bool continues);

/* Records a fault. Once the batch has many, a repeat only adds to a count. */
bool tk_batch_diagnose(tk_batch *batch, const tk_fault *fault, tk_place place);

/* Holds that batch until this one is cleared. */
bool tk_batch_share(tk_batch *batch, tk_shared_batch *shared);

void tk_batch_swap(tk_batch *a, tk_batch *b);
void tk_batch_clear(tk_batch *batch);
void tk_batch_free(tk_batch *batch);

#endif
