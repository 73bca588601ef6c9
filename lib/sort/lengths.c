#include "sort/lengths.h"

#include <stdlib.h>

#include "model/threads.h"
#include "sort/merger.h"

enum {
    WINDOW_ENTRIES = 4096
};

/* One for each begin, in order. The open ones form their thread's stack, so that needs no
 * memory.
 */
typedef struct entry {
    int64_t value;  /* the start while it is open, then the length */
    uint64_t below; /* the number of the begin around it, plus 1; or CLOSED */
} entry;

#define CLOSED UINT64_MAX

struct tk_lengths {
    tk_spool *spool;
    uint64_t first; /* the number of the window's first entry */
    size_t count;
    size_t next;
    entry window[WINDOW_ENTRIES];
};

static tracekit_status store_window(tk_lengths *lengths, tk_error *error)
{
    TK_TRY(tk_spool_append(lengths->spool, lengths->window, lengths->count * sizeof(entry), error));
    lengths->first += lengths->count;
    lengths->count = 0;
    return TRACEKIT_OK;
}

static void close_entry(entry *begin, uint64_t *top, int64_t time)
{
    *top = begin->below;
    *begin = (entry){TK_MIN(tk_subtract_clamped(time, begin->value), TK_NEVER_ENDS - 1), CLOSED};
}

static tracekit_status close_span(tk_lengths *lengths, uint64_t *top, int64_t time, tk_error *error)
{
    uint64_t number = *top - 1;
    if (TK_LIKELY(number >= lengths->first)) {
        close_entry(&lengths->window[number - lengths->first], top, time);
        return TRACEKIT_OK;
    }
    entry begin;
    TK_TRY(tk_spool_read(lengths->spool, number * sizeof begin, &begin, sizeof begin, error));
    close_entry(&begin, top, time);
    return tk_spool_overwrite(lengths->spool, number * sizeof begin, &begin, sizeof begin, error);
}

static tracekit_status measure_batch(tk_lengths *lengths, tk_threads *tops, const tk_batch *batch,
                                     tk_error *error)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        if (!tk_is_begin_or_end(event->phase) || !(event->flags & TK_HAS_TIME))
            continue;
        uint64_t *top = tk_thread_of(tops, event);
        if (!top)
            return tk_fail_memory(error);
        if (event->phase == TRACEKIT_PHASE_BEGIN) {
            if (lengths->count == WINDOW_ENTRIES)
                TK_TRY(store_window(lengths, error));
            lengths->window[lengths->count++] = (entry){event->time, *top};
            *top = lengths->first + lengths->count;
        } else if (*top) {
            TK_TRY(close_span(lengths, top, event->time, error));
        }
    }
    return TRACEKIT_OK;
}

tracekit_status tk_lengths_measure(const tk_runs *runs, size_t memory, const char *temp_dir,
                                   tk_lengths **lengths, tk_error *error)
{
    *lengths = calloc(1, sizeof **lengths);
    if (!*lengths || !((*lengths)->spool = tk_spool_new(memory, temp_dir)))
        return tk_fail_memory(error);
    tk_threads tops = TK_THREADS_OF(uint64_t);
    tk_merger merger = {.wants_begins_and_ends = true};
    tk_batch batch = {0};
    tracekit_status status = tk_merger_start(&merger, runs, 0, runs->list.count, error);
    while (status == TRACEKIT_OK) {
        tk_batch_clear(&batch);
        status = tk_merger_fill(&merger, &batch, 0, error);
        if (status == TRACEKIT_OK)
            status = measure_batch(*lengths, &tops, &batch, error);
    }
    tk_batch_free(&batch);
    tk_merger_free(&merger);
    tk_threads_free(&tops);
    if (status == TRACEKIT_EOF)
        status = store_window(*lengths, error);
    tk_lengths_rewind(*lengths);
    return status;
}

static tracekit_status load_window(tk_lengths *lengths, tk_error *error)
{
    lengths->first += lengths->count;
    uint64_t left = tk_spool_size(lengths->spool) / sizeof(entry) - lengths->first;
    lengths->count = (size_t)TK_MIN(left, (uint64_t)WINDOW_ENTRIES);
    lengths->next = 0;
    return tk_spool_read(lengths->spool, lengths->first * sizeof(entry), lengths->window,
                         lengths->count * sizeof(entry), error);
}

tracekit_status tk_lengths_apply(tk_lengths *lengths, tk_batch *batch, tk_error *error)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        if (event->phase != TRACEKIT_PHASE_BEGIN || !(event->flags & TK_HAS_TIME))
            continue;
        if (lengths->next == lengths->count)
            TK_TRY(load_window(lengths, error));
        const entry *begin = &lengths->window[lengths->next++];
        event->duration = begin->below == CLOSED ? begin->value : TK_NEVER_ENDS;
        event->flags |= TK_MEASURED;
    }
    return TRACEKIT_OK;
}

void tk_lengths_rewind(tk_lengths *lengths)
{
    lengths->first = 0;
    lengths->count = 0;
    lengths->next = 0;
}

void tk_lengths_free(tk_lengths *lengths)
{
    if (lengths)
        tk_spool_free(lengths->spool);
    free(lengths);
}
