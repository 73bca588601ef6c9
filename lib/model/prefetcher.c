#include "model/prefetcher.h"

#include <stdlib.h>

#include "base/helper_thread.h"

enum {
    QUEUE_BATCHES = 8,
    QUEUE_BYTES = 8 << 20,
    BATCHES_BEFORE_THREAD = 2
};

/* Waking a thread costs as much as making a batch, so each side sleeps until half is ready. */
typedef struct tk_prefetcher_queue {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    tk_batch batches[QUEUE_BATCHES];
    size_t first;
    size_t count;
    size_t bytes;
    bool stopping;
    tracekit_status last_status; /* other than TRACEKIT_OK once the last batch is queued */
    tk_error error;
} tk_prefetcher_queue;

static bool is_half_full(const tk_prefetcher_queue *queue)
{
    return queue->count >= QUEUE_BATCHES / 2 || queue->bytes >= QUEUE_BYTES / 2;
}

static void *produce_all(void *argument)
{
    tk_prefetcher *prefetcher = argument;
    tk_prefetcher_queue *queue = prefetcher->queue;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping && queue->last_status == TRACEKIT_OK) {
        if (queue->count == QUEUE_BATCHES || queue->bytes >= QUEUE_BYTES) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        tk_batch *batch = &queue->batches[(queue->first + queue->count) % QUEUE_BATCHES];
        pthread_mutex_unlock(&queue->lock);
        tk_batch_clear(batch);
        tracekit_status status = prefetcher->produce(prefetcher->context, batch, &queue->error);
        pthread_mutex_lock(&queue->lock);
        queue->last_status = status;
        queue->count++;
        queue->bytes += batch->arena.size;
        if (is_half_full(queue) || status != TRACEKIT_OK)
            pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void free_queue(tk_prefetcher *prefetcher)
{
    tk_prefetcher_queue *queue = prefetcher->queue;
    for (size_t index = 0; index < QUEUE_BATCHES; index++)
        tk_batch_free(&queue->batches[index]);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
    prefetcher->queue = NULL;
}

static void start_thread(tk_prefetcher *prefetcher)
{
    tk_prefetcher_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    prefetcher->queue = queue;
    if (!tk_start_helper_thread(&queue->thread, produce_all, prefetcher))
        free_queue(prefetcher);
}

tracekit_status tk_prefetcher_next(tk_prefetcher *prefetcher, tk_batch *batch, tk_error *error)
{
    if (prefetcher->threaded && prefetcher->taken++ == BATCHES_BEFORE_THREAD && !prefetcher->queue)
        start_thread(prefetcher);
    tk_prefetcher_queue *queue = prefetcher->queue;
    if (!queue)
        return prefetcher->produce(prefetcher->context, batch, error);

    pthread_mutex_lock(&queue->lock);
    while (queue->count == 0 && queue->last_status == TRACEKIT_OK)
        pthread_cond_wait(&queue->changed, &queue->lock);
    if (queue->count) {
        tk_batch_swap(batch, &queue->batches[queue->first]);
        queue->first = (queue->first + 1) % QUEUE_BATCHES;
        queue->count--;
        queue->bytes -= batch->arena.size;
    }
    tracekit_status status = queue->count ? TRACEKIT_OK : queue->last_status;
    if (!is_half_full(queue))
        pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return status > TRACEKIT_EOF ? tk_fail_like(error, &queue->error) : status;
}

void tk_prefetcher_stop(tk_prefetcher *prefetcher)
{
    tk_prefetcher_queue *queue = prefetcher->queue;
    prefetcher->taken = 0;
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    free_queue(prefetcher);
}
