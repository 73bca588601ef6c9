/* Making batches on another thread, ahead of their consumer. */
#ifndef TK_MODEL_PREFETCHER_H
#define TK_MODEL_PREFETCHER_H

#include "base/error.h"
#include "model/batch.h"

/* Fills an empty batch. Any status but TRACEKIT_OK is the last, and still comes with its batch. */
typedef tracekit_status (*tk_produce_batch)(void *context, tk_batch *batch, tk_error *error);

/* Set the first three members and zero the rest. */
typedef struct tk_prefetcher {
    tk_produce_batch produce;
    void *context;
    bool threaded;
    unsigned taken;
    struct tk_prefetcher_queue *queue;
} tk_prefetcher;

/* Takes the next batch. The thread starts only once the work has proved to be long. */
tracekit_status tk_prefetcher_next(tk_prefetcher *prefetcher, tk_batch *batch, tk_error *error);

/* Waits for the thread, and discards what it has made. Taking may then start again. */
void tk_prefetcher_stop(tk_prefetcher *prefetcher);

#endif
