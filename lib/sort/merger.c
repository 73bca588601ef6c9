#include "sort/merger.h"

#include <stdlib.h>

#include "model/ahead.h"
#include "sort/unpacking.h"

struct tk_run_cursor {
    tk_sort_key key; /* of the event whose head has been read */
    tk_unpacker block;
    int64_t shift;
    uint64_t next_block;
    uint64_t end;
    tk_buffer copy; /* of a block that is not in memory */
    tk_run_cursor *next_spare;
};

static tracekit_status load_block(const tk_merger *merger, tk_run_cursor *cursor, tk_error *error)
{
    const tk_spool *spool = merger->runs->spool;
    tk_block_header header;
    do {
        if (cursor->next_block == cursor->end)
            return TRACEKIT_EOF;
        TK_TRY(tk_spool_read(spool, cursor->next_block, &header, sizeof header, error));
        cursor->next_block += sizeof header + header.size;
    } while (merger->wants && !(header.holds & merger->wants));

    size_t size = (size_t)header.size;
    const char *bytes = tk_spool_view(spool, cursor->next_block - size, size);
    cursor->block = (tk_unpacker){.is_transient = !bytes, .keeps_serials = merger->keeps_serials};
    if (!bytes) {
        /* The budget for open runs leaves no room for a buffer that grows by half. */
        if (size >= cursor->copy.capacity)
            tk_buffer_free(&cursor->copy);
        char *copy = tk_buffer_room(&cursor->copy, size);
        if (!copy) {
            tk_fail_memory(error);
            return TRACEKIT_ERROR_MEMORY;
        }
        TK_TRY(tk_spool_read(spool, cursor->next_block - size, copy, size, error));
        bytes = copy;
    }
    cursor->block.at = bytes;
    cursor->block.end = bytes + size - TK_PACKING_SLACK;
    return TRACEKIT_OK;
}

TK_ALWAYS_INLINE tracekit_status advance(const tk_merger *merger, tk_run_cursor *cursor,
                                         tk_error *error)
{
    tk_unpacker *block = &cursor->block;
    if (TK_UNLIKELY(block->at == block->end))
        TK_TRY(load_block(merger, cursor, error));
    tk_unpack_head(block, &merger->runs->packer);
    cursor->key = TK_UNLIKELY(merger->runs->is_by_key)
                      ? tk_explicit_key(block->state.key, cursor->key.position)
                      : tk_key_of(block->phase, block->flags,
                                  tk_add_clamped(block->state.time, cursor->shift), block->duration,
                                  cursor->key.position);
    return TRACEKIT_OK;
}

static void retire(tk_merger *merger, tk_run_cursor *cursor)
{
    tk_buffer_free(&cursor->copy);
    cursor->next_spare = merger->spare;
    merger->spare = cursor;
}

