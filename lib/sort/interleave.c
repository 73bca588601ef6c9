#include "sort/interleave.h"

#include <stdlib.h>

#include "sort/key.h"

typedef struct cursor {
    tk_source *source;
    tk_shared_batch *current; /* NULL before the first batch and after the last */
    size_t at;
    tk_sort_key key; /* of the event at `at` */
    bool is_shared;  /* with the batch that is being filled */
} cursor;

typedef struct interleaver {
    tk_source base;
    cursor cursors[1 + TK_MOST_INTERLEAVED];
    size_t count;
    TK_ARRAY(tk_shared_batch *) batches;
} interleaver;

/* One that no cursor and no later stage holds any more, or NULL if there is no memory. */
static tk_shared_batch *spare_batch(interleaver *self)
{
    for (size_t index = 0; index < self->batches.count; index++) {
        if (self->batches.items[index]->holders == 1)
            return self->batches.items[index];
    }
    tk_shared_batch *fresh = TK_RESERVE(self->batches, 1) ? tk_shared_batch_new() : NULL;
    if (fresh)
        self->batches.items[self->batches.count++] = fresh;
    return fresh;
}

static void drop_batch(cursor *own)
{
    tk_shared_batch_release(own->current);
    own->current = NULL;
}

TK_ALWAYS_INLINE void look_at(cursor *own, size_t at)
{
    const tk_event *event = &own->current->batch.events.items[own->at = at];
    own->key =
        tk_key_of(event->phase, event->flags, event->time, event->duration, own->key.position);
}

static tracekit_status refill(interleaver *self, cursor *own)
{
    tk_shared_batch *spare = spare_batch(self);
    if (!spare)
        return tk_fail_memory(&self->base.error);
    if (tk_pull(own->source, &spare->batch) != TRACEKIT_OK) {
        tk_source_inherit_faults(&self->base, own->source);
        return tk_fail_like(&self->base.error, &own->source->error);
    }
    spare->holders++;
    own->current = spare;
    look_at(own, 0);
    return TRACEKIT_OK;
}

TK_ALWAYS_INLINE cursor *earliest(cursor **open, size_t count)
{
    cursor *best = open[0];
    for (size_t index = 1; index < count; index++)
        best = tk_key_precedes(&open[index]->key, &best->key) ? open[index] : best;
    return best;
}

/* Stops where a cursor's batch ends, so that few of them are held at a time. */
static bool fill(tk_batch *batch, cursor **open, size_t count)
{
    if (!TK_RESERVE(batch->events, TK_BATCH_EVENTS))
        return false;
    while (batch->events.count < TK_BATCH_EVENTS) {
        cursor *own = earliest(open, count);
        if (TK_UNLIKELY(!own->is_shared) && !tk_batch_share(batch, own->current))
            return false;
        own->is_shared = true;
        const tk_batch *from = &own->current->batch;
        batch->events.items[batch->events.count++] = from->events.items[own->at];
        if (own->at + 1 == from->events.count) {
            drop_batch(own);
            break;
        }
        look_at(own, own->at + 1);
    }
    return true;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    interleaver *self = (interleaver *)source;
    cursor *open[TK_COUNT(self->cursors)];
    size_t count = 0;
    for (cursor *own = self->cursors; own < self->cursors + self->count; own++) {
        if (!own->current && !own->source->ended)
            TK_TRY(refill(self, own));
        own->is_shared = false;
        if (own->current)
            open[count++] = own;
    }
    if (count == 0)
        return TRACEKIT_EOF;
    return fill(batch, open, count) ? TRACEKIT_OK : tk_fail_memory(&source->error);
}

static tracekit_status rewind_all(tk_source *source)
{
    interleaver *self = (interleaver *)source;
    for (cursor *own = self->cursors; own < self->cursors + self->count; own++) {
        drop_batch(own);
        tracekit_source_rewind(own->source);
        TK_TRY(tk_fail_like(&source->error, &own->source->error));
    }
    return TRACEKIT_OK;
}

static void release(tk_source *source)
{
    interleaver *self = (interleaver *)source;
    for (size_t index = 0; index < self->count; index++) {
        drop_batch(&self->cursors[index]);
        if (index > 0)
            tracekit_source_free(self->cursors[index].source);
    }
    for (size_t index = 0; index < self->batches.count; index++)
        tk_shared_batch_release(self->batches.items[index]);
    free((void *)self->batches.items);
}

tk_source *tk_interleave(tk_source *input, tk_source **others, size_t count)
{
    static const tk_source_class class = {.pull = pull, .rewind = rewind_all, .release = release};
    interleaver *self = tk_stage_new(&class, sizeof *self, input);
    if (!self) {
        while (count)
            tracekit_source_free(others[--count]);
        return NULL;
    }
    for (self->count = 0; self->count <= count; self->count++)
        self->cursors[self->count] =
            (cursor){self->count ? others[self->count - 1] : input, .key.position = self->count};
    self->base.sorted = true;
    return &self->base;
}
