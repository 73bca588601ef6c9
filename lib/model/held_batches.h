/* Batches that are kept for a job on another thread, and then used again. */
#ifndef TK_MODEL_HELD_BATCHES_H
#define TK_MODEL_HELD_BATCHES_H

#include <stdlib.h>

#include "model/batch.h"

/* All zeros holds none. */
typedef struct tk_held_batches {
    TK_ARRAY(tk_batch) all; /* those past `count` are empty */
    size_t count;
    size_t bytes;
} tk_held_batches;

/* The next that tk_hold_batch will take, or NULL if there is no memory. */
static inline tk_batch *tk_spare_batch(tk_held_batches *held)
{
    return held->count < held->all.count || TK_PUSH(held->all, (tk_batch){0})
               ? &held->all.items[held->count]
               : NULL;
}

/* Holds the spare batch, once it has been filled. */
static inline void tk_hold_batch(tk_held_batches *held)
{
    const tk_batch *batch = &held->all.items[held->count++];
    held->bytes += batch->events.capacity * sizeof(tk_event) + batch->arena.size +
                   batch->input.size + batch->shared_size;
}

static inline void tk_held_batches_clear(tk_held_batches *held)
{
    while (held->count)
        tk_batch_clear(&held->all.items[--held->count]);
    held->bytes = 0;
}

static inline void tk_held_batches_free(tk_held_batches *held)
{
    for (size_t index = 0; index < held->all.count; index++)
        tk_batch_free(&held->all.items[index]);
    free(held->all.items);
}

#endif