static tracekit_status open_next_run(tk_merger *merger, tk_error *error)
{
    if (!TK_RESERVE(merger->heap, 1) ||
        (!merger->spare && !(merger->spare = calloc(1, sizeof *merger->spare))))
        return tk_fail_memory(error);
    tk_run_cursor *cursor = merger->spare;
    cursor->key = merger->waiting.items[merger->next_waiting++];
    const tk_run *run = &merger->runs->list.items[cursor->key.position];
    cursor->block.at = cursor->block.end;
    cursor->shift = run->shift;
    cursor->next_block = run->start;
    cursor->end = run->end;
    tracekit_status status = advance(merger, cursor, error);
    if (status != TRACEKIT_OK)
        return status == TRACEKIT_EOF ? TRACEKIT_OK : status;

    merger->spare = cursor->next_spare;
    tk_run_cursor **heap = merger->heap.items;
    size_t at = merger->heap.count++;
    for (; at > 0 && tk_key_precedes(&cursor->key, &heap[(at - 1) / 2]->key); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cursor;
    return TRACEKIT_OK;
}

static inline size_t earlier_child(const tk_merger *merger, size_t parent)
{
    tk_run_cursor **heap = merger->heap.items;
    size_t child = 2 * parent + 1;
    return child + (child + 1 < merger->heap.count &&
                    tk_key_precedes(&heap[child + 1]->key, &heap[child]->key));
}

static inline void sink_top(tk_merger *merger)
{
    tk_run_cursor **heap = merger->heap.items;
    tk_run_cursor *cursor = heap[0];
    size_t at = 0;
    for (size_t child; (child = earlier_child(merger, at)) < merger->heap.count &&
                       tk_key_precedes(&heap[child]->key, &cursor->key);
         at = child)
        heap[at] = heap[child];
    heap[at] = cursor;
}

/* The key at which the top run must give way to another. */
static inline tk_sort_key rival_key(const tk_merger *merger)
{
    tk_sort_key rival = {INT64_MAX, UINT64_MAX, SIZE_MAX};
    if (merger->next_waiting < merger->waiting.count)
        rival = merger->waiting.items[merger->next_waiting];
    size_t child = earlier_child(merger, 0);
    if (child < merger->heap.count && tk_key_precedes(&merger->heap.items[child]->key, &rival))
        rival = merger->heap.items[child]->key;
    return rival;
}

/* Takes at least one event from the top run, and more while it leads and the batch has room. */
static tracekit_status take_from_top(tk_merger *merger, tk_batch *batch, tk_error *error)
{
    tk_run_cursor *cursor = merger->heap.items[0];
    tk_sort_key rival = rival_key(merger);
    tracekit_status status;
    do {
        if (!TK_RESERVE(batch->events, 1))
            return tk_fail_memory(error);
        tk_event *event = &batch->events.items[batch->events.count];
        if (!tk_unpack_rest(&cursor->block, &merger->runs->packer, event, &batch->arena))
            return tk_fail_memory(error);
        if (TK_UNLIKELY(cursor->block.extras & TK_PACKED_KEY) &&
            !TK_PUSH(batch->keys, cursor->block.state.key))
            return tk_fail_memory(error);
        batch->events.count++;
        tk_expect_more_events(event);
        if (event->arg_count | event->field_count)
            tk_expect_more_lists(batch->arena.next);
        event->time = tk_add_clamped(event->time, cursor->shift);
        status = advance(merger, cursor, error);
    } while (status == TRACEKIT_OK && tk_key_precedes(&cursor->key, &rival) &&
             !tk_batch_is_full(batch));

    if (status == TRACEKIT_EOF) {
        merger->heap.items[0] = merger->heap.items[--merger->heap.count];
        retire(merger, cursor);
        status = TRACEKIT_OK;
    }
    sink_top(merger);
    return status;
}

static bool has_run_to_open(const tk_merger *merger)
{
    return merger->next_waiting < merger->waiting.count &&
           (merger->heap.count == 0 || tk_key_precedes(&merger->waiting.items[merger->next_waiting],
                                                       &merger->heap.items[0]->key));
}

static bool continues_tie(const tk_sort_key *key, const tk_batch *batch)
{
    return tk_key_is_timed(key) && key->time == TK_LAST(batch->events).time &&
           batch->arena.size < TK_MIB(8);
}

tracekit_status tk_merger_fill(tk_merger *merger, tk_batch *batch, size_t tied_spans,
                               tk_error *error)
{
    for (;;) {
        while (has_run_to_open(merger))
            TK_TRY(open_next_run(merger, error));
        if (merger->heap.count == 0 ||
            (tk_batch_is_full(batch) &&
             (tied_spans-- == 0 || !continues_tie(&merger->heap.items[0]->key, batch))))
            break;
        TK_TRY(take_from_top(merger, batch, error));
    }
    if (batch->arena.failed)
        return tk_fail_memory(error);
    return batch->events.count ? TRACEKIT_OK : TRACEKIT_EOF;
}

tracekit_status tk_merger_start(tk_merger *merger, const tk_runs *runs, size_t first, size_t end,
                                tk_error *error)
{
    while (merger->heap.count)
        retire(merger, merger->heap.items[--merger->heap.count]);
    size_t count = end - first;
    merger->runs = runs;
    merger->next_waiting = 0;
    merger->waiting.count = 0;
    if (!TK_RESERVE(merger->waiting, count + count / 2 + 1))
        return tk_fail_memory(error);
    for (size_t index = first; index < end; index++) {
        const tk_run *run = &runs->list.items[index];
        merger->waiting.items[merger->waiting.count++] =
            (tk_sort_key){tk_add_clamped(run->first.time, run->shift), run->first.rank, index};
    }
    tk_sort_keys(merger->waiting.items, count, merger->waiting.items + count);
    return TRACEKIT_OK;
}

void tk_merger_free(tk_merger *merger)
{
    while (merger->heap.count)
        retire(merger, merger->heap.items[--merger->heap.count]);
    for (tk_run_cursor *cursor; (cursor = merger->spare);) {
        merger->spare = cursor->next_spare;
        tk_buffer_free(&cursor->copy);
        free(cursor);
    }
    free(merger->heap.items);
    free(merger->waiting.items);
    *merger = (tk_merger){0};
}
